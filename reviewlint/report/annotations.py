"""GitHub workflow commands, which a runner turns into annotations."""

from reviewlint.core.report import Finding, Report
from reviewlint.core.text import inert, one_line, shown_path
from reviewlint.report import parts, summary
from reviewlint.report.formats import Style

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\n": "%0A"})
_PROPERTY_ESCAPES = str.maketrans({"%": "%25", "\n": "%0A", ":": "%3A", ",": "%2C"})


def render(report: Report, style: Style) -> str:
    """GitHub keeps the first ten of each level, so what matters most comes first."""
    lines = []
    if causes := summary.why_incomplete(report):
        level = "error" if report.verdict == "incomplete" else "warning"
        lines.append(command(level, "\n".join(causes), title="reviewlint: incomplete review"))
    if report.notes:
        lines.append(command("warning", "\n".join(map(one_line, report.notes)), title="reviewlint"))
    for finding in summary.newly_suppressed(report):
        message = f"{_message(finding)}\n({one_line(finding.reason or '')})"
        lines.append(_annotation("notice", finding, message, "new suppression of "))
    lines += [_annotation(_level(f), f, _message(f)) for f in summary.new_findings(report)]
    return "".join(lines)


def command(level: str, message: str, **properties: object) -> str:
    """One whole line, whatever the text holds."""
    given = ",".join(
        f"{name}={inert(str(value)).translate(_PROPERTY_ESCAPES)}"
        for name, value in properties.items()
        if value
    )
    return f"::{level} {given}::{inert(message).translate(_MESSAGE_ESCAPES)}\n"


def _message(finding: Finding) -> str:
    text = parts.headline_and_rest(finding) if parts.title_of(finding) else (finding.content,)
    return "\n".join(filter(None, (*text, *parts.evidence_lines(finding))))


def _level(finding: Finding) -> str:
    if finding.gates:
        return "error"
    return "notice" if finding.pre_existing or finding.severity == "low" else "warning"


def _annotation(level: str, finding: Finding, message: str, prefix: str = "") -> str:
    # GitHub takes columns only within a single line.
    has_columns = finding.start_line == finding.end_line and finding.start_column
    return command(
        level,
        # The log shows the message alone, so it names the place too.
        f"{summary.place_of(finding)}: {message}",
        file=shown_path(finding.path or ""),
        line=finding.start_line,
        endLine=finding.end_line,
        col=has_columns and finding.start_column,
        endColumn=has_columns and finding.end_column,
        title=f"reviewlint: {prefix}{summary.label_of(finding)}{summary.remarks_on(finding)}",
    )
