"""Break prose into lines, and never inside a word or code."""

import re
from unicodedata import east_asian_width

from reviewlint.core.text import inert

# With the space before it. A line may also break before any kana or Chinese character.
_WORD = r"(\s*)((?:`[^`]+`|\S)(?:`[^`]+`|[^\s\u3041-\u30fa\u3400-\u9fff])*)"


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
            lines += _filled(re.findall(_WORD, paragraph), room if lines else first_room, room)
    return lines


def _filled(words: list[tuple[str, str]], left: int, room: int) -> list[str]:
    lines = [""]
    for space, word in words:
        size = sum(1 + (east_asian_width(character) in "WF") for character in word)
        gap = " " if space and lines[-1] else ""
        if lines[-1] and len(gap) + size > left:
            lines.append("")
            left, gap = room, ""
        lines[-1] += gap + word
        left -= len(gap) + size
    return lines
