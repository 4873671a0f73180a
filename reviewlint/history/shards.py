"""Join the shards of one review."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from reviewlint.core.errors import UserError
from reviewlint.core.levels import FailOn, rank
from reviewlint.core.report import FileResult, Report, Usage
from reviewlint.findings.comparison import differences
from reviewlint.findings.duplicates import merge_duplicates, sorted_out


def merge_reports(
    reports: Sequence[Report], fail_on: FailOn | None = None, allow_incomplete: bool | None = None
) -> Report:
    """One report only renders again. A missing shard makes the result incomplete."""
    reports = sorted(reports, key=lambda report: report.manifest.shard or (0, 0))
    first = reports[0]
    missing = _missing_shards(reports)
    gates = [report.manifest.fail_on for report in reports]
    strictest = max(gates, key=lambda gate: -1 if gate == "never" else rank(gate))
    all_allow = all(report.manifest.allow_incomplete for report in reports)
    manifest = replace(
        first.manifest,
        shard=None,
        outputs=tuple(path for report in reports for path in report.manifest.outputs),
        fail_on=fail_on or strictest,
        allow_incomplete=all_allow if allow_incomplete is None else allow_incomplete,
    )
    files = {
        path: FileResult(path=path, status="failed", reason="its shard is missing")
        for path in manifest.content
        if missing
    }
    files |= {file.path: file for report in reports for file in report.files}
    standing = [finding for report in reports for finding in report.findings]
    dismissed = [finding for report in reports for finding in report.dismissed]
    if len(reports) > 1:
        standing = merge_duplicates(standing)
    findings, all_dismissed = sorted_out(standing + dismissed, manifest.fail_on)
    errors = [*(error for report in reports for error in report.errors), *missing]
    rules = {rule.id: rule for report in reports for rule in report.rules}
    complete = not errors and all(report.status == "complete" for report in reports)
    proposals = {
        path: text for report in reports for path, text in (report.proposals or {}).items()
    }
    return replace(
        first,
        status="complete" if complete else "incomplete",
        manifest=manifest,
        rules=tuple(rules[name] for name in sorted(rules)),
        files=tuple(files[path] for path in sorted(files)),
        findings=findings,
        dismissed=all_dismissed,
        usage=sum((report.usage for report in reports), Usage()),
        notes=tuple(dict.fromkeys(note for report in reports for note in report.notes)),
        errors=tuple(dict.fromkeys(errors)),
        pending=tuple(request for report in reports for request in report.pending),
        waiting=tuple(path for report in reports for path in report.waiting),
        memory={key: entry for report in reports for key, entry in report.memory.items()},
        halted=next((report.halted for report in reports if report.halted), None),
        proposals=proposals
        if proposals and complete and not any(f.gates for f in findings)
        else None,
    )


def _missing_shards(reports: Sequence[Report]) -> list[str]:
    shards = Counter(report.manifest.shard or (1, 1) for report in reports)
    totals = {total for _, total in shards}
    for report in reports[1:]:
        if differing := differences(reports[0].manifest, report.manifest):
            raise UserError(
                f"these reports are not parts of one review: they differ in "
                f"{'; '.join(differing)}. "
                "Run every shard on the same commit with the same settings."
            )
    if len(totals) > 1 or max(shards.values()) > 1:
        raise UserError("these reports overlap. Name each shard of one `--shard I/N` run once.")
    (total,) = totals
    absent = [
        f"shard {n}/{total} is missing" for n in range(1, total + 1) if (n, total) not in shards
    ]
    covered = {file.path for report in reports for file in report.files}
    if not absent and not covered.issuperset(reports[0].manifest.content):
        return ["the shards leave files out, so they were not cut with the same settings"]
    return absent
