"""One finding for a terminal: in full, like a compiler's diagnostic, or on a line."""

import click

from reviewlint.core.fixes import offered_fix
from reviewlint.core.report import Finding, RuleInfo
from reviewlint.core.secrets import MASK
from reviewlint.core.text import inert, one_line
from reviewlint.report.formats import Style
from reviewlint.report.summary import label_of, place_of, remarks_on

_COLORS = {"critical": "magenta", "high": "red", "medium": "yellow", "low": "cyan"}
# Enough of a fingerprint to name a finding to `fix` and `ask`.
_SHORT_FINGERPRINT = 8


def paint(text: str, style: Style, color: str | None = None, *, bold: bool = False) -> str:
    """All text reaches the terminal through here, so none of it can be a control or a command."""
    return click.style(inert(text), fg=color, bold=bold) if style.color else inert(text)


def finding_line(finding: Finding) -> str:
    label = label_of(finding) + remarks_on(finding)
    return inert(f"{place_of(finding)}: {label} {one_line(finding.content)}")


def terse_finding(finding: Finding) -> list[str]:
    fix = code.split("\n") if (code := offered_fix(finding)) else []
    return [
        f"{finding_line(finding)} [{_short_id(finding)}]",
        *(inert(f"  + {row}") for row in fix),
    ]


def full_finding(finding: Finding, rule: RuleInfo | None, style: Style) -> list[str]:
    color = _COLORS[finding.severity]
    first, *more = finding.content.split("\n")
    fix = code.split("\n") if (code := offered_fix(finding)) else []
    margin = " " * len(str(finding.end_line + len(fix)))
    label = paint(label_of(finding), style, color, bold=True)
    lines = [
        label + paint(f": {first}", style, bold=True),
        paint(f"{margin}--> ", style, "blue")
        + paint(place_of(finding) + remarks_on(finding), style),
        *_source(finding, margin, style, color),
    ]

    def note(name: str, text: str) -> None:
        lines.append(paint(f"{margin} = {name}: ", style, "blue") + paint(text, style))

    for text in filter(str.strip, more):
        note("note", text)
    if rule and finding.source != "model" and rule.help != finding.content:
        note("help", one_line(rule.help))
    if fix:
        note("fix", f"reviewlint fix last {_short_id(finding)}")
        for number, row in enumerate(fix, finding.start_line):
            lines.append(paint(f"{number:>{len(margin)}} + {row.expandtabs(4)}", style, "green"))
    if finding.gates and finding.advice:
        action, _, text = one_line(finding.advice).partition(": ")
        note(f"if it is wrong, {action}", text)
    return lines


def _source(finding: Finding, margin: str, style: Style, color: str) -> list[str]:
    if not finding.existing_code:
        return []
    rows = finding.existing_code.split("\n")
    bar = paint(f"{margin} |", style, "blue")
    if finding.removed:
        return [bar, *(paint(f"{margin} - {row.expandtabs(4)}", style, "red") for row in rows)]
    lines = [bar]
    for number, row in enumerate(rows, finding.start_line):
        gutter = paint(f"{number:>{len(margin)}} | ", style, "blue")
        lines.append(gutter + paint(row.expandtabs(4), style))
    if len(rows) == 1:
        row = rows[0]
        start = min(len(row), (finding.start_column or len(row) - len(row.lstrip()) + 1) - 1)
        end = finding.end_column - 1 if finding.end_column and MASK not in row else len(row)
        before, through = (len(inert(row[:at].expandtabs(4))) for at in (start, end))
        lines.append(f"{bar} {' ' * before}{paint('^' * max(1, through - before), style, color)}")
    return lines


def _short_id(finding: Finding) -> str:
    base, dash, ordinal = finding.fingerprint.partition("-")
    return one_line(f"{base}-{ordinal}" if dash else base[:_SHORT_FINGERPRINT])
