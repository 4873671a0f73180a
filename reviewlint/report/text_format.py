"""Text for a terminal: the findings by severity, what went unreviewed, and the verdict."""

import re
from collections import Counter

from msgspec.structs import replace

from reviewlint.core.report import Report
from reviewlint.core.text import count, one_line, shown_path
from reviewlint.report import summary
from reviewlint.report.formats import Style
from reviewlint.report.frames import finding_line, full_finding, paint, terse_finding

HOW_TO_ANSWER = "Answer each request file with `reviewlint submit ID`, then run this command again."
_NAMED_SKIPS = 10
_VERDICT_COLORS = {"passed": "green", "findings": "red", "incomplete": "yellow"}
_DISMISSALS = {
    "low_confidence": "of low confidence",
    "refuted": "refuted by verification",
    "addressed": "addressed",
    "suppression": "suppressed",
    "new_suppression": "newly suppressed",
}


def render(report: Report, style: Style) -> str:
    rules = {rule.id: rule for rule in report.rules}
    lines: list[str] = []
    advised: set[object] = set()
    for finding in report.findings:
        if finding.baseline_state == "unchanged":
            continue
        if style.terse:
            lines += terse_finding(finding)
        else:
            # A rule's help, and each way to overrule a finding, are given once.
            way = finding.gates and re.sub(r"\[.*\]|dismiss \S+", "", finding.advice or "")
            if way in advised and not finding.commit:
                finding = replace(finding, advice=None)
            advised.add(way)
            lines += [*full_finding(finding, rules.pop(finding.rule_id, None), style), ""]
    lines += [paint(line, style) for line in (*_set_aside(report), *_skipped(report, style))]
    lines += [paint(line, style, "yellow") for line in (*warnings(report), *pending_lines(report))]
    verdict = paint(summary.headline(report), style, _VERDICT_COLORS[report.verdict], bold=True)
    return "\n".join([*lines, verdict + paint(f": {summary.coverage(report)}.", style), ""])


def warnings(report: Report) -> list[str]:
    """What a reader must learn even if the results go elsewhere."""
    lines = [f"note: {one_line(note)}" for note in report.notes]
    for reason, paths in summary.files_by_reason(report, "failed", set(report.waiting)).items():
        lines += [f"not reviewed: {reason}", *(f"  - {path}" for path in paths)]
    return lines + [f"incomplete: {one_line(error)}" for error in report.errors]


def pending_lines(report: Report) -> list[str]:
    if not report.pending:
        return []
    return [
        *(
            f"{request.id}  {shown_path(request.file)}  "
            f"files: {', '.join(map(shown_path, request.paths)) or 'none'}  "
            f"rules: {', '.join(request.rules) or 'none'}"
            for request in report.pending
        ),
        HOW_TO_ANSWER,
    ]


def _set_aside(report: Report) -> list[str]:
    lines = []
    for finding in report.dismissed:
        if finding.dismissal in ("new_suppression", "addressed"):
            label = "new suppression" if finding.dismissal == "new_suppression" else "addressed"
            lines += [f"{label}: {finding_line(finding)}", f"  ({one_line(finding.reason or '')})"]
    kinds = Counter(_DISMISSALS[finding.dismissal or "refuted"] for finding in report.dismissed)
    if kinds:
        lines.append(f"dismissed: {', '.join(f'{n:,} {kind}' for kind, n in kinds.items())}")
    if known := sum(finding.baseline_state == "unchanged" for finding in report.findings):
        lines.append(f"baseline: {count(known, 'known finding')}, not shown")
    first, *decisions = summary.design_lines(report.design_review) or [""]
    return lines + ([first, *(f"  {line}" for line in decisions)] if first else [])


def _skipped(report: Report, style: Style) -> list[str]:
    lines = []
    for reason, paths in summary.files_by_reason(report, "skipped").items():
        few = len(paths) <= _NAMED_SKIPS and not style.terse
        lines.append(
            f"skipped ({reason}): {', '.join(paths) if few else count(len(paths), 'file')}"
        )
    return lines
