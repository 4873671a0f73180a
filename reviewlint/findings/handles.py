"""How a user names a finding: by the start of its fingerprint, or as PATH:LINE."""

import re
from collections.abc import Callable, Sequence

from reviewlint.core.errors import UserError
from reviewlint.core.report import Finding

_FINGERPRINT = re.compile(r"[0-9a-f]+(?:-\d+)?", re.IGNORECASE)
_PLACE = re.compile(r"(.+?):(\d+)(?::\d+)?:?", re.DOTALL)


def is_handle(word: str) -> bool:
    return bool(_FINGERPRINT.fullmatch(word) or _PLACE.fullmatch(word))


def chosen_findings(
    findings: Sequence[Finding], handles: Sequence[str], path_of: Callable[[str], str | None]
) -> list[Finding]:
    """`path_of` turns a path that was typed in the working directory into the repository's."""
    chosen: dict[str, Finding] = {}
    for typed in handles:
        if place := _PLACE.fullmatch(typed):
            paths, line = (place[1], path_of(place[1])), int(place[2])
            found = [
                f
                for f in findings
                if f.path and f.path in paths and f.start_line <= line <= f.end_line
            ]
            found = [one for one in found if not one.dismissal] or found
        else:
            found = _by_fingerprint(findings, typed.lower())
        if not found:
            raise UserError(f"no finding is known as `{typed}`. Copy a handle from the report.")
        if found[1:]:
            names = ", ".join(f"{one.handle} ({one.rule_id})" for one in found[:5])
            raise UserError(f"more than one finding is known as `{typed}`. Name one of: {names}.")
        chosen[found[0].fingerprint] = found[0]
    return list(chosen.values())


def _by_fingerprint(findings: Sequence[Finding], typed: str) -> list[Finding]:
    """A second finding on a line has the first one's fingerprint, and a number after a dash."""
    start, _, ordinal = typed.partition("-")
    found = [one for one in findings if start and one.fingerprint.startswith(start)]
    exact = [one for one in found if one.fingerprint.partition("-")[2] == ordinal]
    return exact if ordinal else exact or found
