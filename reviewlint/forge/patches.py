"""The lines that a forge's own diff shows, which are those that can take a comment."""

import re
from typing import NamedTuple

_HEADER = re.compile(r"@@ -(\d+)\S* \+(\d+)\S* @@")


class ShownLine(NamedTuple):
    # For an added line, that of the next old line.
    old: int
    new: int
    is_added: bool


def shown_lines(patch: str) -> dict[int, ShownLine]:
    """By their new numbers."""
    shown, old, new = {}, 0, 0
    for row in patch.split("\n"):
        if header := _HEADER.match(row):
            old, new = int(header[1]), int(header[2])
        elif row.startswith("-"):
            old += 1
        elif new and row.startswith(("+", " ")):
            shown[new] = line = ShownLine(old, new, row.startswith("+"))
            old, new = old + (not line.is_added), new + 1
    return shown


def shows_all(patch: str, lines: range) -> bool:
    return shown_lines(patch).keys() >= set(lines)
