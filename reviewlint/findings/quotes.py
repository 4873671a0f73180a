"""Find quoted code in a file, however the quote was spaced, wrapped or decorated."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from reviewlint.core.text import printable

_IDLE_SPACE = re.compile(r"(?<!\w) | (?!\w)")
_GUTTER = re.compile(r"^(?:\d+[+ ]|\d+$|[-+])")
_FENCE = re.compile(r"\A\s*```[^\n]*\n(.*?)\n?[ \t]*```\s*\Z", re.DOTALL)
# A single line of a quote must be this long to stand for the whole.
_DISTINCTIVE_LENGTH = 12
_LINES_TRIED = 30


class Match(NamedTuple):
    start: int
    end: int
    whole_lines: bool


class Haystack:
    def __init__(self, lines: Sequence[str]) -> None:
        squeezed = [squeeze(line) for line in lines]
        self._text = "".join(squeezed)
        self._starts = [0, *accumulate(map(len, squeezed))]
        self._boundaries = set(self._starts)

    def find(self, quote: str) -> Iterator[Match]:
        needle = "".join(map(squeeze, quote.split("\n")))
        at = self._text.find(needle) if needle else -1
        while at >= 0:
            end = at + len(needle)
            if not self._cuts_a_word(at) and not self._cuts_a_word(end):
                first, last = bisect_right(self._starts, at), bisect_right(self._starts, end - 1)
                yield Match(first, last, at in self._boundaries and end in self._boundaries)
            at = self._text.find(needle, at + 1)

    def _cuts_a_word(self, at: int) -> bool:
        return at not in self._boundaries and bool(
            re.fullmatch(r"\w\w", self._text[at - 1 : at + 1])
        )


def squeeze(line: str) -> str:
    """A line as a prompt shows it, without the spaces that separate no words."""
    return _IDLE_SPACE.sub("", " ".join(printable(line).split()))


def unfenced(code: str) -> str:
    code = code.replace("\r\n", "\n")
    return _FENCE.sub(r"\1", code).strip("\r\n")


def without_gutters(code: str, *, keep_removed: bool = False) -> str:
    rows = (row for row in code.split("\n") if keep_removed or not row.startswith("-"))
    return "\n".join(_GUTTER.sub("", row) for row in rows if row != "@@")


def whole_readings(quote: str) -> list[str]:
    """Ways to take a quote, the most literal first."""
    bare = without_gutters(quote, keep_removed=True)
    return list(dict.fromkeys([quote, without_gutters(quote), bare]))


def distinctive_lines(quote: str) -> list[str]:
    """For a quote with gaps or slips: lines that can stand for it, the longest first."""
    lines = (line.strip() for reading in whole_readings(quote) for line in reading.split("\n"))
    long_enough = dict.fromkeys(line for line in lines if len(line) >= _DISTINCTIVE_LENGTH)
    return sorted(long_enough, key=len, reverse=True)[:_LINES_TRIED]
