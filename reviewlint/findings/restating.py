"""Tell what a suggestion changes from the code around it that it merely says again."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import islice, product, takewhile

from reviewlint.core.directives import without_comment
from reviewlint.core.source import SourceFile
from reviewlint.findings.quotes import squeeze
from reviewlint.findings.whereabouts import indent_of, layout_of

_OVERLAPS_TRIED = 8
_TOKEN = re.compile(r"\w+|\S")
_STRING = re.compile(r"""(["'])(?:\\.|(?!\1)[^\\\n])*+\1""")
# More than a keyword or a bracket, which any block may need for itself.
_STATEMENT = re.compile(r"\w\W+\w|\w\(")
_DEFINITION = re.compile(r"(?!(?:if|elif|else|for|while|with|return)\b)\w+ [^=]*?\w\(")


class Neighbours:
    """The lines with text around a span, as far as a suggestion could restate them."""

    def __init__(self, source: SourceFile, start: int, end: int, reach: int) -> None:
        def nearest(numbers: range) -> list[str]:
            return list(islice(filter(str.strip, (source.quote(n, n) for n in numbers)), reach))

        self._own = source.quote(start, end).split("\n")
        self._headers = [source.quote(n, n) for n in layout_of(source).headers(start)]
        self.above = nearest(range(start - 1, 0, -1))[::-1]
        self.below = nearest(range(end + 1, len(source.lines) + 1))

    def restated(self, rows: Sequence[str]) -> list[tuple[int, int]]:
        """How many rows with text, at the start and at the end, may be neighbours. Most first."""
        return _overlaps(*map(_keys, (self.above, self._own, self.below, rows)))

    def without(self, rows: Sequence[str], before: int, after: int) -> list[str] | None:
        """None if the last rows belong to a block that the suggestion opens."""
        filled = [index for index, row in enumerate(rows) if row.strip()]
        if not (middle := filled[before : len(filled) - after]):
            return []
        if after and re.search(r"\w", tail := rows[filled[-after]]):
            base = indent_of(rows[middle[0]])
            nests = any(indent_of(rows[index]) > base for index in (*middle, filled[-after]))
            expected = indent_of(self.below[0]) - indent_of(self._own[0])
            if nests and _sign(indent_of(tail) - base) > _sign(expected):
                return None
        return list(rows[middle[0] if before else 0 : middle[-1] + 1 if after else len(rows)])

    def are_repeated_in(self, rows: Sequence[str]) -> bool:
        """Whether rows that would be written hold a neighbour that was moved, wrapped or edited."""
        own, keys = set(_keys(self._own)), [_key(row) for row in rows]
        defined = _definitions(self._headers) - _definitions(self._own)
        near = {key for key in _keys(self._in_same_block()) if _STATEMENT.search(key)} - own
        if not defined.isdisjoint(_definitions(rows)):
            return True
        if near.isdisjoint(keys):
            return False
        # Deeper than the code itself, the same statement is a new one, as in an early return.
        first = _key(self._own[0])
        code = max(rows, key=lambda row: SequenceMatcher(None, first, _key(row)).ratio())
        return any(_key(row) in near and indent_of(row) <= indent_of(code) for row in rows)

    def _in_same_block(self) -> Iterable[str]:
        level = indent_of(self._own[0])
        yield from self._headers[:1]
        yield from self.below[:1]
        for side in (self.above[::-1], self.below):
            for line in takewhile(lambda line: indent_of(line) >= level, side):
                # Sibling blocks often open alike, as with `if err != nil {`.
                if indent_of(line) == level and not line.rstrip().endswith(("{", ":")):
                    yield line


def spliced(before: str, quote: str, after: str, code: str) -> str | None:
    """`code` in place of part of a line. None if it holds the rest of the line in another form."""
    left, own, right = map(_TOKEN.findall, (before, quote, after))
    tokens = list(_TOKEN.finditer(code))
    words = [token[0] for token in tokens]

    def without(first: int, last: int) -> str:
        kept = tokens[first : len(tokens) - last]
        return code[kept[0].start() : kept[-1].end()] if kept else ""

    middle = best_balanced((without(*pair) for pair in _overlaps(left, own, right, words)), quote)
    inside, quoted = (f" {' '.join(_TOKEN.findall(text))} " for text in (middle, quote))
    edges = (f" {' '.join(edge)} " for edge in (left[-2:], right[:2]) if len(edge) == 2)
    repeats = any(re.search(r"\w", e) and e in inside and e not in quoted for e in edges)
    return None if repeats or not middle else before + middle + after


def best_balanced(choices: Iterable[str], replaced: str) -> str:
    """The first that leaves as many brackets open as the replaced code does, or the closest."""
    wanted = _open_brackets(replaced)
    return min(choices, key=lambda code: abs(_open_brackets(code) - wanted))


def _overlaps(
    left: list[str], own: list[str], right: list[str], new: list[str]
) -> list[tuple[int, int]]:
    """How much of the start of `new` can be the end of `left`, and of its end, of `right`."""

    def leading(outside: list[str], own: list[str], new: list[str]) -> list[int]:
        sizes = range(min(len(outside), len(new)), 0, -1)
        found = (n for n in sizes if outside[-n] == new[0] and outside[-n:] == new[:n])
        # What the replaced code itself begins with is restated only if it comes twice.
        again = (n for n in found if own[:n] != new[:n] or own[:n] == new[n : 2 * n])
        return [*islice(again, _OVERLAPS_TRIED), 0]

    pairs = product(leading(left, own, new), leading(right[::-1], own[::-1], new[::-1]))
    return sorted((pair for pair in pairs if sum(pair) <= len(new)), key=sum, reverse=True)


def _open_brackets(code: str) -> int:
    code = "\n".join(without_comment(line) for line in _STRING.sub("", code).split("\n"))
    return sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))


def _definitions(lines: Iterable[str]) -> set[str]:
    return {found[0] for line in lines if (found := _DEFINITION.match(line.strip()))}


def _keys(lines: Iterable[str]) -> list[str]:
    return [_key(line) for line in lines if line.strip()]


def _key(line: str) -> str:
    return squeeze(without_comment(line.strip()) or line)


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
