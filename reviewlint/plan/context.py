"""More of a changed file: the definitions that enclose its edits, and its imports."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from reviewlint.core.source import SourceFile
from reviewlint.core.text import BYTES_PER_TOKEN
from reviewlint.syntax.languages import language_of
from reviewlint.syntax.outline import Definition, Outline, outline_of

_LONGEST_DEFINITION = 120
_WINDOW = 25

# Lines of files, by path.
Excerpts = dict[str, list[range]]


class ContextBudget:
    """Takes excerpts in the order offered, for as long as they fit."""

    def __init__(self, tokens: int) -> None:
        self.excerpts: Excerpts = {}
        self._bytes = tokens * BYTES_PER_TOKEN
        self._shown: dict[str, set[int]] = {}

    def already_shown(self, path: str, numbers: Iterable[int]) -> None:
        self._shown.setdefault(path, set()).update(numbers)

    def take(self, source: SourceFile, ranges: Sequence[range]) -> bool:
        shown = self._shown.setdefault(source.path, set())
        fresh = {n for lines in ranges for n in lines if 0 < n <= len(source.lines)} - shown
        gutter, header = 7, 0 if shown else len(source.path) + 30
        size = header + sum(len(source.quote(n, n).encode()) + gutter for n in fresh)
        if size > self._bytes:
            return False
        if fresh:
            self._bytes -= size
            shown |= fresh
            self.excerpts.setdefault(source.path, []).extend(ranges)
        return True


@lru_cache(256)
def outline(source: SourceFile) -> Outline:
    text = "\n".join(source.lines)
    return outline_of(text, language_of(source.path, text))


def enclosing_definition(source: SourceFile, lines: range) -> Definition | None:
    """The innermost one that is more than the lines themselves."""
    around = (
        definition
        for definition in outline(source).definitions
        if definition.lines.start <= lines.start
        and lines.stop <= definition.lines.stop
        and len(definition.lines) > max(len(lines), 3)
    )
    return min(around, key=lambda definition: len(definition.lines), default=None)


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
        range(max(edit.new_start, within.start), min(edit.new_start + (edit.new_count or 1), within.stop))
        for edit in source.change.edits
        if edit.added.stop >= within.start and edit.new_start < within.stop
    ]
