"""What a run takes over from an earlier report that the user named: --previous and --resume."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from reviewlint.core.errors import UserError
from reviewlint.core.report import Evidence, Finding, Manifest, Report
from reviewlint.core.source import SourceFile, Sources, quoted
from reviewlint.findings.comparison import differences
from reviewlint.findings.following import MovedCode, is_restored, spans_of
from reviewlint.findings.placing import on_lines, on_removed_code
from reviewlint.findings.suggestions import Fit, refit_suggestion
from reviewlint.findings.whereabouts import present_start
from reviewlint.review.materials import Materials


def check_resumable(report: Report, now: Manifest) -> None:
    shard = ["shard"] if report.manifest.shard != now.shard else []
    if changed := differences(report.manifest, now) + shard:
        raise UserError(
            f"cannot resume, because these differ from that report: {'; '.join(changed)}. "
            "Restore them, or review afresh without --resume."
        )


def settled_findings(report: Report) -> list[Finding]:
    """Of a resumed report: what needs no second look. Suppression and baseline are redone."""
    failed = {file.path for file in report.failed_files}
    return [
        replace(f, dismissal=None, reason=None) if f.is_suppressed else f
        for f in (replace(f, baseline_state=None) for f in (*report.findings, *report.dismissed))
        if f.path not in failed and f.source != "sarif" and not f.commit
    ]


def open_findings(
    previous: Report | None, resumed: Report | None, materials: Materials
) -> list[Finding]:
    """A model's earlier findings whose code is still there, at their present lines."""
    carried: list[Finding] = []
    if previous:
        # A suppression may have been taken back since.
        suppressed = [f for f in previous.dismissed if f.is_suppressed]
        carried += _relocated((*previous.findings, *suppressed), previous, materials)
    if resumed:
        failed = {file.path for file in resumed.failed_files}
        carried += _relocated((f for f in resumed.findings if f.path in failed), resumed, materials)
    return carried


def _relocated(
    findings: Iterable[Finding], report: Report, materials: Materials
) -> Iterator[Finding]:
    revision, reviewed = materials.revision, report.manifest.content
    renames = revision.renames(reviewed)
    edited = (f for f in revision.files.values() if f.change.content_hash != reviewed.get(f.path))
    moved = MovedCode((file.path for file in edited if file.is_selected), revision.source)
    for earlier in findings:
        if earlier.source != "model" or earlier.pre_existing:
            continue
        finding = replace(earlier, dismissal=None, reason=None, baseline_state=None, advice=None)
        followed = (_followed(one, renames, moved, revision.visible) for one in earlier.evidence)
        finding = replace(finding, evidence=tuple(filter(None, followed)))
        if finding.path is None:
            # About the change as a whole, so it goes only when all of that is reverted.
            if revision.files or materials.change.base != report.manifest.base:
                yield finding
            continue
        path = renames.get(finding.path, finding.path)
        if materials.policy.rules.excluded_by(path) or not revision.change.selection.covers(path):
            continue
        source = revision.source(path)
        # A file that has left the change was reverted, unless it is just as it was reviewed.
        if source and path not in revision.files:
            content = source.change.content_hash
            source = source if reviewed.get(finding.path, content) == content else None
        unedited = bool(source and source.change.content_hash == reviewed.get(finding.path))
        present = _at_present_lines(finding, source, unedited=unedited) if source else None
        if not present and not finding.removed:
            elsewhere = moved.file_with(finding.existing_code, other_than=path)
            present = _at_present_lines(finding, elsewhere) if elsewhere else None
        if present:
            yield present
        elif source and materials.policy.reviews_proposals:
            # A plan's sentence may be reworded without its problem being addressed.
            nowhere = {"start_line": 0, "end_line": 0, "suggestion_code": None, "in_diff": False}
            yield replace(finding, path=path, placement="file", **nowhere)


def _followed(
    evidence: Evidence, renames: Mapping[str, str], moved: MovedCode, visible: Sources
) -> Evidence | None:
    """At its present lines, unless its code is gone or may no longer be shown."""
    path = renames.get(evidence.path, evidence.path)
    source = visible(path)
    if evidence.removed:
        return _still_removed(evidence, source) if source else None
    if not (source and spans_of(evidence.code, source)):
        elsewhere = moved.file_with(evidence.code, other_than=path)
        source = visible(elsewhere.path) if elsewhere else None
    if not source:
        return None
    span = min(spans_of(evidence.code, source), key=lambda s: abs(s.start - evidence.start_line))
    code = source.quote(span[0], span[-1])
    return replace(evidence, path=source.path, start_line=span[0], end_line=span[-1], code=code)


def _still_removed(evidence: Evidence, source: SourceFile) -> Evidence | None:
    rows = evidence.code.split("\n")
    lines = [
        min(edit.new_start, len(source.lines))
        for edit in source.change.edits
        if edit.old_count
        # The quote may reach beyond the edit on either side.
        for start in range(max(0, edit.old_start - len(rows)), edit.removed.stop - 1)
        if quoted(source.old_lines[start : start + len(rows)]) == evidence.code
    ]
    if not lines:
        return None
    line = min(lines, key=lambda number: abs(number - evidence.start_line))
    return replace(evidence, path=source.path, start_line=line, end_line=line)


def _at_present_lines(
    finding: Finding, source: SourceFile, *, unedited: bool = False
) -> Finding | None:
    code = finding.existing_code
    if finding.removed and code:
        places = source.copies_of(finding.next_to) if finding.next_to else []
        near = min(places, key=lambda n: abs(n - finding.start_line), default=finding.start_line)
        return (
            None if is_restored(finding, source) else on_removed_code(finding, source, code, near)
        )
    if finding.placement == "file" or not code:
        return replace(finding, path=source.path) if source.change.new else None
    spans = spans_of(code, source)
    changed = [span for span in spans if source.hunk_at(span[0], span[-1])]
    # If one copy is gone, the others may be older than the change.
    candidates = changed or (spans if len(spans) >= finding.copies else [])
    if not candidates:
        return None
    start = finding.start_line if unedited else present_start(finding, source, {})
    span = min(candidates, key=lambda span: abs(span.start - (start or finding.start_line)))
    # The finding follows its code anywhere, but a suggestion was written for one place.
    is_in_place = span.start == start and source.quote(span[0], span[-1]) == code
    fit = refit_suggestion(finding, source, start) if is_in_place else Fit()
    kept = replace(finding, suggestion_code=fit.code, suggestion_withheld=fit.withheld)
    return on_lines(kept, source, span[0], span[-1])
