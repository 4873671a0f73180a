"""The Action's files, outside the checkout: those of this run, and those kept for the next."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from reviewlint.action.event import WorkflowEvent
from reviewlint.action.inputs import Inputs
from reviewlint.action.step import Step
from reviewlint.core.files import write_atomically
from reviewlint.core.report import Report
from reviewlint.core.text import digest
from reviewlint.findings.pairing import match_findings
from reviewlint.report.store import parse_report


class ActionState:
    def __init__(self, event: WorkflowEvent, inputs: Inputs, step: Step) -> None:
        # A run can restore its base branch's caches too, so the name must rule those out.
        subject = event.pull_request.number if event.pull_request else step.variable("GITHUB_REF")
        job = (step.environment.variables.get(name) for name in ("GITHUB_WORKFLOW", "GITHUB_JOB"))
        self.name = f"reviewlint-{digest(subject, event.name, *job, inputs.scan, inputs.label)}"
        self.directory = Path(step.variable("RUNNER_TEMP"), self.name)
        self.range_file = self.directory / "range.json"
        self.overrulings_file = self.directory / "overrulings.json"
        self.kept = self.directory / "kept"
        self.replies = self.kept / "replies"
        self._previous = self.kept / "previous.json"

    def report_file(self, extension: str) -> Path:
        return self.directory / f"reviewlint.{extension}"

    def previous(self) -> Report | None:
        if not self._previous.exists():
            return None
        return parse_report(self._previous.read_bytes(), self._previous.name)

    def keep(self, report: Report, previous: Report | None) -> None:
        if previous and report.status == "incomplete":
            report = _with_open_findings(report, previous)
        write_atomically(self._previous, msgspec.json.encode(report))


def _with_open_findings(report: Report, previous: Report) -> Report:
    """A file that could not even be read has lost its findings, and they are not resolved."""
    failed = {file.path for file in report.failed_files}
    earlier = [finding for finding in previous.findings if finding.path in failed]
    carried = set(match_findings(earlier, [*report.findings, *report.dismissed]).values())
    lost = (finding for index, finding in enumerate(earlier) if index not in carried)
    rules = {rule.id: rule for rule in (*previous.rules, *report.rules)}
    return replace(report, findings=(*report.findings, *lost), rules=tuple(rules.values()))
