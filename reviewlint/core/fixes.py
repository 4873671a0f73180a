"""Whether a suggestion may be written into source. Every output that offers one asks here."""

import re

from reviewlint.core.report import Finding
from reviewlint.core.secrets import MASK
from reviewlint.core.source import QUOTED_LINE_LENGTH
from reviewlint.core.text import printable

UNDECODED = "\ufffd"
_GUTTER = re.compile(r"(\d{1,9})(?:[+ ]|$)|\+(?!\+)|@@$")


def offered_fix(finding: Finding) -> str | None:
    """The suggestion, for an output that does not have the file at hand."""
    code = finding.suggestion_code
    # Without `surroundings`, nobody has checked that its other lines are not the neighbours.
    if not code or objection_to(finding) or (not finding.surroundings and "\n" in code):
        return None
    return code


def objection_to(finding: Finding) -> str | None:
    """A stored report may come from a version that let more through."""
    if not (code := finding.suggestion_code):
        return finding.suggestion_withheld
    existing = finding.existing_code
    if finding.removed or finding.placement != "line" or not existing:
        return "its code is not in the file"
    if not finding.surroundings and has_gutters(_flush(code), _flush(existing), finding.start_line):
        return "it holds line numbers or diff marks"
    return display_loss(f"{existing}\n{code}")


def display_loss(code: str) -> str | None:
    """How code differs from the way it is shown, which is all that a model knows of it."""
    if MASK in code:
        return "it holds a masked secret"
    if UNDECODED in code:
        return "it holds bytes that are not UTF-8"
    if printable(code) != code:
        return "it holds control characters"
    if any(len(line) >= QUOTED_LINE_LENGTH for line in code.split("\n")):
        return "it holds a line that is too long to be shown whole"
    return None


def has_gutters(code: str, existing: str, start: int) -> bool:
    """Whether rows begin as a prompt's do, although the lines that they replace do not."""
    rows, own = code.split("\n"), existing.split("\n")
    reach = len(rows) + len(own)
    removed = {f"-{line}" for line in own} | {f"-{line.lstrip()}" for line in own}

    def is_marked(row: str) -> bool:
        found = _GUTTER.match(row)
        return bool(found and (not found[1] or abs(int(found[1]) - start) <= reach))

    is_diff = len(rows) > 1 and not (removed - {"-"}).isdisjoint(rows)
    return (is_diff or any(map(is_marked, rows))) and not any(map(is_marked, own))


def _flush(code: str) -> str:
    return re.sub(r"(?m)^[ \t]+", "", code)
