"""Markdown, for a job summary or a pull request's comment."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from reviewlint.core.fixes import offered_fix
from reviewlint.core.report import Evidence, Finding, Report
from reviewlint.core.text import count, inert, one_line
from reviewlint.report import parts, summary
from reviewlint.report.formats import Style
from reviewlint.report.markup import code, fenced, prose

_BRIEF_LENGTH = 160
# For a section's heading, and the sentence that says what was left out of it.
_FRAME_BYTES = 200


class _Section(NamedTuple):
    title: str
    items: Sequence[str]
    folded: bool = False


def render(report: Report, style: Style) -> str:
    return document(report)


def document(report: Report, limit: int | None = None, commented: Container[str] = ()) -> str:
    """At most `limit` bytes. Findings whose fingerprints are `commented` get just a line each."""
    opening = f"## reviewlint: {summary.headline(report)}\n\n{prose(_overview(report))}\n"
    sections = [section for section in _sections(report, commented) if section.items]
    room = None if limit is None else limit - _size(opening) - _FRAME_BYTES * len(sections)
    shown = [section.items for section in sections] if room is None else _fitted(sections, room)
    return "\n".join([opening, *map(_written, sections, shown)])


def heading(finding: Finding) -> str:
    remarks = " (blocking)" if finding.gates else summary.remarks_on(finding)
    return f"**{finding.severity}** {code(finding.rule_id)}{remarks}"


def statement(finding: Finding) -> str:
    """The title in bold, if there is one, and the content."""
    if not parts.title_of(finding):
        return prose(finding.content)
    title, rest = map(prose, parts.headline_and_rest(finding))
    return f"**{title}**{rest and '<br>'}{rest}"


def evidence_blocks(finding: Finding) -> list[str]:
    return [block for evidence in finding.evidence for block in _evidence(evidence) if block]


def _evidence(evidence: Evidence) -> tuple[str, str]:
    rows, has_more = parts.evidence_rows(evidence)
    signed = [("-" if evidence.removed else " ") + row for row in rows] + [" ..."] * has_more
    label = " " * evidence.removed + prose(parts.evidence_label(evidence))
    quote = fenced("\n".join(signed), "diff") if rows else ""
    return f"See {code(parts.evidence_place(evidence))}{label}", quote


def excerpt(finding: Finding) -> str:
    """The finding's code, as a diff to its suggestion if it has one. Empty if it has no code."""
    if not finding.existing_code:
        return ""
    fix = offered_fix(finding)
    sign = "-" if finding.removed or fix else " "
    rows = [sign + row for row in finding.existing_code.split("\n")]
    if fix:
        rows += [f"+{row}" for row in fix.split("\n")]
    return fenced("\n".join(rows), "diff")


def _overview(report: Report) -> str:
    commit = f"Commit {report.manifest.head[:12]}: " if report.manifest.head else ""
    known = len(report.findings) - len(summary.new_findings(report))
    baseline = f" Not shown: {count(known, 'finding')} in the baseline." if known else ""
    dismissed = f" Dismissed: {len(report.dismissed):,}." if report.dismissed else ""
    return f"{commit}{summary.coverage(report)}.{baseline}{dismissed}"


def _sections(report: Report, commented: Container[str]) -> list[_Section]:
    new_findings = summary.new_findings(report)
    sections = [
        _Section("Not reviewed", [*map(_bullet, report.errors), *_files(report, "failed")]),
        _Section("Notes", [*map(_bullet, report.notes)]),
        _Section("Findings", [_in_full(f) for f in new_findings if f.fingerprint not in commented]),
        _Section(
            "In review comments", [_brief(f) for f in new_findings if f.fingerprint in commented]
        ),
        _Section("New suppressions", [*map(_in_full, summary.newly_suppressed(report))]),
        _Section("Design review", [*map(_bullet, summary.design_lines(report.design_review))]),
        _Section("Skipped", _files(report, "skipped"), folded=True),
    ]
    return [section._replace(items=[*map(inert, section.items)]) for section in sections]


def _bullet(text: str) -> str:
    return f"- {prose(text)}\n"


def _files(report: Report, status: str) -> list[str]:
    return [
        f"- {code(path)}: {shown}\n"
        for reason, paths in summary.files_by_reason(report, status).items()
        for shown in [prose(reason)]
        for path in paths
    ]


def _label(finding: Finding) -> str:
    return f"{heading(finding)} at {code(summary.place_of(finding))} ({code(finding.handle)})"


def _brief(finding: Finding) -> str:
    text = parts.title_of(finding) or one_line(finding.content, _BRIEF_LENGTH)
    return f"- {_label(finding)}: {prose(text)}\n"


def _in_full(finding: Finding) -> str:
    reason = f"<br>({prose(finding.reason)})" if finding.reason else ""
    if finding.commit and finding.gates:  # there is no line to put a suppression on
        action, _, way_out = (finding.advice or "").partition(": ")
        reason = f"<br>If it is wrong, {prose(action)}: {code(way_out)}"
    opening = f"{_label(finding)}<br>{statement(finding)}{reason}"
    blocks = (opening, excerpt(finding), *evidence_blocks(finding))
    return "".join(f"{block}\n\n" for block in blocks if block)


def _fitted(sections: Sequence[_Section], room: int) -> list[Sequence[str]]:
    """Each section gets an even share of what the smaller ones leave, so none is crowded out."""
    shown: dict[int, list[str]] = {}
    for index in sorted(range(len(sections)), key=lambda n: sum(map(len, sections[n].items))):
        share = room // (len(sections) - len(shown))
        shown[index] = []
        for item in sections[index].items:
            if (size := _size(item)) <= share:
                shown[index].append(item)
                share -= size
                room -= size
    return [shown[index] for index in range(len(sections))]


def _written(section: _Section, shown: Sequence[str]) -> str:
    body = "".join(shown).rstrip("\n")
    if left_out := len(section.items) - len(shown):
        body += f"\n\n{left_out:,} more did not fit here. The JSON report has them all."
    if section.folded:
        title = f"{section.title} ({len(section.items):,})"
        return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>\n"
    return f"### {section.title}\n\n{body}\n"


def _size(text: str) -> int:
    return len(text.encode())
