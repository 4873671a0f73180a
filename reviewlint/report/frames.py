"""One finding for a terminal: in full, like a compiler's diagnostic, or on a line."""

import click

from reviewlint.core.fixes import offered_fix
from reviewlint.core.report import Evidence, Finding, RuleInfo
from reviewlint.core.secrets import MASK
from reviewlint.core.text import inert, one_line
from reviewlint.report import parts
from reviewlint.report.formats import Style
from reviewlint.report.summary import label_of, place_of, remarks_on
from reviewlint.report.wrapping import wrapped

_COLORS = {"critical": "magenta", "high": "red", "medium": "yellow", "low": "cyan"}


def paint(text: str, style: Style, color: str | None = None, *, bold: bool = False) -> str:
    """All text reaches the terminal through here, so none of it can be a control or a command."""
    return click.style(inert(text), fg=color, bold=bold) if style.color else inert(text)


def finding_line(finding: Finding) -> str:
    """For a list. A title stands for the content."""
    return _line(finding, parts.title_of(finding) or finding.content)


def _line(finding: Finding, text: str) -> str:
    label = label_of(finding) + remarks_on(finding)
    return inert(f"{place_of(finding)}: {label} {one_line(text)}")


def terse_finding(finding: Finding) -> list[str]:
    fix = code.split("\n") if (code := offered_fix(finding)) else []
    return [
        f"{_line(finding, parts.titled_content(finding))} [{one_line(finding.handle)}]",
        *(inert(f"  {line}") for line in parts.evidence_lines(finding)),
        *(inert(f"  + {row}") for row in fix),
    ]


def full_finding(finding: Finding, rule: RuleInfo | None, style: Style) -> list[str]:
    color = _COLORS[finding.severity]
    headline, rest = parts.headline_and_rest(finding)
    fix = code.split("\n") if (code := offered_fix(finding)) else []
    ends = (one.start_line + len(parts.evidence_rows(one)[0]) - 1 for one in finding.evidence)
    margin = " " * len(str(max([finding.end_line + len(fix), *ends])))
    label, indent = label_of(finding), f"{margin}    "
    first, *more = wrapped(headline, style.width - len(label) - 2, style.width - len(indent)) or [
        ""
    ]
    lines = [
        paint(label, style, color, bold=True) + paint(f": {first}", style, bold=True),
        *(paint(indent + line, style, bold=True) for line in more),
        paint(f"{margin}--> ", style, "blue")
        + paint(f"{place_of(finding)}{remarks_on(finding)} [{one_line(finding.handle)}]", style),
        *_source(finding, margin, style, color),
    ]

    def note(name: str, text: str) -> None:
        lines.append(paint(f"{margin} = {name}: ", style, "blue") + paint(text, style))

    def prose(name: str, text: str, unbroken: str = "") -> None:
        hanging = " " * len(f"{margin} = {name}: ")
        room = style.width - len(hanging)
        first, *more = wrapped(text, room - len(unbroken), room) or [""]
        note(name, unbroken + first)
        lines.extend(paint(hanging + line, style) for line in more)

    if rest.strip():
        prose("note", rest)
    for evidence in finding.evidence:
        label = parts.evidence_label(evidence)
        prose("see", label.lstrip(), parts.evidence_place(evidence) + " " * evidence.removed)
        lines += _evidence_code(evidence, margin, style)
    if rule and finding.source != "model" and rule.help != finding.content:
        prose("help", one_line(rule.help))
    if fix:
        note("fix", f"reviewlint fix {one_line(finding.handle)}")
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
    lines = [bar, *_code(rows, finding, margin, style)]
    if len(rows) == 1 and not finding.removed:
        row = rows[0]
        start = min(len(row), (finding.start_column or len(row) - len(row.lstrip()) + 1) - 1)
        end = finding.end_column - 1 if finding.end_column and MASK not in row else len(row)
        before, through = (len(inert(row[:at].expandtabs(4))) for at in (start, end))
        lines.append(f"{bar} {' ' * before}{paint('^' * max(1, through - before), style, color)}")
    return lines


def _evidence_code(evidence: Evidence, margin: str, style: Style) -> list[str]:
    rows, has_more = parts.evidence_rows(evidence)
    ellipsis = [paint(f"{margin} | ...", style, "blue")] if has_more else []
    return _code(rows, evidence, margin, style) + ellipsis


def _code(rows: list[str], place: Finding | Evidence, margin: str, style: Style) -> list[str]:
    if place.removed:
        return [paint(f"{margin} - {row.expandtabs(4)}", style, "red") for row in rows]
    return [
        paint(f"{number:>{len(margin)}} | ", style, "blue") + paint(row.expandtabs(4), style)
        for number, row in enumerate(rows, place.start_line)
    ]
