"""The sentences about a run as a whole, which the formats for people share. Plain text."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container

from reviewlint.core.levels import reaches
from reviewlint.core.report import DesignReview, Finding, Manifest, Report
from reviewlint.core.text import count, dollars, named_files, one_line, shown_path

CONVENTIONS_CUT = "Some conventions did not fit, from"
# For formats that put every finding on a line, what a finding without lines is about.
SCOPES = {"file": "About this file as a whole: ", "general": "About the change as a whole: "}


def headline(report: Report) -> str:
    """The verdict. An outage is never worded like a finding, nor an empty change as clean."""
    blocking = sum(finding.gates for finding in report.findings)
    found = f"{count(len(report.findings), 'finding')}, {blocking:,} blocking"
    if report.pending:
        return "Waiting for answers, no verdict yet"
    if report.verdict == "incomplete":
        so_far = f" (so far {found})" if report.findings else ""
        return f"Incomplete, the review did not finish{so_far}"
    if blocking:
        return f"Failed with {found}"
    waived = count(number, "blocking finding") if (number := _waived(report)) else ""
    parts = (found if report.findings else "", waived and f"{waived} waived by this change")
    remarks = ", and ".join(filter(None, parts))
    if report.status == "incomplete":
        return f"Incomplete, but allowed to pass{f' with {remarks}' if remarks else ''}"
    if remarks:
        return f"Passed with {remarks}"
    any_reviewed = any(file.status == "reviewed" for file in report.files)
    return "Clean" if any_reviewed else "Nothing to review"


def _waived(report: Report) -> int:
    return sum(
        (finding.waived or finding.dismissal == "new_suppression")
        and not finding.pre_existing
        and reaches(finding.severity, report.manifest.fail_on)
        for finding in report.dismissed
    )


def coverage(report: Report) -> str:
    """What was reviewed, skipped and failed, by which engine, for how many tokens."""
    statuses = Counter(file.status for file in report.files)
    manifest, usage = report.manifest, report.usage
    shard = f"shard {manifest.shard[0]}/{manifest.shard[1]}, " if manifest.shard else ""
    cost = f"{usage.input_tokens + usage.output_tokens:,} tokens"
    if usage.requests or usage.cache_hits:
        cached = f", {usage.cache_hits:,} from the cache" if usage.cache_hits else ""
        cost += f" in {count(usage.requests, 'request')}{cached}"
    cost += f"; {dollars(usage.cost)}" if usage.cost is not None else ""
    reuse: Counter[str | None] = Counter(
        file.reused for file in report.files if file.status == "reviewed"
    )
    reused = " and ".join(
        f"{reuse[kind]:,} {words}"
        for kind, words in (("whole", "from memory"), ("part", "only where new"))
        if kind in reuse
    )
    failed, waiting = statuses["failed"] - len(report.waiting), len(report.waiting)
    unread = [f"{failed:,} failed"] if failed or not waiting else []
    unread += [f"{waiting:,} waiting"] if waiting else []
    reviewed = f"{count(statuses['reviewed'], 'file')} reviewed{reused and f' ({reused})'}"
    return (
        f"{shard}{reviewed}, {statuses['skipped']:,} skipped, "
        f"{', '.join(unread)}; {engine_name(manifest)}; {cost}"
    )


def last_line(report: Report) -> str:
    return f"{headline(report)}: {coverage(report)}."


def engine_name(manifest: Manifest) -> str:
    own = f"engine {describe_engine(manifest.engine, manifest.model, manifest.host)}"
    if manifest.other_engines:
        return one_line(f"{own}, and for design review {' and '.join(manifest.other_engines)}")
    return "builtin rules alone, no model ran" if manifest.engine == "builtin" else one_line(own)


def describe_engine(name: str, model: str | None, host: str | None) -> str:
    details = " at ".join(filter(None, (model, host)))
    return f"{name} ({details})" if details else name


def files_by_reason(
    report: Report, status: str, without: Container[str] = ()
) -> dict[str, list[str]]:
    by_reason = defaultdict(list)
    for file in report.files:
        if file.status == status and file.path not in without:
            by_reason[one_line(file.reason or "")].append(shown_path(file.path))
    return by_reason


def why_incomplete(report: Report) -> list[str]:
    """A sentence for each cause, with the first few files that it left unreviewed."""
    causes = [f"{one_line(error).rstrip('.')}." for error in report.errors]
    for reason, paths in files_by_reason(report, "failed").items():
        causes.append(f"Not reviewed ({named_files(paths)}): {reason.rstrip('.')}.")
    return causes


def new_findings(report: Report) -> list[Finding]:
    """The findings that no baseline holds, blocking ones first."""
    unknown = (finding for finding in report.findings if finding.baseline_state != "unchanged")
    return sorted(unknown, key=lambda finding: not finding.gates)


def newly_suppressed(report: Report) -> list[Finding]:
    return [finding for finding in report.dismissed if finding.dismissal == "new_suppression"]


def place_of(finding: Finding) -> str:
    if finding.path is None:
        return "(the change as a whole)"
    numbers = filter(None, (finding.start_line, finding.start_column))
    return ":".join([shown_path(finding.path), *map(str, numbers)])


def label_of(finding: Finding) -> str:
    return f"{finding.severity}[{one_line(finding.rule_id)}]"


def remarks_on(finding: Finding) -> str:
    """Each in brackets, after a space."""
    return "".join(
        f" ({remark})"
        for remark, holds in (
            ("pre-existing, does not block", finding.pre_existing),
            ("in the baseline", finding.baseline_state == "unchanged"),
            ("about removed code", finding.removed),
            ("medium confidence", finding.confidence == "medium"),
        )
        if holds
    )


def design_lines(review: DesignReview | None) -> list[str]:
    if review is None:
        return []
    counts = review.counts
    totals = ", ".join(
        f"{counts[outcome]} {outcome} ({counts[f'{outcome}_by_heuristic']} by heuristic, "
        f"{counts[f'{outcome}_by_classifier']} by classifier)"
        for outcome in ("triggered", "skipped")
    )
    outcomes = {True: "triggered", False: "skipped", None: "undecided"}
    return [
        f"Design review: {totals}, {count(counts['classifier_failures'], 'classifier failure')}",
        *(
            f"{(decision.commit or 'uncommitted')[:11]}: {outcomes[decision.triggered]} "
            f"by {decision.by}: {one_line(decision.reason)}"
            for decision in review.decisions
        ),
    ]


def stand_in_place(report: Report) -> Callable[[Finding], tuple[str, int]]:
    """For formats that need a line for every finding: its own, or the first changed one."""
    files = {file.path: file for file in report.files}
    first = min(files.values(), key=lambda f: (f.deleted, f.status == "skipped"), default=None)

    def place(finding: Finding) -> tuple[str, int]:
        file = files.get(finding.path) if finding.path else first
        path = finding.path or (file.path if file else ".")
        return path, finding.start_line or (file.first_changed_line if file else 1)

    return place
