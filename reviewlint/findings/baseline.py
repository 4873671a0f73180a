"""Gate only on findings that a baseline does not hold."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from reviewlint.core.known import KnownFinding
from reviewlint.core.levels import FailOn, reaches
from reviewlint.core.report import Finding
from reviewlint.findings.pairing import match_findings
from reviewlint.findings.unmasking import ValueReader, with_values


class Recognition(NamedTuple):
    """What it takes to know a recorded finding again in the version under review."""

    content: Mapping[str, str]
    renames: Mapping[str, str]
    is_gone: Callable[[str], bool]
    read: ValueReader

    def pairs(
        self, known: Sequence[KnownFinding], findings: Sequence[Finding]
    ) -> dict[int, KnownFinding]:
        """By the index of each finding that is known."""
        read, before = cache(self.read), []
        for one in known:
            content = {one.path: one.version} if one.path and one.version else {}
            before += with_values([one.as_finding], content, read)
        after = with_values(findings, self.content, read)
        pairs = match_findings(before, after, self.renames, self.is_gone)
        return {index: known[old] for index, old in pairs.items()}


def against_baseline(
    findings: Sequence[Finding],
    known: Sequence[KnownFinding],
    fail_on: FailOn,
    recognition: Recognition,
) -> list[Finding]:
    unchanged = {
        index
        for index, old in recognition.pairs(known, findings).items()
        if not has_risen(old.as_finding, findings[index], fail_on)
    }
    return [
        replace(finding, baseline_state="unchanged" if index in unchanged else "new")
        for index, finding in enumerate(findings)
    ]


def has_risen(old: Finding, new: Finding, fail_on: FailOn) -> bool:
    """A known finding is new again once its severity passes the gate."""
    if old.source == new.source == "secret" and old.path == new.path:
        return False  # the same value in the same place: only the rule has changed
    return reaches(new.severity, fail_on) and not reaches(old.severity, fail_on)
