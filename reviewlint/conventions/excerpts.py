"""Cut a document at its sections, and tell its conventions from its set-up steps."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from reviewlint.core.text import estimate_tokens

_LONGEST_TOKENS = 250
_HEADING = re.compile(r"(#{1,6})\s+(\S.*)")
_FENCE = re.compile(r"\s*(```+|~~~+)")
_CODE_OR_COMMENT = re.compile(r"(?ms)(^\s*(```|~~~).*?^\s*\2|`[^`\n]+`)|<!--.*?-->")
_ABOUT_CODE = re.compile(
    r"(?i)conventions?|style|\brules?\b|standard|review|practice|pattern|principle|naming"
    r"|security|safety|error|compatib|pitfall|gotcha|invariant|constraint|mandatory|quality"
    r"|\bdon.?t\b|do not|avoid|never|coding|performance|logging"
)
_ABOUT_SETTING_UP = re.compile(
    r"(?i)install|set.?up|\bbuild|\brun(?:ning)?\b|command|getting started|quick.?start|environment"
    r"|prerequisite|deploy|releas|commit|pull request|\bPRs?\b|\bgit\b|branch|workflow"
    r"|\bCI\b|troubleshoot|debugging|licen[cs]e|changelog|\bissues?\b|contents|scripts|tooling"
)
_DEMAND = re.compile(
    r"(?i)\b(?:must|never|always|do not|don.t|avoid|prefer|should|shall|required|forbidden"
    r"|instead of|rather than|ensure|flag)\b|^\W*(?:\d+\W+)?(?:use|keep|no)\b"
)
_PROGRAMS = "npm pnpm yarn bunx? npx pip uvx? poetry cargo docker git gh just mvn brew apt cd tox"
_STEP = re.compile(
    rf"(?i)(?:^|`|\$ )\s*(?:(?:{_PROGRAMS.replace(' ', '|')}|pytest|bazel|dotnet|cmake|bundle)\s"
    r"|make [a-z-]+(?:`|$)|go (?:test|build|run)|\./)|\b(?:install|run)\b"
)


class Kind(IntEnum):
    CONVENTION = 0
    BACKGROUND = 1
    SET_UP = 2


class Excerpt(NamedTuple):
    line: int
    # The heading of its section, and the line of that.
    heading: str
    heading_line: int
    text: str
    kind: Kind


def without_comments(text: str) -> str:
    return _CODE_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)


def without_code(text: str) -> str:
    return _CODE_OR_COMMENT.sub(" ", text)


def excerpts_of(text: str) -> Iterator[Excerpt]:
    for trail, rows in _sections(text):
        _, heading, heading_line = trail[-1] if trail else (0, "", 0)
        # A document's title says little about its parts.
        titles = [title for level, title, _ in trail if level > 1 or len(trail) == 1]
        for piece in _pieces(rows):
            body = "\n".join(row for _, row, _ in piece).strip("\n")
            start = next((number for number, row, _ in piece if row.strip()), 0)
            if body.strip("-*_ \n"):
                yield Excerpt(start, heading, heading_line, body, _kind_of(titles, body))


_Row = tuple[int, str, bool]


def _sections(text: str) -> Iterator[tuple[list[tuple[int, str, int]], list[_Row]]]:
    """Each with the headings above it. A row's flag says that a cut may come before it."""
    trail: list[tuple[int, str, int]] = []
    rows: list[_Row] = []
    fence = ""
    for number, line in enumerate(text.split("\n"), 1):
        mark = _FENCE.match(line)
        if not fence and (heading := _HEADING.match(line)):
            yield trail, rows
            above = [one for one in trail if one[0] < len(heading[1])]
            trail, rows = [*above, (len(heading[1]), heading[2][:200], number)], []
            continue
        rows.append((number, line.rstrip(), not fence and not mark and line[:1].strip() != ""))
        if mark and fence:
            fence = "" if mark[1].startswith(fence) else fence
        elif mark and line.count(mark[1]) == 1:
            fence = mark[1]
    yield trail, rows


def _pieces(rows: list[_Row]) -> Iterator[list[_Row]]:
    piece: list[_Row] = []
    size = 0
    for row in rows:
        is_paragraph = bool(piece) and not piece[-1][1] and size > _LONGEST_TOKENS // 3
        if (row[2] and (is_paragraph or size > _LONGEST_TOKENS)) or size > 3 * _LONGEST_TOKENS:
            yield piece
            piece, size = [], 0
        piece.append(row)
        size += estimate_tokens(row[1])
    yield piece


def _kind_of(titles: list[str], body: str) -> Kind:
    lines = [line for line in body.split("\n") if line.strip()]
    steps = sum(bool(_STEP.search(line)) for line in lines)
    demands = sum(bool(_DEMAND.search(line)) and not _STEP.search(line) for line in lines)
    for title in reversed(titles):
        if _ABOUT_SETTING_UP.search(title):
            is_mixed = _ABOUT_CODE.search(title) or demands > steps
            return Kind.BACKGROUND if is_mixed else Kind.SET_UP
        if _ABOUT_CODE.search(title):
            return Kind.CONVENTION if demands or 2 * steps <= len(lines) else Kind.SET_UP
    if demands and demands >= steps / 4:
        return Kind.CONVENTION
    return Kind.SET_UP if 3 * steps > len(lines) else Kind.BACKGROUND
