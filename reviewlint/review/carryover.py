"""What a run takes over from an earlier report that the user named: --previous and --resume."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from reviewlint.core.errors import UserError
from reviewlint.core.report import Finding, Manifest, Report
from reviewlint.findings.comparison import differences
from reviewlint.findings.following import MovedCode
from reviewlint.findings.relocating import relocated, with_present_evidence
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
        finding = with_present_evidence(finding, renames, moved, revision.visible)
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
        if present := relocated(finding, source, moved, unedited=unedited):
            yield present
        elif source and materials.policy.reviews_proposals:
            # A plan's sentence may be reworded without its problem being addressed.
            nowhere = {"start_line": 0, "end_line": 0, "suggestion_code": None, "in_diff": False}
            yield replace(finding, path=path, placement="file", **nowhere)
