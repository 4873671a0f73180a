"""A file as the model and the report may see it: masked, with its edits."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from reviewlint.core.change import FileChange, hunks_of
from reviewlint.core.comments import bare, without_comment

# Longer lines are cut in findings and in context. A changed line is always shown whole.
QUOTED_LINE_LENGTH = 1000


class SourceFile:
    def __init__(
        self, change: FileChange, lines: list[str], read_old_lines: Callable[[], list[str]] = list
    ) -> None:
        self.change = change
        self.path = change.path
        self.lines = lines
        self._read_old_lines = read_old_lines
        self._copies: dict[tuple[str, ...], list[int]] = {}

    @cached_property
    def old_lines(self) -> list[str]:
        return self._read_old_lines()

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

    def spans_of(self, code: str) -> list[range]:
        """Where quoted lines stand, even if blank lines or comments have come between them."""
        wanted = [bare(line) for line in code.split("\n") if line.strip()]
        exact = [range(start, start + code.count("\n") + 1) for start in self.copies_of(code)]
        if len(exact) == 1 and len(wanted) > 1:
            return exact  # the usual case, and quick however often its first line occurs
        starts = self._index_by_code.get(without_comment(wanted[0]), ()) if wanted else ()
        return list(filter(None, (self._span_from(start, wanted) for start in starts)))

    def _span_from(self, start: int, wanted: list[str]) -> range:
        found = 0
        for number in range(start, len(self.lines) + 1):
            line = self._stripped[number - 1]
            if wanted[found] in (line, without_comment(line)):
                found += 1
            elif without_comment(line) or not found:
                break
            if found == len(wanted):
                return range(start, number + 1)
        return range(0)

    @cached_property
    def _index_by_code(self) -> dict[str, list[int]]:
        return _numbers_by_line(map(without_comment, self._stripped))

    @cached_property
    def _hunks(self) -> list[range]:
        return [lines for lines, _ in hunks_of(self.change.edits, len(self.lines))]

    @cached_property
    def _stripped(self) -> tuple[str, ...]:
        return tuple(bare(line[:QUOTED_LINE_LENGTH]) for line in self.lines)

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        return _numbers_by_line(self._stripped)


Sources = Callable[[str], SourceFile | None]


def quoted(lines: Sequence[str]) -> str:
    return "\n".join(line[:QUOTED_LINE_LENGTH] for line in lines)


def _numbers_by_line(lines: Iterable[str]) -> dict[str, list[int]]:
    numbers = defaultdict(list)
    for number, line in enumerate(lines, 1):
        numbers[line].append(number)
    return numbers
