"""Hunks as records, and as a model sees them: `12+added`, `12 unchanged`, `-removed`.

Every row has a gutter, so no text in a file can pass for a part of the prompt.
"""

from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from reviewlint.core.source import SourceFile
from reviewlint.core.text import BYTES_PER_TOKEN, printable

Piece = TypeVar("Piece")
_GAP = "\n@@\n"


class Row(Struct, frozen=True, gc=False):
    # In the new version; 0 for a removed line.
    number: int
    sign: Literal["+", " ", "-"]
    # Masked and printable.
    text: str


Hunk = tuple[Row, ...]
Hunks = tuple[Hunk, ...]


def rendered(hunks: Iterable[Hunk]) -> str:
    return _GAP.join(
        "\n".join([f"{row.number or ''}{row.sign}{row.text}" for row in hunk]) for hunk in hunks
    )


def lines_shown(*hunks: Hunk) -> range:
    """From the first numbered line to the last."""
    numbers = [row.number for hunk in hunks for row in hunk if row.number]
    return range(numbers[0], numbers[-1] + 1) if numbers else range(0)


def widened(hunks: Hunks, source: SourceFile, wanted: Iterable[range]) -> Hunks:
    """With more of the file around them. No line is shown twice."""
    blocks = [(lines_shown(hunk), hunk) for hunk in hunks]
    missing = {number for lines in wanted for number in lines if 0 < number <= len(source.lines)}
    for n in missing.difference(*(lines for lines, _ in blocks)):
        is_added = source.change.added_within(n, n)
        row = Row(n, "+" if is_added else " ", printable(source.quote(n, n)))
        blocks.append((range(n, n + 1), (row,)))
    joined: list[list[Row]] = []
    position = -1
    for lines, hunk in sorted(blocks, key=lambda pair: pair[0].start):
        if lines.start != position:
            joined.append([])
        joined[-1] += hunk
        position = lines.stop
    return tuple(map(tuple, joined))


def narrowed(hunks: Hunks, wanted: Iterable[range]) -> Hunks:
    """Only the wanted lines, and the removed lines next to them."""
    numbers = {number for lines in wanted for number in lines} - {0}
    kept: list[Hunk] = []
    for hunk in hunks:
        runs = [list(run) for _, run in groupby(hunk, lambda row: row.number or None)]
        is_wanted = [run[0].number in numbers for run in runs]
        stays = [
            is_wanted[at] if run[0].number else any(is_wanted[max(0, at - 1) : at + 2])
            for at, run in enumerate(runs)
        ]
        for is_kept, pairs in groupby(zip(stays, runs, strict=True), lambda pair: pair[0]):
            kept += [tuple(row for _, run in pairs for row in run)] if is_kept else []
    return tuple(kept)


def split_hunks(hunks: Hunks, tokens: int) -> list[Hunks]:
    """Pieces within a budget: cut between hunks if possible, else between rows, else in a row."""
    limit = tokens * BYTES_PER_TOKEN
    pieces: list[Hunk] = []
    for hunk in hunks:
        short_rows = (piece for row in hunk for piece in _split_row(row, limit))
        pieces += _packed(short_rows, lambda row: _size((row,)), 1, limit)
    return _packed(pieces, _size, len(_GAP), limit)


def _size(hunk: Hunk) -> int:
    return len(rendered([hunk]).encode())


def _split_row(row: Row, limit: int) -> list[Row]:
    if _size((row,)) <= limit:
        return [row]
    step = (limit - _size((replace(row, text=""),))) // (1 if row.text.isascii() else 4)
    return [replace(row, text=row.text[at : at + step]) for at in range(0, len(row.text), step)]


def _packed(
    pieces: Iterable[Piece], size_of: Callable[[Piece], int], separator: int, limit: int
) -> list[tuple[Piece, ...]]:
    packs: list[list[Piece]] = []
    room = 0
    for piece in pieces:
        if (size := size_of(piece)) > room or not packs:
            packs.append([])
            room = limit
        packs[-1].append(piece)
        room -= size + separator
    return list(map(tuple, packs))
