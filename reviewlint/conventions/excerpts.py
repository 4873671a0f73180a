"""Cut a document at its sections, and tell its conventions from its set-up steps."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from reviewlint.core.text import estimate_tokens

_LONGEST_TOKENS = 250
_SHORT_EXAMPLE_TOKENS = 40
_HEADING = re.compile(r"(#{1,6})\s+(\S.{0,199})$")
_FENCE = re.compile(r"\s*(```+|~~~+)\s*([^`]*)")
_CODE_OR_COMMENT = re.compile(r"(?ms)(^\s*(```|~~~).*?^\s*\2|`[^`\n]+`)|<!--.*?-->")
# An import, whose text comes by itself, or an entry in a table of contents.
_POINTER = re.compile(r"\s*(?:[-*+]\s+|\d+\.\s+)?(?:@\S+\.\w+|\[[^\]]*\]\(#[^)]*\))\s*")
_ABOUT_CODE = re.compile(
    r"(?i)conventions?|style|\brules?\b|standard|review|practice|pattern|principle|naming"
    r"|security|safety|error|compatib|pitfall|gotcha|invariant|constraint|mandatory|quality"
    r"|\bdon.?t\b|do not|avoid|never|coding|performance|logging|guideline|philosophy|checklist"
    r"|\b(?:must|should|always)\b|^\W*(?:do|required)\b"
)
_ABOUT_SETTING_UP = re.compile(
    r"(?i)install|set.?up|getting started|quick.?start|prerequisite|deploy|releas|\bcommit"
    r"|(?:pull request|\bPR)s?\b(?!.*(?:review|checklist))|\bgit\b|branch|troubleshoot|licen[cs]e"
    r"|change(?:log|set)|contents"
)
# These also head rules for code, as in "Command handlers", so the text below decides.
_MAYBE_SETTING_UP = re.compile(
    r"(?i)\bbuild|\brun(?:ning)?\b|command|environment|workflow|\bCI\b|debugging|\bissues?\b"
    r"|scripts|tooling"
)
_DEMAND = re.compile(
    r"(?i)\b(?:must|never|always|do not|don.t|avoid|prefer|should|shall|forbidden|mandatory"
    r"|instead of|rather than|ensure)\b|(?-i:\b(?:DO|NOT)\b)|^\W*[\u2705\u274c]"
    r"|(?:^\W*(?:\d+\W+)?|[.:;]\**\s+)(?:use|keep|no|do|only|follow|flag)\b"
    r"|\bwhen (?:you )?(?:add|chang|modif|remov|renam)"
)
_PROGRAMS = "npm pnpm yarn bunx? npx pip uvx? poetry cargo docker git gh just mvn brew apt cd tox"
_STEP = re.compile(
    rf"(?:^|`|\$ )\s*(?:(?:{_PROGRAMS.replace(' ', '|')}|pytest|bazel|dotnet|cmake|bundle)\s"
    r"|make [a-z-]+(?:`|$)|go (?:test|build|run)|\./)"
    r"|(?i:\binstall\b|\brun(?:ning)?\b[^.`]{0,30}(?:`|:$|\btests?\b)"
    # How an agent goes about its work, which no change shows.
    r"|\buse `/[a-z-]+`|sub-?agent|commit message|\bask (?:me|the user)\b)"
)


class Kind(IntEnum):
    CONVENTION = 0
    # Description with a demand here and there.
    ADVICE = 1
    # A long example, or a demand among set-up steps.
    DETAIL = 2
    BACKGROUND = 3
    SET_UP = 4


class Excerpt(NamedTuple):
    line: int
    # The heading of its section, and the line of that.
    heading: str
    heading_line: int
    text: str
    kind: Kind
    # A heading above it announces conventions.
    is_announced: bool
    is_example: bool


def without_comments(text: str) -> str:
    return _CODE_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)


def without_code(text: str) -> str:
    return _CODE_OR_COMMENT.sub(" ", text)


def excerpts_of(text: str) -> Iterator[Excerpt]:
    for trail, rows in _sections(text):
        _, heading, heading_line = trail[-1] if trail else (0, "", 0)
        names = [re.sub(r"\(.*", "", title) for _, title, _ in trail]
        # A document's title says little about its parts.
        titles = names[1:] if len(trail) > 1 and trail[0][0] == 1 else names
        is_announced = any(map(_ABOUT_CODE.search, titles))
        # Still, nothing in a guide to releasing, say, is a coding convention.
        best = Kind.DETAIL if any(map(_ABOUT_SETTING_UP.search, names)) else Kind.CONVENTION
        # A rule may be all heading.
        is_bare = " " in heading and _DEMAND.search(heading) and not any(row.text for row in rows)
        for piece in [[_Row(heading_line, heading, False)]] if is_bare else _pieces(rows):
            body = "\n".join(row.text for row in piece).strip("\n")
            start = next((row.number for row in piece if row.text), 0)
            if body.strip("-*_ \n"):
                kind = max(best, _kind_of(titles, piece))
                is_example = _is_example(piece)
                yield Excerpt(start, heading, heading_line, body, kind, is_announced, is_example)


class _Row(NamedTuple):
    number: int
    text: str
    is_code: bool


def _sections(text: str) -> Iterator[tuple[list[tuple[int, str, int]], list[_Row]]]:
    """Each with the headings above it."""
    trail: list[tuple[int, str, int]] = []
    rows: list[_Row] = []
    fences: list[re.Match[str]] = []
    for number, line in enumerate(text.split("\n"), 1):
        mark, was_code = _FENCE.fullmatch(line), bool(fences)
        if not fences and (heading := _HEADING.match(line)):
            yield trail, rows
            above = [one for one in trail if one[0] < len(heading[1])]
            trail, rows = [*above, (len(heading[1]), heading[2], number)], []
            continue
        # A sample of Markdown often holds a fence that is no shorter than its own.
        if mark and (not fences or (mark[2] and fences[-1][2] in ("md", "markdown"))):
            fences.append(mark)
        while mark and was_code and fences and not mark[2] and mark[1].startswith(fences[-1][1]):
            if fences.pop()[1] == mark[1]:
                break
        is_code = was_code or bool(fences)
        is_pointer = not is_code and _POINTER.fullmatch(line)
        rows.append(_Row(number, "" if is_pointer else line.rstrip(), is_code))
    yield trail, rows


def _pieces(rows: list[_Row]) -> Iterator[list[_Row]]:
    """A long example stands alone, so that it can be cut while its rule stays."""
    piece: list[_Row] = []
    size = 0
    for is_code, group in groupby(rows, lambda row: row.is_code):
        run = list(group)
        sizes = [estimate_tokens(row.text) for row in run]
        is_alone = is_code and sum(sizes) > _SHORT_EXAMPLE_TOKENS
        for row, tokens in zip(run, sizes, strict=True):
            is_paragraph = bool(piece) and not piece[-1].text and size > _LONGEST_TOKENS // 3
            may_cut = not is_code and row.text[:1].strip() != ""
            if (
                (may_cut and (is_paragraph or size > _LONGEST_TOKENS))
                or size > 3 * _LONGEST_TOKENS
                or (is_alone and row is run[0] and not _is_lead_in(piece))
            ):
                yield piece
                piece, size = [], 0
            piece.append(row)
            size += tokens
        if is_alone:
            yield piece
            piece, size = [], 0
    yield piece


def _is_lead_in(piece: list[_Row]) -> bool:
    """It says nothing without the example that follows."""
    lines = [row.text for row in piece if row.text and not row.is_code]
    return len(lines) < 2 and all(
        line.rstrip("*").endswith(":") and not _DEMAND.search(line) for line in lines
    )


def _is_example(piece: list[_Row]) -> bool:
    size = sum(estimate_tokens(row.text) for row in piece if row.is_code)
    return size > _SHORT_EXAMPLE_TOKENS and _is_lead_in(piece)


def _kind_of(titles: list[str], piece: list[_Row]) -> Kind:
    rows = [row for row in piece if row.text and not _FENCE.match(row.text)]
    others = [row for row in rows if not _STEP.search(row.text)]
    steps = len(rows) - len(others)
    prose = [row.text for row in others if not row.is_code]
    demands = sum(bool(_DEMAND.search(line)) for line in prose)
    is_about_code = False
    for title in reversed(titles):
        if _ABOUT_SETTING_UP.search(title):
            return Kind.DETAIL if demands > steps else Kind.SET_UP
        if _MAYBE_SETTING_UP.search(title) and demands <= steps and not _ABOUT_CODE.search(title):
            return Kind.SET_UP
        if is_about_code := bool(_ABOUT_CODE.search(title)):
            break
    if not demands and steps > (2 * len(others) if is_about_code else len(others) / 2):
        return Kind.SET_UP
    if _is_example(piece):
        return Kind.DETAIL if is_about_code else Kind.BACKGROUND
    if is_about_code or (demands > steps and 3 * demands >= len(prose)):
        return Kind.CONVENTION
    return Kind.ADVICE if demands else Kind.BACKGROUND
