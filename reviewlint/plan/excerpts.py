"""Code as a model sees it: `12+added`, `12 unchanged`, `-removed`, and `@@` between hunks.

Every row has a gutter, so no text in a file can pass for a part of the prompt.
"""

import re
from collections.abc import Iterable, Iterator

from reviewlint.core.source import SourceFile
from reviewlint.core.text import BYTES_PER_TOKEN, printable

GAP = "@@"
_NUMBER = re.compile(r"^\d+", re.MULTILINE)
_GUTTER = re.compile(r"\d*[-+ ]")


def widened(rows: str, source: SourceFile, wanted: Iterable[range]) -> str:
    """`rows` with more of the file around them. No line is shown twice."""
    blocks = [(lines_shown(block), block) for block in rows.split(f"\n{GAP}\n") if block]
    missing = {number for lines in wanted for number in lines if 0 < number <= len(source.lines)}
    missing.difference_update(*(lines for lines, _ in blocks))
    for number in missing:
        sign = "+" if source.change.added_within(number, number) else " "
        row = f"{number}{sign}{printable(source.quote(number, number))}"
        blocks.append((range(number, number + 1), row))
    joined: list[str] = []
    position = 0
    for lines, block in sorted(blocks, key=lambda pair: pair[0].start):
        joined += [GAP, block] if joined and lines.start != position else [block]
        position = lines.stop
    return "\n".join(joined)


def narrowed(rows: str, wanted: Iterable[range]) -> str:
    """Only the wanted lines of `rows`, and the removed lines next to them."""
    numbers = {number for lines in wanted for number in lines}
    kept: list[str] = []
    removed: list[str] = []
    keeping = False
    for row in [*rows.split("\n"), GAP]:
        if row.startswith("-"):
            removed.append(row)
            continue
        number = _NUMBER.match(row)
        was_keeping, keeping = keeping, bool(number and int(number[0]) in numbers)
        if keeping and kept and not was_keeping:
            kept.append(GAP)
        kept += (removed if keeping or was_keeping else []) + ([row] if keeping else [])
        removed = []
    return "\n".join(kept)


def lines_shown(rows: str) -> range:
    """From the first numbered line to the last."""
    numbers = _NUMBER.findall(rows)
    return range(int(numbers[0]), int(numbers[-1]) + 1) if numbers else range(0)


def split_rows(rows: str, tokens: int) -> list[str]:
    """Pieces within a budget: cut between hunks if possible, else between rows, else in a row."""
    limit = tokens * BYTES_PER_TOKEN
    pieces = []
    for hunk in rows.split(f"\n{GAP}\n"):
        short_rows = (piece for row in hunk.split("\n") for piece in _split_row(row, limit))
        pieces += _packed(short_rows, "\n", limit)
    return _packed(pieces, f"\n{GAP}\n", limit)


def _split_row(row: str, limit: int) -> Iterator[str]:
    gutter = _GUTTER.match(row)
    if not gutter or len(row.encode()) <= limit:
        yield row
        return
    step = (limit - gutter.end()) // (1 if row.isascii() else 4)
    for start in range(gutter.end(), len(row), step):
        yield gutter[0] + row[start : start + step]


def _packed(pieces: Iterable[str], separator: str, limit: int) -> list[str]:
    packs: list[list[str]] = []
    room = 0
    for piece in pieces:
        size = len(piece.encode())
        if size > room or not packs:
            packs.append([])
            room = limit
        packs[-1].append(piece)
        room -= size + len(separator)
    return [separator.join(pack) for pack in packs]
