"""Record where in its file code stands, and find that place again after the file was edited.

Blocks are read from indentation, which needs no parser and so works in every language.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from reviewlint.core.directives import bare
from reviewlint.core.report import Finding, Surroundings
from reviewlint.core.source import SourceFile, per_source
from reviewlint.core.text import digest

# Blank lines, comments and preprocessor lines say nothing about nesting.
_NO_CODE = re.compile(r"\s*(?:$|#(?!\w+\()|//|/\*|\*(?:\s|/|$)|--\s)")
# The rest of a header that began on an earlier line: `):`, a lone `{`, `} else {`.
_GOES_ON = re.compile(r"\s*(?:[)\]{]|\}\s*\w|(?:else|elif|elsif|except|catch|finally|where)\b)")
_HAS_WORDS = re.compile(r"\w\w")
_DEPTH = 20

# For a line, the lines that an applied suggestion may have put in its place; all as digests.
Rewrites = Mapping[str, set[str]]


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def surroundings_of(source: SourceFile, start: int, end: int) -> Surroundings:
    layout = layout_of(source)
    scope = layout.scope(start)
    above, below = map(layout.mark, layout.neighbours(start, end))
    twins = len(layout.copies_by_scope(source.quote(start, end)).get(scope, ()))
    return Surroundings(scope, above, below, twins, source.crlf)


def rewrites_by(findings: Iterable[Finding]) -> Rewrites:
    rewrites = defaultdict(set)
    for finding in findings:
        new = set(map(_mark, (finding.suggestion_code or "").split("\n")))
        for line in (finding.existing_code or "").split("\n"):
            rewrites[_mark(line)].update(new)
    return rewrites


def present_start(finding: Finding, source: SourceFile, rewrites: Rewrites) -> int:
    """The line at which the reviewed code stands in an edited file; 0 if that is not certain."""
    code, then = finding.existing_code, finding.surroundings
    if not code or not then or then.twins != 1:
        return 0
    layout, length = layout_of(source), code.count("\n") + 1

    def same(before: str, now: str) -> bool:
        return before == now or now in rewrites.get(before, ())

    starts = [
        start
        for scope, copies in layout.copies_by_scope(code).items()
        if len(scope) == len(then.scope) and all(map(same, then.scope, scope))
        for start in copies
    ]
    if len(starts) != 1 or source.quote(start := starts[0], start + length - 1) != code:
        return 0
    # Where no header tells this block from another, as at the top level, a neighbour must.
    sides = zip((then.above, then.below), layout.neighbours(start, start + length - 1), strict=True)
    held = {now: same(before, layout.mark(now)) for before, now in sides if before}
    landmarks = [*layout.headers(start), *(line for line, holds in held.items() if holds)]
    return start if all(held.values()) or any(map(layout.is_unique, landmarks)) else 0


class Layout:
    def __init__(self, source: SourceFile) -> None:
        self._source = source
        self._marks = {0: ""}
        self._copies: dict[str, dict[tuple[str, ...], list[int]]] = {}
        self._parents = [0]
        self._open: list[tuple[int, int]] = []

    def headers(self, line: int) -> Iterator[int]:
        """The lines that open the blocks around a line, from the inside out."""
        self._read_up_to(line)
        for _ in range(_DEPTH):
            if not (line := self._parents[line]):
                return
            yield line

    def scope(self, line: int) -> tuple[str, ...]:
        return tuple(map(self.mark, self.headers(line)))

    def copies_by_scope(self, code: str) -> dict[tuple[str, ...], list[int]]:
        if code not in self._copies:
            self._copies[code] = defaultdict(list)
            for start in self._source.copies_of(code):
                self._copies[code][self.scope(start)].append(start)
        return self._copies[code]

    def neighbours(self, start: int, end: int) -> list[int]:
        """The nearest line with words on each side; 0 where there is none."""
        lines = self._source.lines
        sides = range(start - 1, 0, -1), range(end + 1, len(lines) + 1)
        return [next((n for n in side if _HAS_WORDS.search(lines[n - 1])), 0) for side in sides]

    def mark(self, line: int) -> str:
        if line not in self._marks:
            self._marks[line] = _mark(self._source.quote(line, line))
        return self._marks[line]

    def is_unique(self, line: int) -> bool:
        text = self._source.quote(line, line)
        return bool(_HAS_WORDS.search(text)) and len(self._source.copies_of(text)) == 1

    def _read_up_to(self, last: int) -> None:
        for number in range(len(self._parents), last + 1):
            line = self._source.lines[number - 1]
            if _NO_CODE.match(line):
                outer = (n for depth, n in reversed(self._open) if depth < indent_of(line))
                self._parents.append(next(outer, 0))
                continue
            indent = indent_of(line)
            closed_from = indent + bool(_GOES_ON.match(line))
            while self._open and self._open[-1][0] >= closed_from:
                self._open.pop()
            self._parents.append(self._open[-1][1] if self._open else 0)
            self._open.append((indent, number))


layout_of = per_source(Layout)


def _mark(line: str) -> str:
    return digest(bare(line))[:8]
