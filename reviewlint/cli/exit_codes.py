"""What each exit code means. A command returns one of these."""

from reviewlint.core.report import Report

PASSED = 0
FINDINGS = 1
CANNOT_RUN = 2
INCOMPLETE = 3
INTERRUPTED = 130


def exit_code_of(report: Report) -> int:
    return {"passed": PASSED, "findings": FINDINGS, "incomplete": INCOMPLETE}[report.verdict]
