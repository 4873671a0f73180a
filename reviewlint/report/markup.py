"""Untrusted text in Markdown, where it must not link, load, mention or format anything."""

import re

from reviewlint.core.text import printable

_CODE_SPAN = re.compile(r"((?<!`)`[^`]+`(?!`))")
_ACTIVE = re.compile(r"[\\`*_\[\]~|$#]|^[-+=/]")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# Forges find mentions, references and addresses in the rendered text, where a backslash is gone.
_RECOGNISED = re.compile(r"(?i)@|[#!&%](?=\d)|gh-(?=\d)|:(?=//)|www(?=\.)")
ZERO_WIDTH_SPACE = "\u200b"


def prose(text: str) -> str:
    """One line of Markdown that shows `text` as it is. Only its `code spans` keep their meaning."""
    lines = (" ".join(line.split()) for line in printable(text).split("\n"))
    return "<br>".join(map(_prose_line, filter(None, lines)))


def code(text: str) -> str:
    """`text` as a code span."""
    line = printable(text).replace("\n", " ")
    ticks = "`" * (_longest_ticks(line) + 1)
    padding = " " if len(ticks) > 1 or not line else ""
    return f"{ticks}{padding}{line}{padding}{ticks}"


def fenced(text: str, language: str) -> str:
    """A block that nothing in `text` can close. It must not be nested in a list."""
    fence = "`" * max(3, _longest_ticks(text) + 1)
    return f"{fence}{language}\n{printable(text)}\n{fence}"


def _prose_line(line: str) -> str:
    parts = _CODE_SPAN.split(line)
    parts[::2] = map(_escaped, parts[::2])
    return "".join(parts)


def _escaped(text: str) -> str:
    broken = _RECOGNISED.sub(rf"\g<0>{ZERO_WIDTH_SPACE}", text)
    return _ACTIVE.sub(r"\\\g<0>", broken).translate(_ENTITIES)


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
