"""Private keys, which span lines."""

import re
from collections.abc import Iterator

from reviewlint.core.secrets.shapes import (
    GUTTER,
    Secret,
    line_before,
    looks_random,
)

KEY_LABEL = "private key"
# In the header of every private key.
KEY_MARK = "PRIVATE KEY"
_KEY_HEADER = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# What lies between lines of base64, which source code may wrap in quotes, comments or escapes.
_KEY_GAP = (
    r"(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,200}+|\\++[nr]|&#\w{1,4};|[bru]['\"]"
    r"|\w{0,20}\.[aA]ppend\w{0,4}\(|[+/]{1,3}+(?![\w+/])|(?!-----[BE]|\.\.\.)[^\w+/=\[]"
)
_OMISSION = r"\.\.\.|…|[<\[(] ?(?i:snip|truncated|redacted|omitted|rest of|more)"
_FILLER = r"x{8}|X{8}|EXAMPLE|[Ee]xample|REDACTED"
_SHORTEST_KEY = 60  # Ed25519 takes 64 characters
_BASE64_RUN = r"(?:[A-Za-z0-9+/=]++|\\/)++"


def private_keys(text: str) -> Iterator[Secret]:
    for header in re.finditer(_KEY_HEADER, text) if KEY_MARK in text else ():
        lines = list(_key_lines(text, header))
        abridged = lines and _is_abridged(text, lines)
        for index, span in enumerate(lines):
            yield Secret(*span, "possible" if index or abridged else "private-key", KEY_LABEL)


def _is_abridged(text: str, lines: list[tuple[int, int]]) -> bool:
    """Documentation shows keys with a part left out, or with filler for a body."""
    body = "".join(text[start:end] for start, end in lines)
    shown, footer, _ = text[lines[0][0] : lines[-1][1] + 40].partition("-----END")
    if re.search(_FILLER, body) or len(set(body)) < 12 or (footer and len(body) < _SHORTEST_KEY):
        return True
    return bool(re.search(_OMISSION, shown))


def _key_lines(text: str, header: re.Match[str]) -> Iterator[tuple[int, int]]:
    # A gutter looks like base64 too, so only expect one if the header has one.
    gutter = rf"\n{GUTTER}|" if re.match(GUTTER, line_before(text, header.start())) else ""
    step = re.compile(rf"(?:{gutter}{_KEY_GAP}){{0,200}}+(?:(-----END)|({_BASE64_RUN}))")
    short: list[tuple[int, int]] = []
    position = header.end()
    while (line := step.match(text, position)) and line[2] and len(short) < 3:
        if len(line[2]) >= 40 or line[2].startswith("MII") or looks_random(line[2]):
            yield from short
            yield line.span(2)
            short = []
        elif position == header.end():
            return  # code that only mentions the header
        else:
            short.append(line.span(2))
        position = line.end()
    # The last line and a checksum are as short as words of code; the footer tells them apart.
    if line and line[1]:
        yield from short
