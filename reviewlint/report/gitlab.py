"""GitLab's Code Quality report."""

from reviewlint.core.report import Finding, Report
from reviewlint.core.text import digest, one_line
from reviewlint.report import parts, summary
from reviewlint.report.formats import Style
from reviewlint.report.json_format import as_json

_SEVERITIES = {"critical": "blocker", "high": "critical", "medium": "major", "low": "minor"}
_INCOMPLETE = "reviewlint/incomplete"


def render(report: Report, style: Style) -> str:
    place = summary.stand_in_place(report)
    items = [
        _item(
            finding.rule_id,
            _description(finding),
            "info" if finding.pre_existing else _SEVERITIES[finding.severity],
            finding.fingerprint,
            *place(finding),
        )
        for finding in summary.new_findings(report)
    ]
    # The format has no status, and an empty list would read as a clean review.
    if causes := summary.why_incomplete(report):
        path = next((file.path for file in (*report.failed_files, *report.files)), ".")
        text = f"The review is incomplete. {' '.join(causes)}"
        items.insert(0, _item(_INCOMPLETE, text, "blocker", digest(_INCOMPLETE, causes), path, 1))
    return as_json(items)


def _description(finding: Finding) -> str:
    evidence = "".join(f" ({line})" for line in parts.evidence_lines(finding))
    return summary.SCOPES.get(finding.placement, "") + parts.titled_content(finding) + evidence


def _item(
    rule: str, text: str, severity: str, fingerprint: str, path: str, line: int
) -> dict[str, object]:
    return {
        "description": one_line(text),
        "check_name": rule,
        "fingerprint": fingerprint,
        "severity": severity,
        "location": {"path": path, "lines": {"begin": line}},
    }
