"""Why the lines that a change removes were written."""

import time
from collections import Counter
from collections.abc import Iterable

from reviewlint.context.corpus import is_prose, is_test
from reviewlint.core.change import Commit, FileChange
from reviewlint.git.commits import commits_behind
from reviewlint.git.selection import Change

_SECONDS = 5.0
_COMMITS = 6
_EDITS = 100


def origins_of_removed(change: Change, files: Iterable[FileChange], until: float) -> list[Commit]:
    """The commits that wrote the fewest of them first, since those are the deliberate fixes."""
    until = min(until, time.monotonic() + _SECONDS)
    written: Counter[Commit] = Counter()
    for file in (one for one in files if not is_test(one.path) and not is_prose(one.path)):
        lines = [edit.removed for edit in file.edits if edit.old_count][:_EDITS]
        if change.base and file.old and lines and (seconds := until - time.monotonic()) > 0:
            written.update(
                commits_behind(change.workspace, change.base, file.old.path, lines, seconds)
            )
    return sorted(written, key=written.__getitem__)[:_COMMITS]
