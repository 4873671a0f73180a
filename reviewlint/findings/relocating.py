"""Put an earlier finding, and its evidence, at their present lines."""

from collections.abc import Mapping

from msgspec.structs import replace

from reviewlint.core.report import Evidence, Finding
from reviewlint.core.source import SourceFile, Sources, quoted
from reviewlint.findings.following import MovedCode, is_restored, spans_of
from reviewlint.findings.placing import on_lines, on_removed_code
from reviewlint.findings.suggestions import Fit, refit_suggestion
from reviewlint.findings.whereabouts import present_start


def with_present_evidence(
    finding: Finding, renames: Mapping[str, str], moved: MovedCode, visible: Sources
) -> Finding:
    followed = (_followed(one, renames, moved, visible) for one in finding.evidence)
    return replace(finding, evidence=tuple(filter(None, followed)))


def relocated(
    finding: Finding, source: SourceFile | None, moved: MovedCode, *, unedited: bool
) -> Finding | None:
    """In `source`, or else in the file that its code moved to. None if the code is gone."""
    present = _at_present_lines(finding, source, unedited=unedited) if source else None
    if present or finding.removed:
        return present
    elsewhere = moved.file_with(finding.existing_code, source.path if source else finding.path)
    return _at_present_lines(finding, elsewhere) if elsewhere else None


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
