"""SARIF 2.1.0, within what GitHub code scanning accepts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

import attr
import sarif_om as sarif
from msgspec.structs import replace

from reviewlint.core.fixes import offered_fix
from reviewlint.core.levels import Severity, rank
from reviewlint.core.report import Evidence, FileResult, Finding, Report, RuleInfo
from reviewlint.core.text import digest, one_line, printable
from reviewlint.report import parts
from reviewlint.report.formats import Style
from reviewlint.report.json_format import as_json
from reviewlint.report.summary import SCOPES, last_line, stand_in_place

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "low": "note"}
_SECURITY_SEVERITIES = {"critical": "9.5", "high": "8.0", "medium": "5.5", "low": "2.0"}
_DESCRIPTION_LENGTH = 1024


def render(report: Report, style: Style) -> str:
    worst: dict[str, Severity] = {}
    findings = list(_under_alert_ids(report.findings))
    for finding in findings:
        worst[finding.rule_id] = min(finding.severity, worst.get(finding.rule_id, "low"), key=rank)
    known = {rule.id: rule for rule in report.rules}
    rules = [rule for rule in report.rules if rule.id in worst] + [
        _own_rule(finding, known.get(original.rule_id))
        for finding, original in zip(findings, report.findings, strict=True)
        if finding.source == "model"
    ]
    index = {rule.id: number for number, rule in enumerate(rules)}
    place = stand_in_place(report)
    version = report.manifest.tool_version
    run = sarif.Run(
        tool=sarif.Tool(
            driver=sarif.ToolComponent(
                name="reviewlint",
                version=version,
                semantic_version=version,
                rules=[_rule(rule, worst[rule.id]) for rule in rules],
            )
        ),
        automation_details=sarif.RunAutomationDetails(id=_automation_id(report, style.label)),
        column_kind="unicodeCodePoints",
        invocations=[_invocation(report)],
        results=[_result(f, index.get(f.rule_id, -1), *place(f)) for f in findings],
    )
    return as_json(_plain(sarif.SarifLog(runs=[run], version="2.1.0", schema_uri=_SCHEMA)))


def _automation_id(report: Report, label: str) -> str:
    """GitHub takes this for the category, and an upload replaces the last one of its category."""
    kind = "scan" if report.manifest.selection.mode == "scan" else ""
    return "".join(f"{part}/" for part in ("reviewlint", kind, label) if part)


def _under_alert_ids(findings: Sequence[Finding]) -> Iterator[Finding]:
    """GitHub heads an alert with its rule's title, so each of a model's findings gets a rule.

    Another id is another alert, so none may depend on wording, as a fingerprint without code does.
    """
    seen: Counter[str] = Counter()
    for finding in findings:
        if finding.source != "model":
            yield finding
            continue
        key = one_line(finding.handle) if finding.existing_code else digest(finding.path)[:8]
        name = f"{finding.rule_id}/{key}"
        seen[name] += 1
        yield replace(finding, rule_id=name if seen[name] == 1 else f"{name}.{seen[name]}")


def _own_rule(finding: Finding, cited: RuleInfo | None) -> RuleInfo:
    title = parts.headline_and_rest(finding)[0] or finding.rule_id
    if cited:
        return replace(cited, id=finding.rule_id, title=title)
    return RuleInfo(id=finding.rule_id, title=title, help=title, category=finding.category)


def _rule(rule: RuleInfo, worst: Severity) -> Any:
    tags = [rule.category, *([f"external/cwe/{rule.cwe.lower()}"] if rule.cwe else [])]
    properties: dict[str, object] = {"tags": tags}
    if rule.category == "security":  # this makes every result of the rule a security alert
        properties["security-severity"] = _SECURITY_SEVERITIES[worst]
    return sarif.ReportingDescriptor(
        id=rule.id,
        short_description=_description(rule.title),
        full_description=_description(rule.help),
        help=sarif.MultiformatMessageString(text=_literal(rule.help)),
        default_configuration=sarif.ReportingConfiguration(level=_LEVELS[rule.severity or worst]),
        properties=properties,
    )


def _result(finding: Finding, rule_index: int, path: str, line: int) -> Any:
    properties = ("severity", "priority", "category", "confidence", "placement", "gates")
    numbered = list(enumerate(finding.evidence, 1))
    text = _literal(SCOPES.get(finding.placement, "") + finding.content)
    return sarif.Result(
        rule_id=finding.rule_id,
        rule_index=rule_index,
        level=_LEVELS[finding.severity],
        # GitHub shows a related location only where the message links to it.
        message=sarif.Message(text="\n".join([text, *(_link(*one) for one in numbered)])),
        related_locations=[_related(*one) for one in numbered] or None,
        locations=[_location(path, _region(finding, line))],
        # GitHub computes primaryLocationLineHash itself, and warns if it is given another.
        partial_fingerprints={"reviewlint/v1": finding.fingerprint},
        baseline_state=finding.baseline_state,
        fixes=_fixes(finding, path),
        properties={name: getattr(finding, name) for name in (*properties, "pre_existing")},
    )


def _link(number: int, evidence: Evidence) -> str:
    place = re.sub(r"[\\\[\]]", r"\\\g<0>", _literal(parts.evidence_place(evidence)))
    return f"See [{place}]({number}){_literal(parts.evidence_label(evidence))}"


def _related(number: int, evidence: Evidence) -> Any:
    start = max(1, evidence.start_line)
    region = sarif.Region(start_line=start, end_line=max(start, evidence.end_line))
    note = parts.evidence_note(evidence) or parts.evidence_place(evidence)
    message = _message(f"Removed code: {note}" if evidence.removed else note)
    return _location(evidence.path, region, id=number, message=message)


def _region(finding: Finding, line: int) -> Any:
    if finding.placement != "line" or finding.removed or not finding.existing_code:
        return sarif.Region(start_line=line, end_line=line, start_column=1, end_column=1)
    rows = finding.existing_code.split("\n")
    start = finding.start_column or len(rows[0]) - len(rows[0].lstrip()) + 1
    end = finding.end_column or len(rows[-1]) + 1
    return sarif.Region(
        start_line=line,
        end_line=finding.end_line,
        start_column=start,
        end_column=max(start, end) if len(rows) == 1 else end,
    )


def _fixes(finding: Finding, path: str) -> list[Any] | None:
    if not (code := offered_fix(finding)):
        return None
    if finding.surroundings and finding.surroundings.crlf:
        code = code.replace("\n", "\r\n")
    # A region without columns stops short of its last line's ending, which therefore stays.
    replacement = sarif.Replacement(
        deleted_region=sarif.Region(start_line=finding.start_line, end_line=finding.end_line),
        inserted_content=sarif.ArtifactContent(text=code),
    )
    change = sarif.ArtifactChange(artifact_location=_artifact(path), replacements=[replacement])
    return [sarif.Fix(description=_message("Apply the suggested fix"), artifact_changes=[change])]


def _invocation(report: Report) -> Any:
    notifications = [
        *map(_failure, report.failed_files),
        *(sarif.Notification(level="error", message=_message(error)) for error in report.errors),
        *(sarif.Notification(level="warning", message=_message(note)) for note in report.notes),
    ]
    return sarif.Invocation(
        execution_successful=report.status == "complete",
        exit_code_description=last_line(report),
        tool_execution_notifications=notifications or None,
    )


def _failure(file: FileResult) -> Any:
    message = _message(f"{file.path} was not reviewed: {file.reason}")
    return sarif.Notification(level="error", message=message, locations=[_location(file.path)])


def _location(path: str, region: Any = None, **labels: Any) -> Any:
    physical = sarif.PhysicalLocation(artifact_location=_artifact(path), region=region)
    return sarif.Location(physical_location=physical, **labels)


def _artifact(path: str) -> Any:
    return sarif.ArtifactLocation(uri=quote(path))


def _message(text: str) -> Any:
    return sarif.Message(text=_literal(text))


def _description(text: str) -> Any:
    while len(literal := _literal(text)) > _DESCRIPTION_LENGTH:
        text = text[: len(text) * _DESCRIPTION_LENGTH // len(literal)]
    return sarif.MultiformatMessageString(text=literal)


def _literal(text: str) -> str:
    """In a SARIF message, braces mark placeholders and `[text](target)` makes a link."""
    return printable(text).replace("{", "{{").replace("}", "}}").replace("](", "] (")


def _plain(value: Any) -> Any:
    """sarif-om has no serialiser. Defaults are left out, but a level always shows."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if not attr.has(type(value)):
        return value
    fields = {}
    for field in attr.fields(type(value)):
        item = getattr(value, field.name)
        if item is None or isinstance(field.default, attr.Factory):  # type: ignore[arg-type]
            continue
        if item != field.default or field.name == "level":
            fields[field.metadata["schema_property_name"]] = _plain(item)
    return fields
