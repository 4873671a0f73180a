"""A finding's title and evidence, as the formats share them. Plain text."""

import re

from reviewlint.core.report import Evidence, Finding
from reviewlint.core.text import one_line, printable, shown_path

EVIDENCE_ROWS = 4
_TITLE_LENGTH = 120
_SENTENCE_LENGTH = 100
_NOTE_LENGTH = 200
# Code spans and abbreviations are matched only to be stepped over.
_SENTENCE_END = re.compile(r"`[^`]*`|\b(?:e\.g|i\.e|vs|etc)\.|([.!?](?=\s)|\u3002)")


def title_of(finding: Finding) -> str:
    """Empty if it has none."""
    return one_line(printable(finding.title or ""), _TITLE_LENGTH)


def headline_and_rest(finding: Finding) -> tuple[str, str]:
    """Between them they hold all of the content."""
    content = printable(finding.content).strip()
    if title := title_of(finding):
        return title, "" if content.rstrip(".") == title.rstrip(".") else content
    first, _, more = content.partition("\n")
    if finding.source != "model":
        return first, more
    end = next((found.end() for found in _SENTENCE_END.finditer(first) if found[1]), len(first))
    if end <= _SENTENCE_LENGTH:
        return first[:end], content[end:].lstrip(" ")
    start = first[: _SENTENCE_LENGTH - 3]
    return f"{(start.rpartition(' ')[0] or start).rstrip(',;: ')}...", content


def titled_content(finding: Finding) -> str:
    """The title, if there is one, as the content's first sentence."""
    if not title_of(finding):
        return finding.content
    title, rest = headline_and_rest(finding)
    return f"{title}{'' if title[-1] in '.!?' else '.'} {rest}".rstrip()


def evidence_place(evidence: Evidence) -> str:
    return shown_path(evidence.path) + (f":{evidence.start_line}" if evidence.start_line else "")


def evidence_label(evidence: Evidence) -> str:
    """What follows the place."""
    note = evidence_note(evidence)
    return (" (removed code)" if evidence.removed else "") + (note and f": {note}")


def evidence_note(evidence: Evidence) -> str:
    return one_line(printable(evidence.note), _NOTE_LENGTH)


def evidence_lines(finding: Finding) -> list[str]:
    return [f"see {evidence_place(one)}{evidence_label(one)}" for one in finding.evidence]


def evidence_rows(evidence: Evidence) -> tuple[list[str], bool]:
    """The first few lines of its code, and whether there are more."""
    rows = evidence.code.split("\n") if evidence.code else []
    return rows[:EVIDENCE_ROWS], len(rows) > EVIDENCE_ROWS
