"""Gate only on findings that a baseline report does not hold."""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from reviewlint.core.levels import FailOn, reaches
from reviewlint.core.report import Finding, Report
from reviewlint.findings.pairing import match_findings
from reviewlint.findings.unmasking import ValueReader, with_values


def against_baseline(
    findings: Sequence[Finding],
    baseline: Report,
    fail_on: FailOn,
    renames: Mapping[str, str],
    is_gone: Callable[[str], bool],
    content: Mapping[str, str],
    read: ValueReader,
) -> list[Finding]:
    pairs = match_findings(
        with_values(baseline.findings, baseline.manifest.content, read),
        with_values(findings, content, read),
        renames,
        is_gone,
    )
    known = {
        index
        for index, old in pairs.items()
        if not has_risen(baseline.findings[old], findings[index], fail_on)
    }
    return [
        replace(finding, baseline_state="unchanged" if index in known else "new")
        for index, finding in enumerate(findings)
    ]


def has_risen(old: Finding, new: Finding, fail_on: FailOn) -> bool:
    """A known finding is new again once its severity passes the gate."""
    if old.source == new.source == "secret" and old.path == new.path:
        return False  # the same value in the same place: only the rule has changed
    return reaches(new.severity, fail_on) and not reaches(old.severity, fail_on)
