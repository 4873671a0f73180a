"""A file's hunks as rows for a model, with the secrets of both versions masked."""

from collections.abc import Iterator, Sequence
from itertools import islice

from reviewlint.core.change import Edit, hunks_of
from reviewlint.core.secrets import KEY_MARK, mask
from reviewlint.core.source import QUOTED_LINE_LENGTH
from reviewlint.core.text import printable
from reviewlint.git.versions import FileDiff
from reviewlint.plan.excerpts import GAP
from reviewlint.syntax.languages import language_of

# In code, the name that marks a secret is on its line or just above, so only hunks are searched.
_LEAD = 2
# The lines above an excerpt, which are searched but not shown, and the excerpt.
_Excerpt = tuple[list[str], list[str]]


def changed_rows(diff: FileDiff) -> str:
    lines, removed = _masked_whole(diff) or (diff.new.lines, diff.removed)
    hunks = hunks_of(diff.edits, len(lines))
    new_lines = iter(
        _masked(
            [
                (lines[max(0, s.start - 1 - _LEAD) : s.start - 1], lines[s.start - 1 : s.stop - 1])
                for s, _ in hunks
            ]
        )
    )
    old_lines = iter(_masked(_removals(diff.edits, lines, removed)))
    rows: list[str] = []

    def unchanged(numbers: range) -> Iterator[str]:
        return (f"{number} {next(new_lines)[:QUOTED_LINE_LENGTH]}" for number in numbers)

    for shown, inside in hunks:
        rows.append(GAP)
        position = shown.start
        for edit in inside:
            rows += unchanged(range(position, edit.new_start))
            rows += [f"-{next(old_lines)}" for _ in edit.removed]
            rows += [f"{number}+{next(new_lines)}" for number in edit.added]
            position = edit.added.stop
        rows += unchanged(range(position, shown.stop))
    return "\n".join(rows[1:])


def _masked_whole(diff: FileDiff) -> tuple[list[str], list[str]] | None:
    """For files in which what shows a value to be a secret may lie far above it."""
    has_key = any(KEY_MARK in text for text in (diff.new.text, "".join(diff.removed)))
    if not has_key and language_of(diff.file.path) not in (None, "yaml", "json"):
        return None
    old = _mask_lines(diff.old.lines) if diff.removed else []
    return _mask_lines(diff.new.lines), diff.removed_from(old)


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


def _masked(excerpts: Sequence[_Excerpt]) -> list[str]:
    """The excerpts' lines, masked and printable, in one search for all of them."""
    masked = _mask_lines([line for lead, shown in excerpts for line in (*lead, *shown, "")])
    wanted, position = [], 0
    for lead, shown in excerpts:
        wanted += masked[position + len(lead) : position + len(lead) + len(shown)]
        position += len(lead) + len(shown) + 1
    return printable("\n".join(wanted)).split("\n")


def _mask_lines(lines: list[str]) -> list[str]:
    return mask("\n".join(lines)).split("\n") if lines else []
