"""Whose policy judges a change: for a commit or a range, never the change's own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from reviewlint.conventions.places import is_convention_file
from reviewlint.core.errors import PolicyError
from reviewlint.core.known import DISMISSALS_FILE
from reviewlint.core.source import SourceFile, Sources
from reviewlint.core.tree import Tree, directories_above
from reviewlint.findings.suppression import Suppressions
from reviewlint.git.repository import Project, with_parents
from reviewlint.git.selection import Change
from reviewlint.git.snapshot import checkout
from reviewlint.git.trees import GitTree
from reviewlint.git.versions import Version
from reviewlint.git.workspace import open_workspace
from reviewlint.policy.config_files import (
    SHARED_FILES,
    config_files,
    may_be_config,
    our_part,
    text_of,
)
from reviewlint.policy.exclusions import Exclusions
from reviewlint.policy.policy import Policy, Versions
from reviewlint.report.baseline_file import Baseline
from reviewlint.report.store import ReportStore
from reviewlint.ruleset.layering import DIRECTORY

POLICY_EDITED = "This change edits review policy"


class LoadedPolicy(NamedTuple):
    policy: Policy
    baseline: Baseline | None
    # Policy files that the change breaks, with the fault. Merging one would stop every review.
    broken: Mapping[str, str] = {}


@contextmanager
def checkout_policy(
    project: Project, flags: Mapping[str, object], paths: Sequence[str] = ()
) -> Iterator[Policy]:
    """The policy of the working tree, for commands that review no change."""
    with open_workspace(project) as workspace:
        policy = Policy(
            project, Versions(checkout(workspace), tracked=GitTree(workspace, None)), flags
        )
        policy.check(paths)
        yield policy


def policy_for(
    change: Change, make: Callable[..., Policy], store: ReportStore, is_author_trusted: bool
) -> LoadedPolicy:
    """The policy and its baseline, fully loaded, so that any fault in them shows now.

    `make` takes the versions, and then any tests for more paths to exclude.
    """
    paths = [path for file in change.files for path in (file.path, file.old_path) if path]

    def load(versions: Versions, *left_out: Callable[[str], bool]) -> LoadedPolicy:
        policy = make(versions, *left_out)
        baseline = policy.baseline(store)
        policy.check(paths)
        return LoadedPolicy(policy, baseline)

    if change.trusted_tree is None:
        return _authors_policy(change, load)
    if is_author_trusted:
        return load(Versions(change.tree, others=[change.trusted_tree]))
    return _bases_policy(change, change.trusted_tree, load)


def _authors_policy(change: Change, load: Callable[..., LoadedPolicy]) -> LoadedPolicy:
    """An author is trusted with what is not committed yet."""
    on_disk = checkout(change.workspace, change.snapshot.off_disk)
    if change.selection.mode == "scan":
        return load(Versions(on_disk, tracked=change.tree))
    committed = GitTree(change.workspace, change.base or change.workspace.empty_tree)
    if change.selection.mode == "worktree":
        return load(Versions(on_disk, others=[committed], tracked=change.tree))
    loaded = load(Versions(change.tree, others=[committed, on_disk]))
    if edited := _edited(change, committed, change.tree):
        loaded.policy.notes.append(
            f"{POLICY_EDITED} ({', '.join(edited)}), and is judged by the edited version."
        )
    return loaded


def _bases_policy(change: Change, base: GitTree, load: Callable[..., LoadedPolicy]) -> LoadedPolicy:
    touched = {path for file in change.all_files for path in (file.path, file.old_path)}
    trusted, faults = base, list[PolicyError]()
    while True:
        try:
            # What is set aside still keeps its excludes.
            salvaged = [Exclusions(base).covers] if faults else []
            loaded = load(Versions(trusted, change.tree), *salvaged)
            break
        except PolicyError as fault:
            suspects = [path for file in fault.files for path in with_parents(file)]
            present = list(filter(trusted.blob, suspects))
            if not present or touched.isdisjoint(suspects):
                raise
            # Otherwise no change could ever repair a broken policy.
            trusted = trusted.without(present[:1])
            faults.append(fault)
    notes = loaded.policy.notes
    if faults:
        load(Versions(change.tree))  # an edit that repairs nothing earns no defaults
        notes.append(f"The defaults apply in place of invalid policy that this edits: {faults[0]}")
    elif edited := _edited(change, base, base):
        notes.append(
            f"{POLICY_EDITED} ({', '.join(edited)}), which counts only once "
            "merged. To try it, pass --config-from head."
        )
        try:
            load(Versions(change.tree))
        except PolicyError as fault:
            own = (path for file in fault.files for path in with_parents(file))
            if path := next((path for path in own if path in touched), None):
                return loaded._replace(broken={path: f"this breaks the policy: {fault}"})
    return loaded


def _edited(change: Change, before: Tree, judging: GitTree) -> list[str]:
    """The policy files that the change touches."""
    return [
        file.path
        for file in change.all_files
        if (f"/{DIRECTORY}" in f"/{file.path}" and file.path != DISMISSALS_FILE)
        or any(
            _differs_in_policy(path, before, change.tree, is_read=path in judging.paths_asked)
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
        return is_read or is_convention_file(path)
    scopes = directories_above(path)[-2:]
    return any(path in config_files(tree, scope) for tree in trees for scope in scopes)


def suppressions_in(policy: Policy, change: Change, sources: Sources) -> Suppressions:
    def earlier_lines(source: SourceFile) -> list[str]:
        path, merged = source.change.old_path or source.path, change.trusted_tree
        return Version(change.workspace, merged.blob(path) if merged else source.change.old).lines

    is_trusted = policy.versions.untrusted is None
    return Suppressions(
        sources,
        None if change.selection.mode == "scan" else earlier_lines,
        "trusted" if is_trusted else policy.settings.new_suppressions,
    )
