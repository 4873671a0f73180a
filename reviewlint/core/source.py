"""A file as the model and the report may see it: masked, with its edits."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TypeVar, cast

from reviewlint.core.change import FileChange, hunks_of
from reviewlint.core.directives import bare

# Longer lines are cut in findings and in context. A changed line is always shown whole.
QUOTED_LINE_LENGTH = 1000

Derived = TypeVar("Derived")


class SourceFile:
    def __init__(
        self,
        change: FileChange,
        lines: list[str],
        read_old_lines: Callable[[], list[str]] = list,
        *,
        crlf: bool = False,
    ) -> None:
        self.change = change
        self.path = change.path
        self.lines = lines
        self.crlf = crlf
        self.derived: dict[object, object] = {}
        self._read_old_lines = read_old_lines
        self._copies: dict[tuple[str, ...], list[int]] = {}

    @cached_property
    def old_lines(self) -> list[str]:
        return self._read_old_lines()

    @cached_property
    def characters(self) -> frozenset[str]:
        return frozenset("".join(self.lines))

    def quote(self, start: int, end: int) -> str:
        return quoted(self.lines[start - 1 : end])

    def hunk_at(self, start: int, end: int) -> range:
        """The first hunk of the diff that the lines touch; empty if there is none."""
        index = bisect_left(self._hunks, start + 1, key=lambda hunk: hunk.stop)
        touched = index < len(self._hunks) and self._hunks[index].start <= end
        return self._hunks[index] if touched else range(0)

    def copies_of(self, code: str) -> list[int]:
        """The first line of each occurrence of quoted lines, whatever their indentation."""
        wanted = tuple(map(bare, code.split("\n")))
        if wanted not in self._copies:
            rarest = min(range(len(wanted)), key=lambda n: len(self._index.get(wanted[n], ())))
            starts = (number - rarest for number in self._index.get(wanted[rarest], ()))
            self._copies[wanted] = [
                start
                for start in starts
                if start > 0 and self._stripped[start - 1 : start - 1 + len(wanted)] == wanted
            ]
        return self._copies[wanted]

    @cached_property
    def _hunks(self) -> list[range]:
        return [lines for lines, _ in hunks_of(self.change.edits, len(self.lines))]

    @cached_property
    def _stripped(self) -> tuple[str, ...]:
        return tuple(bare(line[:QUOTED_LINE_LENGTH]) for line in self.lines)

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for number, line in enumerate(self._stripped, 1):
            index[line].append(number)
        return index


Sources = Callable[[str], SourceFile | None]


def quoted(lines: Sequence[str]) -> str:
    return "\n".join(line[:QUOTED_LINE_LENGTH] for line in lines)


def per_source(derive: Callable[[SourceFile], Derived]) -> Callable[[SourceFile], Derived]:
    """Keep a function's result with the file, so that it goes when the file does."""

    def remembered(source: SourceFile) -> Derived:
        if derive not in source.derived:
            source.derived[derive] = derive(source)
        return cast(Derived, source.derived[derive])

    return remembered
