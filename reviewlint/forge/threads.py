"""What a new report means for the threads that earlier runs opened."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reviewlint.core.report import Finding, Report
from reviewlint.findings.comparison import Judge, ReviewedFiles, is_cleared
from reviewlint.findings.pairing import match_findings
from reviewlint.findings.unmasking import with_values
from reviewlint.forge.bodies import Marker
from reviewlint.forge.protocol import Thread


class MarkedThread(NamedTuple):
    thread: Thread
    marker: Marker


class Fates(NamedTuple):
    # The fingerprints of the report's findings that have a thread.
    commented: set[str]
    resolved: list[MarkedThread]
    # Threads that were marked as resolved, with the finding that is back.
    returned: list[tuple[Thread, Finding]]
    # Findings of open threads that the report neither repeats nor clears.
    unsettled: list[Finding]


def fates_of(threads: Sequence[MarkedThread], report: Report, files: ReviewedFiles) -> Fates:
    fates = Fates(set(), [], [], [])
    if not threads:
        return fates
    # Of two threads that fit a finding, the one that is still open takes it.
    threads = sorted(threads, key=lambda old: (old.marker.resolved, old.thread.resolved))
    by_run = defaultdict(list)
    for _, marker in threads:
        by_run[marker.base, marker.head].append(marker)
    judges = {
        run: Judge(_earlier_report(markers, report), report, files)
        for run, markers in by_run.items()
    }
    later = [*report.findings, *report.dismissed]
    pairs = match_findings(
        # Each copy of a line has a thread of its own, so their number need not be compared.
        [replace(_with_values(marker, files), copies=0) for _, marker in threads],
        with_values(later, report.manifest.content, files.secrets_in),
        {old: new for judge in judges.values() for old, new in judge.renames.items()},
        next(iter(judges.values())).is_gone,
    )
    successors = {old: later[new] for new, old in pairs.items()}
    for index, (thread, marker) in enumerate(threads):
        finding = successors.get(index)
        if finding and not finding.dismissal:
            fates.commented.add(finding.fingerprint)
            if marker.resolved and finding.baseline_state != "unchanged":
                fates.returned.append((thread, finding))
        elif not marker.resolved and not thread.resolved:
            judge = judges[marker.base, marker.head]
            if is_cleared(finding) if finding else judge.fate_of(marker.finding) == "resolved":
                fates.resolved.append(threads[index])
            elif not finding:
                fates.unsettled.append(marker.finding)
    return fates


def _with_values(marker: Marker, files: ReviewedFiles) -> Finding:
    content = {marker.finding.path or "": marker.content} if marker.content else {}
    return with_values([marker.finding], content, files.secrets_in)[0]


def _earlier_report(markers: Sequence[Marker], report: Report) -> Report:
    """As much of one earlier run as its markers keep. It reviewed the same pull request."""
    content = {m.finding.path: m.content for m in markers if m.finding.path and m.content}
    return replace(
        report,
        manifest=replace(report.manifest, base=markers[0].base, content=content),
        findings=tuple(marker.finding for marker in markers),
    )
