"""Replay reviewed edits on today's base. What then still differs is what nobody has read."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from reviewlint.context.enclosing import function_around
from reviewlint.core.change import CONTEXT_LINES, Edit
from reviewlint.core.source import SourceFile, per_source
from reviewlint.core.text import digest
from reviewlint.memory.entries import FileReview, ReviewedEdit
from reviewlint.memory.passages import Text, text_of


class Replay(NamedTuple):
    """A version of a file in which every departure from the base was reviewed."""

    lines: list[str]
    # In the order in which they were replayed.
    reviews: tuple[FileReview, ...] = ()
    # How many lines they add and remove.
    size: int = 0
    # Whether each of their edits was replayed, or is at least still in the change.
    is_accounted_for: bool = True


@per_source
def base_lines(source: SourceFile) -> list[str]:
    """The file without its edits. During a merge, that is not the old version."""
    lines: list[str] = []
    position = 0
    for edit in source.change.edits:
        lines += source.lines[position : edit.new_start - 1]
        if edit.old_count:
            lines += source.old_lines[edit.removed.start - 1 : edit.removed.stop - 1]
        position = edit.added.stop - 1
    return lines + source.lines[position:]


def digest_of(lines: Sequence[str]) -> str:
    # `digest` would first escape the whole file.
    text = "\n".join(lines).encode(errors="surrogatepass")
    return digest(len(lines), hashlib.sha256(text).hexdigest())


@per_source
def reviewed_edits(source: SourceFile) -> tuple[ReviewedEdit, ...]:
    base, new, edits = Text(base_lines(source)), text_of(source), source.change.edits
    # For each line of the new version, where it is or would be in the base.
    in_base: list[int] = []
    starts, position = [], 0
    for edit in edits:
        unchanged = edit.new_start - 1 - len(in_base)
        in_base += range(position, position := position + unchanged)
        starts.append(position)
        in_base += [position] * edit.new_count
        position += edit.old_count
    in_base += range(position, len(base.lines))
    passage = cache(base.passage)
    reviewed = []
    for edit, start in zip(edits, starts, strict=True):
        stop = start + edit.old_count
        lines = range(edit.new_start, edit.new_start + max(1, edit.new_count))
        # A new file has no base that could move.
        around = function_around(source, lines, CONTEXT_LINES) if base.lines[1:] else range(1, 2)
        first, last = (in_base[min(n, len(in_base)) - 1] for n in (around.start, around.stop))
        added = new.passage(edit.new_start - 1, edit.added.stop - 1)
        reviewed.append(
            ReviewedEdit(
                # With a line on each side: a new function has none of its own in the base.
                around=passage(first := max(0, min(first, start - 1)), max(last, stop) + 1),
                offset=start - first,
                removed=base.passage(start, stop),
                added=added,
                text=tuple(new.lines[added.start : added.start + added.length]),
            )
        )
    return tuple(reviewed)


def replayed(
    review: FileReview, onto: Replay, source: SourceFile, read: Callable[[str], Sequence[str]]
) -> Replay:
    """`read` gives the masked lines of an earlier content id, if they are at hand."""
    base, present = Text(onto.lines), text_of(source)
    earlier = cache(lambda: Text(read(review.content)))
    fits = (review.old == digest_of([])) == (not onto.lines)
    placed, is_accounted_for = [], onto.is_accounted_for
    for edit in review.edits:
        at = base.find(edit.around) if fits else None
        text = edit.text if edit.text is not None else _added_by(edit, lambda: present, earlier)
        if at is not None and text is not None:
            placed.append((at + edit.offset, edit.removed.length, text))
        elif not (edit.added.length and present.holds(edit.added)):
            is_accounted_for = False
    lines: list[str] = []
    position, size = 0, onto.size
    for start, removed, text in sorted(placed, key=lambda one: one[0]):
        if start < position:
            is_accounted_for = False
            continue
        lines += chain(onto.lines[position:start], text)
        position, size = start + removed, size + removed + len(text)
    return Replay(lines + onto.lines[position:], (*onto.reviews, review), size, is_accounted_for)


def size_of(edits: Iterable[Edit]) -> int:
    return sum(edit.old_count + edit.new_count for edit in edits)


def _added_by(edit: ReviewedEdit, *texts: Callable[[], Text]) -> Sequence[str] | None:
    for text in (read() for read in texts):
        if (at := text.find(edit.added)) is not None:
            return text.lines[at : at + edit.added.length]
    return None
