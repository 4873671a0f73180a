"""Edits and commits that a review leaves out, although their author may think them covered."""

from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager, suppress

from reviewlint.core.errors import UserError
from reviewlint.core.text import count, named_files
from reviewlint.git.commits import commits_beyond, find_commit
from reviewlint.git.selection import Change
from reviewlint.git.snapshot import list_uncommitted
from reviewlint.ruleset.layering import RuleSet

_TRUNKS = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


@contextmanager
def listing_uncommitted(change: Change) -> Iterator[Callable[[], list[str]]]:
    """git works meanwhile, since in a fresh checkout it reads every file again to answer this."""
    # Edits on top of some other commit are nothing to do with the change.
    if change.head and change.head == find_commit(change.workspace, "HEAD"):
        with list_uncommitted(change.workspace) as listed:
            yield listed
    else:
        yield list


def notes_on_uncommitted(
    change: Change, edited: Iterable[str], rules: RuleSet, own_files: Container[str | None]
) -> list[str]:
    """`own_files` are this run's inputs and outputs."""
    paths = [path for path in edited if change.selection.covers(path) and path not in own_files]
    with suppress(UserError):
        paths = [path for path in paths if not rules.excluded_by(path)]
    if not paths:
        return []
    cure = "add --worktree" if change.selection.mode == "range" else "run `reviewlint check`"
    return [
        f"Uncommitted edits to {count(len(paths), 'file')} ({named_files(paths)}) are not part of "
        f"this review. Commit them, or {cure}."
    ]


def notes_on_branch(change: Change) -> list[str]:
    if change.selection.mode != "worktree" or change.all_files or not change.base:
        return []
    for trunk in _TRUNKS:
        if tip := find_commit(change.workspace, trunk):
            if not (ahead := commits_beyond(change.workspace, change.base, tip)):
                return []
            return [
                f"Nothing is uncommitted, but this branch is {count(len(ahead), 'commit')} ahead "
                f"of {trunk}. To review it, run `reviewlint check --from {trunk} --worktree`."
            ]
    return []
