"""More of a changed file: the definitions that enclose its edits, and its imports."""

from collections import defaultdict
from collections.abc import Iterable

from reviewlint.changeset.rows import Hunks, lines_shown
from reviewlint.core.source import SourceFile, per_source
from reviewlint.core.text import BYTES_PER_TOKEN
from reviewlint.syntax.outline import Definition, outline

_LONGEST_DEFINITION = 120
_WINDOW = 25
_GUTTER_BYTES = 7
_HEADER_BYTES = 40

# Lines of files, by path.
Excerpts = dict[str, list[range]]
Found = tuple[SourceFile, list[range]]


class ContextBudget:
    """Chooses the lines to add to a prompt. None that it already shows is chosen again."""

    def __init__(self, tokens: int, shown: Iterable[tuple[str, Hunks]]) -> None:
        self.excerpts: Excerpts = {}
        self._bytes = tokens * BYTES_PER_TOKEN
        self._shown: dict[str, set[int]] = defaultdict(set)
        for path, hunks in shown:
            self._shown[path].update(*map(lines_shown, hunks))

    def fill(self, offers: Iterable[Found], tokens: int) -> None:
        """Take what fits into `tokens`, in the order offered."""
        floor = max(0, self._bytes - tokens * BYTES_PER_TOKEN)
        for source, ranges in offers:
            shown = self._shown[source.path]
            fresh = {n for lines in ranges for n in lines if 0 < n <= len(source.lines)} - shown
            size = sum(len(source.quote(n, n).encode()) + _GUTTER_BYTES for n in fresh)
            size += 0 if source.path in self.excerpts else len(source.path) + _HEADER_BYTES
            if fresh and size <= self._bytes - floor:
                self._bytes -= size
                shown |= fresh
                self.excerpts.setdefault(source.path, []).extend(range(n, n + 1) for n in fresh)


def enclosing_definition(source: SourceFile, lines: range) -> Definition | None:
    """The innermost one that is more than the lines themselves."""
    around = (
        definition
        for definition in _definitions_by_line(source).get(lines.start, ())
        if lines.stop <= definition.lines.stop and len(definition.lines) > max(len(lines), 3)
    )
    return min(around, key=lambda definition: len(definition.lines), default=None)


@per_source
def _definitions_by_line(source: SourceFile) -> dict[int, list[Definition]]:
    by_line = defaultdict(list)
    for definition in outline(source).definitions:
        for number in definition.lines if len(definition.lines) > 3 else ():
            by_line[number].append(definition)
    return by_line


def surroundings(source: SourceFile, lines: range) -> list[range]:
    """The enclosing definition; of a long one, its signature and what is near the lines."""
    definition = enclosing_definition(source, lines)
    if definition and len(definition.lines) <= _LONGEST_DEFINITION:
        return [definition.lines]
    window = range(lines.start - _WINDOW, lines.stop + _WINDOW)
    return [definition.signature, window] if definition else [window]


def edited_lines(source: SourceFile, within: range) -> list[range]:
    """Each edit among the lines `within`; for a removal, the line that follows it."""
    return [
        range(
            max(edit.new_start, within.start),
            min(edit.new_start + (edit.new_count or 1), within.stop),
        )
        for edit in source.change.edits
        if edit.added.stop >= within.start and edit.new_start < within.stop
    ]
