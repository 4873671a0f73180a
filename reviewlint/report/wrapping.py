"""Break prose into lines, and never inside a word or code."""

import re
from unicodedata import east_asian_width

from reviewlint.core.text import inert

_WORD = re.compile(r"(?:`[^`]+`|\S)+")


def wrapped(text: str, first_room: int, room: int) -> list[str]:
    """Fenced and indented lines are code, and stay. A break may put `::` first on a line."""
    lines: list[str] = []
    is_fenced = False
    for paragraph in filter(str.strip, inert(text).split("\n")):
        is_fence = paragraph.lstrip().startswith("```") and paragraph.count("```") == 1
        is_fenced ^= is_fence
        if is_fenced or is_fence or paragraph.startswith(("    ", "\t")):
            lines.append(paragraph.expandtabs(4))
        else:
            lines += _filled(_WORD.findall(paragraph), room if lines else first_room, room)
    return lines


def _filled(words: list[str], left: int, room: int) -> list[str]:
    lines: list[list[str]] = [[]]
    for word in words:
        size = sum(1 + (east_asian_width(character) in "WF") for character in word)
        if lines[-1] and size > left:
            lines.append([])
            left = room
        lines[-1].append(word)
        left -= size + 1
    return [" ".join(line) for line in lines]
