"""Count what recurs in past reports. No model is involved."""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from reviewlint.core.report import Finding

# A model's mistakes, which say nothing about the code.
_FALSE = ("low_confidence", "refuted")
_RECURS_FROM = 2


class Suppressed(Struct, frozen=True):
    rule_id: str
    suppressed: int
    findings: int


class Tally(Struct, frozen=True):
    findings: int
    suppressed: int
    # Only what recurs, the most frequent first. Suppressed findings are left out.
    by_rule: dict[str, int]
    by_category: dict[str, int]
    by_directory: dict[str, int]
    mostly_suppressed: list[Suppressed]


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    """Reviewing a line ten times makes one finding, and the last review says what became of it."""
    latest = {finding.fingerprint: finding for finding in findings}
    return [finding for finding in latest.values() if finding.dismissal not in _FALSE]


def tally(findings: Sequence[Finding]) -> Tally:
    standing = [finding for finding in findings if not finding.is_suppressed]
    totals = Counter(finding.rule_id for finding in findings)
    suppressed = _recurring(
        (f for f in findings if f.is_suppressed), lambda finding: finding.rule_id
    )
    return Tally(
        findings=len(findings),
        suppressed=len(findings) - len(standing),
        by_rule=_recurring(standing, lambda finding: finding.rule_id),
        by_category=_recurring(standing, lambda finding: finding.category),
        by_directory=_recurring(standing, _directory),
        mostly_suppressed=[
            Suppressed(rule, number, totals[rule])
            for rule, number in suppressed.items()
            if 2 * number > totals[rule]
        ],
    )


def _directory(finding: Finding) -> str | None:
    return finding.path and (posixpath.dirname(finding.path) or ".")


def _recurring(findings: Iterable[Finding], key: Callable[[Finding], str | None]) -> dict[str, int]:
    counts = Counter(filter(None, map(key, findings)))
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return {name: number for name, number in ranked if number >= _RECURS_FROM}
