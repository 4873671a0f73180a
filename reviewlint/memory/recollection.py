"""What is known of one changed file, and so what is left to ask."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reviewlint.changeset.comparing import edits_between
from reviewlint.changeset.filter import ChangedFile
from reviewlint.changeset.hunks import hunks_between
from reviewlint.core.change import Blob, Edit, FileChange
from reviewlint.core.source import SourceFile
from reviewlint.core.text import digest
from reviewlint.memory.entries import FileReview
from reviewlint.memory.replaying import (
    Replay,
    base_lines,
    replayed,
    reviewed_edits,
    size_of,
)
from reviewlint.syntax.embedded import is_notebook

# To show what became of reviewed lines may take this many lines more than to start afresh.
_LINES_TO_SPARE = 20


class Recollection(NamedTuple):
    # The reviews that this change grew from, in their order, and what it has added since.
    reviews: tuple[FileReview, ...]
    edits: tuple[Edit, ...] = ()
    lines: Sequence[str] = ()
    is_accounted_for: bool = True

    def unread_part(self, file: ChangedFile, source: SourceFile) -> ChangedFile:
        lines = list(self.lines)
        change = FileChange(file.path, Blob(file.path, ""), file.change.new, self.edits)
        since = SourceFile(change, source.lines, lambda: lines, crlf=source.crlf)
        return replace(file, hunks=hunks_between(since), since=since)


def state_of(change: FileChange) -> str:
    return digest(change.old and change.old.oid, change.content_hash, change.edits)


def nearest(
    reviews: Sequence[FileReview],
    file: ChangedFile,
    sources: Callable[[str], SourceFile | None],
    read: Callable[[str], Sequence[str]],
) -> Recollection | None:
    """Of `reviews`, newest first, those that leave the least unread."""
    state = state_of(file.change)
    if same := next((review for review in reviews if review.state == state), None):
        return Recollection((same,))
    if not reviews or not (source := sources(file.path)):
        return None
    whole, found = size_of(file.change.edits), []
    for replay in _replays(reviews, source, read):
        edits = edits_between(replay.lines, source.lines) if replay.size else file.change.edits
        if replay.size and is_notebook(file.path):  # its outputs are blank lines
            edits = tuple(one for one in edits if _has_text(one, replay.lines, source.lines))
        # Otherwise they have no edit in common, and the review is of some other change.
        if size_of(edits) < whole + min(replay.size, _LINES_TO_SPARE):
            found.append(Recollection(replay.reviews, edits, replay.lines, replay.is_accounted_for))
            if not edits:
                break
    return min(found, key=lambda one: size_of(one.edits), default=None)


def shares_an_edit(review: FileReview, source: SourceFile) -> bool:
    """Even if the function around it has changed since."""
    now = {(edit.removed.digest, edit.added.digest) for edit in reviewed_edits(source)}
    return any((edit.removed.digest, edit.added.digest) in now for edit in review.edits)


def _has_text(edit: Edit, old: Sequence[str], new: Sequence[str]) -> bool:
    return any(old[n - 1] for n in edit.removed) or any(new[n - 1] for n in edit.added)


def _replays(
    reviews: Sequence[FileReview], source: SourceFile, read: Callable[[str], Sequence[str]]
) -> Iterator[Replay]:
    """Each review, and then those that went on from it, as the commits of a branch do."""
    for first in reviews:
        replay, review = Replay(base_lines(source)), first
        while True:
            yield (replay := replayed(review, replay, source, read))
            later = (one for one in reviews if one.old == review.new and one not in replay.reviews)
            if not (following := next(later, None)):
                break
            review = following
