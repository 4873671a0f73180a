"""Runs of masked lines, known by a digest, and found again wherever they have moved."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from heapq import nsmallest
from zlib import crc32

from msgspec import Struct

from reviewlint.core.source import per_source
from reviewlint.core.text import digest

_PLACES_TRIED = 200


class Passage(Struct, frozen=True, array_like=True):
    # From 0.
    start: int
    length: int
    first_line: int
    digest: str


class Text:
    def __init__(self, lines: Sequence[str]) -> None:
        # A passage takes in the line after a function, to show one that has grown at its end.
        self.lines = [*lines, ""]

    def passage(self, start: int, stop: int) -> Passage:
        lines = self.lines[start:stop]
        return Passage(
            start, len(lines), _checksum("".join(lines[:1])), digest("\n".join(lines))[:16]
        )

    def find(self, passage: Passage) -> int | None:
        """The copy that is nearest to where it was."""
        if self._holds(passage, passage.start):
            return passage.start
        starts = self._starts.get(passage.first_line, ())
        nearest = nsmallest(_PLACES_TRIED, starts, key=lambda start: abs(start - passage.start))
        return next((start for start in nearest if self._holds(passage, start)), None)

    def holds(self, passage: Passage) -> bool:
        return self.find(passage) is not None

    def _holds(self, passage: Passage, start: int) -> bool:
        return self.passage(start, start + passage.length).digest == passage.digest

    @cached_property
    def _starts(self) -> dict[int, list[int]]:
        starts = defaultdict(list)
        for index, line in enumerate(self.lines):
            starts[_checksum(line)].append(index)
        return starts


text_of = per_source(lambda source: Text(source.lines))


def _checksum(line: str) -> int:
    return crc32(line.encode(errors="replace"))
