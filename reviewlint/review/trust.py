"""Whose policy judges a change: for a commit or a range, never the change's own."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from reviewlint.config.layers import PYPROJECT, REPOSITORY_CONFIG, repository_layer, user_settings
from reviewlint.core.errors import UserError
from reviewlint.core.report import Report
from reviewlint.git.change import Change
from reviewlint.git.trees import GitTree
from reviewlint.report.store import ReportStore
from reviewlint.review.policy import CONVENTION_FILES, Policy
from reviewlint.ruleset.layering import DIRECTORY


def policy_for(
    change: Change, flags: Mapping[str, object], defaults: Mapping[str, object], store: ReportStore
) -> tuple[Policy, Report | None]:
    """The policy and its baseline, fully loaded, so that any fault in them shows now."""
    workspace = change.workspace

    def load(tree: GitTree | None, under_review: GitTree | None) -> tuple[Policy, Report | None]:
        policy = Policy(workspace.repository.root, flags, defaults, tree, under_review)
        for file in change.files:
            policy.rules.layers(file.path)
            policy.rules.layers(file.old_path or "")
        _ = policy.profile, policy.background
        return policy, policy.baseline(store)

    if change.trusted_tree is None:
        return load(change.tree if change.selection.mode == "staged" else None, None)
    if user_settings(flags).config_from == "head":
        return load(change.tree, None)
    trusted, notes = change.trusted_tree, []
    while True:
        try:
            policy, baseline = load(trusted, change.tree)
            break
        except UserError as error:
            # Otherwise no change could ever repair a broken policy.
            faulty = _files_at_fault(str(error), trusted)
            if not any({file.path, file.old_path} & faulty for file in change.all_files):
                raise
            trusted = trusted.without(faulty)
            notes.append(f"The defaults apply in place of invalid policy that this edits: {error}")
    policy.notes += notes
    if not notes and (edited := _edited(change)):
        policy.notes.append(
            f"This change edits review policy ({', '.join(edited)}), which counts only once "
            "merged. To try it, pass --config-from head."
        )
    return policy, baseline


def _files_at_fault(message: str, tree: GitTree) -> set[str]:
    named = {path for path in tree.paths_asked if f" {tree.name(path)}" in f" {message}"}
    # A message that starts with a setting is about a file that the config names.
    config = {REPOSITORY_CONFIG, PYPROJECT} if message.startswith("`") else set()
    suspects = named | (config & tree.paths_asked)
    return suspects if any(map(tree.blob, suspects)) else set()


def _edited(change: Change) -> Sequence[str]:
    """The policy files that the change touches."""
    assert change.trusted_tree
    read = {*change.trusted_tree.paths_asked, *CONVENTION_FILES}
    return [
        file.path
        for file in change.all_files
        if f"/{DIRECTORY}" in f"/{file.path}"
        or (
            (file.path in read or file.old_path in read or file.path.endswith(".gitattributes"))
            and _differs_in_policy(change, file.path)
        )
    ]


def _differs_in_policy(change: Change, path: str) -> bool:
    """Some files hold policy among other things."""
    assert change.trusted_tree
    trees = (change.trusted_tree, change.tree)
    with suppress(UserError):
        if path == PYPROJECT:
            return len({repr(repository_layer(tree).values) for tree in trees}) > 1
        if path.endswith(".gitattributes"):
            return any(b"linguist-" in (tree.read(path) or b"") for tree in trees)
    return True
