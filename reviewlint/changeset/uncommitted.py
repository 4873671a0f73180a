"""Edits that a review of commits leaves out, although their author may think them covered."""

from collections.abc import Container, Iterable
from concurrent.futures import Executor, Future
from contextlib import suppress

from reviewlint.core.errors import UserError
from reviewlint.core.text import count, named_files
from reviewlint.git.commits import find_commit
from reviewlint.git.selection import Change
from reviewlint.git.snapshot import list_uncommitted
from reviewlint.ruleset.layering import RuleSet


def list_in_background(change: Change, pool: Executor) -> Future[list[str]]:
    """In a fresh checkout, git reads every file again to answer this."""
    # Edits on top of some other commit are nothing to do with the change.
    is_checked_out = change.head and change.head == find_commit(change.workspace, "HEAD")
    return pool.submit(lambda: list_uncommitted(change.workspace) if is_checked_out else [])


def notes_on_uncommitted(
    change: Change, edited: Iterable[str], rules: RuleSet, own_files: Container[str | None]
) -> list[str]:
    """`own_files` are this run's inputs and outputs."""
    paths = [path for path in edited if change.selection.covers(path) and path not in own_files]
    with suppress(UserError):
        paths = [path for path in paths if not rules.excluded_by(path)]
    if not paths:
        return []
    return [
        f"Uncommitted edits to {count(len(paths), 'file')} ({named_files(paths)}) are not part of "
        "this review. Commit them, or run `reviewlint check`."
    ]
