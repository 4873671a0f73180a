"""Whose policy judges a change: for a commit or a range, never the change's own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from reviewlint.config.layers import user_settings
from reviewlint.core.errors import PolicyError
from reviewlint.core.report import Report
from reviewlint.core.tree import Tree, directories_above
from reviewlint.git.change import Change
from reviewlint.git.repository import Repository, with_parents
from reviewlint.git.snapshot import checkout
from reviewlint.git.trees import GitTree
from reviewlint.git.workspace import open_workspace
from reviewlint.policy.config_files import (
    SHARED_FILES,
    config_files,
    may_be_config,
    our_part,
    text_of,
)
from reviewlint.policy.exclusions import Exclusions
from reviewlint.policy.policy import CONVENTION_FILES, Policy, Versions
from reviewlint.report.store import ReportStore
from reviewlint.ruleset.layering import DIRECTORY


class Judgement(NamedTuple):
    policy: Policy
    baseline: Report | None
    # Policy files that the change breaks, with the fault. Merging one would stop every review.
    broken: Mapping[str, str] = {}


@contextmanager
def checkout_policy(
    source: Repository | Path, flags: Mapping[str, object], paths: Sequence[str] = ()
) -> Iterator[Policy]:
    """The policy of the working tree, for commands that review no change."""
    with open_workspace(source) as workspace:
        policy = Policy(workspace.repository.root, Versions(checkout(workspace)), flags)
        policy.check(paths)
        yield policy


def policy_for(
    change: Change,
    flags: Mapping[str, object],
    defaults: Mapping[str, object],
    store: ReportStore,
    left_out: Sequence[Callable[[str], bool]],
) -> Judgement:
    """The policy and its baseline, fully loaded, so that any fault in them shows now."""
    workspace = change.workspace
    paths = [path for file in change.files for path in (file.path, file.old_path) if path]

    def load(versions: Versions, *more: Callable[[str], bool]) -> Judgement:
        policy = Policy(workspace.repository.root, versions, flags, defaults, (*left_out, *more))
        baseline = policy.baseline(store)
        policy.check(paths)
        return Judgement(policy, baseline)

    if change.trusted_tree is None:
        return _own_judgement(change, load)
    if user_settings(flags).config_from == "head":
        return load(Versions(change.tree, others=[change.trusted_tree]))
    return _base_judgement(change, change.trusted_tree, load)


def _own_judgement(change: Change, load: Callable[..., Judgement]) -> Judgement:
    """An author is trusted with what is not committed yet."""
    on_disk = checkout(change.workspace, change.snapshot.off_disk)
    if change.selection.mode == "scan":
        return load(Versions(on_disk))
    committed = GitTree(change.workspace, change.base or change.workspace.empty_tree)
    if change.selection.mode == "worktree":
        return load(Versions(on_disk, others=[committed]))
    judgement = load(Versions(change.tree, others=[committed, on_disk]))
    if edited := _edited(change, committed, change.tree):
        judgement.policy.notes.append(
            f"This change edits review policy ({', '.join(edited)}), and is judged by the "
            "edited version."
        )
    return judgement


def _base_judgement(change: Change, base: GitTree, load: Callable[..., Judgement]) -> Judgement:
    touched = {path for file in change.all_files for path in (file.path, file.old_path)}
    trusted, faults = base, list[PolicyError]()
    while True:
        try:
            # What is set aside still keeps its excludes.
            salvaged = [Exclusions(base).covers] if faults else []
            judgement = load(Versions(trusted, change.tree), *salvaged)
            break
        except PolicyError as fault:
            suspects = [path for file in fault.files for path in with_parents(file)]
            present = list(filter(trusted.blob, suspects))
            if not present or touched.isdisjoint(suspects):
                raise
            # Otherwise no change could ever repair a broken policy.
            trusted = trusted.without(present[:1])
            faults.append(fault)
    notes = judgement.policy.notes
    if faults:
        load(Versions(change.tree))  # an edit that repairs nothing earns no defaults
        notes.append(f"The defaults apply in place of invalid policy that this edits: {faults[0]}")
    elif edited := _edited(change, base, base):
        notes.append(
            f"This change edits review policy ({', '.join(edited)}), which counts only once "
            "merged. To try it, pass --config-from head."
        )
        try:
            load(Versions(change.tree))
        except PolicyError as fault:
            own = (path for file in fault.files for path in with_parents(file))
            if path := next((path for path in own if path in touched), None):
                return judgement._replace(broken={path: f"this breaks the policy: {fault}"})
    return judgement


def _edited(change: Change, before: Tree, judging: GitTree) -> list[str]:
    """The policy files that the change touches."""
    read = {*judging.paths_asked, *CONVENTION_FILES}
    return [
        file.path
        for file in change.all_files
        if f"/{DIRECTORY}" in f"/{file.path}"
        or any(
            _differs_in_policy(path, before, change.tree, is_read=path in read)
            for path in filter(None, (file.path, file.old_path))
        )
    ]


def _differs_in_policy(path: str, *trees: Tree, is_read: bool) -> bool:
    """Some files hold policy among other things."""
    name = path.rpartition("/")[2]
    if name in SHARED_FILES:
        return len({our_part(text_of(tree, path)) for tree in trees}) > 1
    if name == ".gitattributes":
        return any("linguist-" in text_of(tree, path) for tree in trees)
    if not may_be_config(path):
        return is_read
    scopes = directories_above(path)[-2:]
    return any(path in config_files(tree, scope) for tree in trees for scope in scopes)
