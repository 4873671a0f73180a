"""A file's hunks as rows for a model, with the secrets of both versions masked."""

from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from reviewlint.changeset.comparing import edits_between
from reviewlint.changeset.rows import Hunk, Hunks, Row
from reviewlint.core.change import Edit, FileChange, hunks_of
from reviewlint.core.secrets import CONTEXT_LINES, mask_versions, needs_whole_text
from reviewlint.core.source import QUOTED_LINE_LENGTH, SourceFile
from reviewlint.core.text import printable
from reviewlint.git.versions import FileDiff
from reviewlint.syntax.embedded import Embedded
from reviewlint.syntax.languages import language_of

# In code, what marks a secret is on its line or just above, so only hunks are searched.
_LEAD = CONTEXT_LINES
# The lines above an excerpt, which are searched but not shown, and the excerpt.
_Excerpt = tuple[list[str], list[str]]


def changed_hunks(diff: FileDiff) -> Hunks:
    lines, removed = _masked_whole(diff) or (diff.new.lines, diff.removed)
    hunks = hunks_of(diff.edits, len(lines))
    shown_lines = [
        (
            lines[max(0, shown.start - 1 - _LEAD) : shown.start - 1],
            lines[shown.start - 1 : shown.stop - 1],
        )
        for shown, _ in hunks
    ]
    sides = shown_lines, _removals(diff.edits, lines, removed)
    masked = _mask_lines(
        *([line for lead, own in side for line in (*lead, *own, "")] for side in sides)
    )
    new_lines, old_lines = map(_without_leads, sides, masked)
    return _rows(hunks, new_lines, old_lines)


def hunks_between(source: SourceFile) -> Hunks:
    """Of a file whose two versions are masked already."""
    edits = source.change.edits
    hunks = hunks_of(edits, len(source.lines))
    new_lines = (source.lines[n - 1] for shown, _ in hunks for n in shown)
    old_lines = (source.old_lines[n - 1] for edit in edits for n in edit.removed)
    return _rows(hunks, map(printable, new_lines), map(printable, old_lines))


def cell_hunks(old: Embedded | None, new: Embedded | None) -> Hunks:
    """Of a notebook, with the numbers of the file's own lines."""
    old_lines, lines = (one.lines if one else [] for one in (old, new))
    lines, old_lines = _mask_lines(lines, old_lines)
    change = FileChange("", None, None, edits_between(old_lines, lines))
    origins = new.origins if new else []
    return tuple(
        tuple(replace(row, number=row.number and origins[row.number - 1]) for row in hunk)
        for hunk in hunks_between(SourceFile(change, lines, lambda: old_lines))
    )


def _rows(
    hunks: Sequence[tuple[range, list[Edit]]], new_lines: Iterator[str], old_lines: Iterator[str]
) -> Hunks:
    def unchanged(numbers: range) -> list[Row]:
        return [Row(number, " ", next(new_lines)[:QUOTED_LINE_LENGTH]) for number in numbers]

    def rows_of(shown: range, inside: list[Edit]) -> Hunk:
        rows, position = [], shown.start
        for edit in inside:
            rows += unchanged(range(position, edit.new_start))
            rows += [Row(0, "-", next(old_lines)) for _ in edit.removed]
            rows += [Row(number, "+", next(new_lines)) for number in edit.added]
            position = edit.added.stop
        return (*rows, *unchanged(range(position, shown.stop)))

    return tuple(rows_of(*hunk) for hunk in hunks)


def _masked_whole(diff: FileDiff) -> tuple[list[str], list[str]] | None:
    """For files in which what shows a value to be a secret may lie far above it."""
    is_code = language_of(diff.file.path) not in (None, "yaml", "json")
    if is_code and not any(map(needs_whole_text, (diff.new.text, "\n".join(diff.removed)))):
        return None
    new, old = _mask_lines(diff.new.lines, diff.old.lines if diff.removed else [])
    return new, diff.removed_from(old)


def _removals(edits: Sequence[Edit], lines: list[str], removed: list[str]) -> list[_Excerpt]:
    """Each edit's removed lines, with the lines above them in the old version."""
    excerpts = []
    lead: list[str] = []
    position, unread = 0, iter(removed)
    for edit in edits:
        above = lines[max(position, edit.new_start - 1 - _LEAD) : edit.new_start - 1]
        lead, gone = (lead + above)[-_LEAD:], list(islice(unread, edit.old_count))
        if gone:
            excerpts.append((lead, gone))
        lead, position = lead + gone[-_LEAD:], edit.added.stop - 1
    return excerpts


def _without_leads(excerpts: Sequence[_Excerpt], joined: list[str]) -> Iterator[str]:
    """The excerpts' own lines, printable, out of all that was searched."""
    wanted, position = [], 0
    for lead, own in excerpts:
        wanted += joined[position + len(lead) : position + len(lead) + len(own)]
        position += len(lead) + len(own) + 1
    return iter(printable("\n".join(wanted)).split("\n"))


def _mask_lines(*versions: list[str]) -> list[list[str]]:
    masked = mask_versions(*map("\n".join, versions))
    return [text.split("\n") if lines else [] for text, lines in zip(masked, versions, strict=True)]
