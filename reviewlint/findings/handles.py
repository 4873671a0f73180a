"""How a user names a finding."""

from collections.abc import Sequence

from reviewlint.core.errors import UserError
from reviewlint.core.report import Finding


def chosen_findings(findings: Sequence[Finding], fingerprints: Sequence[str]) -> list[Finding]:
    """By fingerprint, or by its first few characters."""
    chosen: dict[str, Finding] = {}
    for typed in map(str.lower, fingerprints):
        found = [finding for finding in findings if finding.fingerprint.startswith(typed)]
        # A second finding on a line has the first one's fingerprint, and a number after a dash.
        found = [f for f in found if "-" not in f.fingerprint[len(typed) :]] or found
        found = [finding for finding in found if finding.fingerprint == typed] or found
        if len(found) != 1:
            problem = "more than one finding has" if found else "no finding has"
            raise UserError(f"{problem} the fingerprint `{typed}`. Copy one from the report.")
        chosen[found[0].fingerprint] = found[0]
    return list(chosen.values())
