"""Turn what the stages found into the report."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from reviewlint.core.levels import FailOn
from reviewlint.core.report import (
    SCHEMA_VERSION,
    DesignReview,
    FileResult,
    Finding,
    PendingRequest,
    Report,
    RuleInfo,
    Usage,
)
from reviewlint.core.secret_values import SecretValue
from reviewlint.core.secrets import mask
from reviewlint.core.source import SourceFile, Sources
from reviewlint.core.text import count, named_files, one_line
from reviewlint.findings.advice import advice_for
from reviewlint.findings.duplicates import merge_duplicates
from reviewlint.findings.placing import UNKNOWN_RULE, finalized
from reviewlint.findings.suppression import Suppressions
from reviewlint.plan.filter import PlannedFile
from reviewlint.plan.past_versions import secrets_in
from reviewlint.report.summary import describe_engine
from reviewlint.review.planning import Plan
from reviewlint.ruleset.schema import Rule
from reviewlint.syntax.languages import language_of


class Results(Struct):
    """What a run has come to so far."""

    files: list[PlannedFile]
    # Whether findings on a path are this shard's to report.
    covers: Callable[[str | None], bool] = lambda path: True
    findings: list[Finding] = []
    # Open findings of an earlier run that no verification has seen.
    carried: list[Finding] = []
    # The files that the static rules have finished.
    checked: set[str] = set()
    failures: dict[str, tuple[str, bool]] = {}
    notes: list[str] = []
    errors: list[str] = []
    usage: Usage = Usage()
    host: str | None = None
    engines_asked: set[str] = set()
    pending: list[PendingRequest] = []
    design_review: DesignReview | None = None

    def fail(self, path: str, reason: str, *, outage: bool = False) -> None:
        """A failure that --allow-incomplete would forgive never hides one that it would not."""
        if self.failures.get(path, ("", True))[1]:
            self.failures[path] = reason, outage


def assemble(plan: Plan, results: Results, error: str | None) -> Report:
    everything = [*results.findings, *results.carried]
    suppressions = suppressions_in(plan, plan.revision.source)
    standing = merge_duplicates(finding for finding in everything if not finding.dismissal)
    judged = [*map(suppressions.apply, standing), *(f for f in everything if f.dismissal)]
    findings, dismissed = sorted_out(
        _with_baseline(plan, judged, results.notes), plan.settings.fail_on
    )
    files = tuple(_file_result(file, results, error) for file in results.files)
    errors = [*results.errors, *filter(None, [error])]
    if results.pending:
        errors.append(f"waiting for the answer to {count(len(results.pending), 'request')}")
    own = describe_engine(plan.engine, plan.manifest.model, results.host)
    report = Report(
        schema_version=SCHEMA_VERSION,
        status="incomplete" if errors or any(f.status == "failed" for f in files) else "complete",
        manifest=replace(
            plan.manifest,
            host=results.host,
            other_engines=tuple(sorted(results.engines_asked - {own})),
        ),
        rules=_cited_rules(plan, (*findings, *dismissed)),
        files=files,
        findings=tuple(_with_advice(plan, finding) for finding in findings),
        dismissed=dismissed,
        usage=results.usage,
        notes=tuple(dict.fromkeys([*plan.notes, *results.notes, *suppressions.notes])),
        errors=tuple(errors),
        pending=tuple(sorted(results.pending, key=lambda request: (request.paths, request.id))),
        design_review=results.design_review,
    )
    has_passed = report.status == "complete" and report.verdict == "passed"
    if plan.policy.reviews_plans and plan.has_model and has_passed:
        sources = (plan.revision.source(file.path) for file in results.files if file.is_selected)
        return replace(report, plan={s.path: "\n".join(s.lines) for s in sources if s})
    return report


def sorted_out(
    judged: Sequence[Finding], fail_on: FailOn
) -> tuple[tuple[Finding, ...], tuple[Finding, ...]]:
    """The report's findings and its dismissed ones."""
    dismissed = merge_duplicates(finding for finding in judged if finding.dismissal)
    final = finalized([*(f for f in judged if not f.dismissal), *dismissed], fail_on)
    return tuple(f for f in final if not f.dismissal), tuple(f for f in final if f.dismissal)


def _with_advice(plan: Plan, finding: Finding) -> Finding:
    if not finding.gates or finding.advice:
        return finding
    return replace(finding, advice=advice_for(finding, plan.revision.source(finding.path or "")))


def suppressions_in(plan: Plan, sources: Sources) -> Suppressions:
    change, settings = plan.change, plan.settings

    def earlier_lines(source: SourceFile) -> list[str]:
        path, merged = source.change.old_path or source.path, change.trusted_tree
        return plan.revision.version(merged.blob(path) if merged else source.change.old).lines

    is_trusted = plan.policy.versions.untrusted is None
    return Suppressions(
        sources,
        None if change.selection.mode == "scan" else earlier_lines,
        "trusted" if is_trusted else settings.new_suppressions,
    )


def _with_baseline(plan: Plan, findings: list[Finding], notes: list[str]) -> list[Finding]:
    if plan.baseline is None:
        return findings
    from reviewlint.findings.baseline import against_baseline

    gone = []

    def read(path: str, oid: str) -> list[SecretValue] | None:
        if (values := secrets_in(plan.change.workspace, path, oid)) is None:
            gone.append(path)
        return values

    fail_on = plan.settings.fail_on
    standing = against_baseline(
        finalized((finding for finding in findings if not finding.dismissal), fail_on),
        plan.baseline,
        fail_on,
        plan.revision.renames(plan.baseline.manifest.content),
        lambda path: plan.change.tree.blob(path) is None,
        plan.manifest.content,
        read,
    )
    new_secrets = {f.path for f in standing if f.source == "secret" and f.baseline_state == "new"}
    if doubtful := sorted(path for path in set(gone) if path in new_secrets):
        notes.append(
            f"The baseline may know the secrets in {named_files(doubtful)}, but the version that "
            "it read is not in this clone. Fetch more history, or write the baseline again."
        )
    return standing + [finding for finding in findings if finding.dismissal]


def _file_result(file: PlannedFile, results: Results, error: str | None) -> FileResult:
    reason, outage = results.failures.get(file.path, (file.failure, False))
    if error and file.path not in results.checked:
        reason = reason or error
    edits = file.change.edits
    first_added = next((edit.new_start for edit in edits if edit.new_count), None)
    return FileResult(
        path=file.path,
        status="failed" if reason else "skipped" if file.skip else "reviewed",
        reason=reason or file.skip,
        outage=outage,
        old_path=file.change.old_path,
        deleted=file.change.new is None,
        first_changed_line=first_added or (max(1, edits[0].new_start - 1) if edits else 1),
    )


def _cited_rules(plan: Plan, findings: Iterable[Finding]) -> tuple[RuleInfo, ...]:
    earlier = filter(None, (plan.job.previous, plan.job.resume))
    known = {rule.id: rule for report in earlier for rule in report.rules}
    known |= {rule.id: rule for rule in plan.foreign[1]}
    cited: dict[str, RuleInfo] = {}
    for finding in findings:
        if finding.rule_id not in cited:
            rule = _find_rule(plan, finding)
            fallback = known.get(finding.rule_id) or _unknown_rule(finding)
            cited[finding.rule_id] = _rule_info(rule, finding) if rule else fallback
    return tuple(cited[name] for name in sorted(cited))


def _find_rule(plan: Plan, finding: Finding) -> Rule | None:
    if finding.rule_id.startswith(UNKNOWN_RULE) or finding.source == "sarif":
        return None
    rules = plan.policy.rules
    for path in [finding.path] if finding.path else plan.revision.files:
        file = plan.revision.files.get(path)
        candidates = [rule for layer in rules.layers(path) for rule in layer.file.rules]
        language = file.language if file else language_of(path)
        candidates += [placed.rule for placed in rules.static_rules(path, language)]
        if rule := next((rule for rule in candidates if rule.id == finding.rule_id), None):
            return rule
    return None


def _rule_info(rule: Rule, finding: Finding) -> RuleInfo:
    text = mask(rule.rule)
    return RuleInfo(
        id=rule.id,
        title=one_line(rule.title or text.partition("\n")[0], 120),
        help=rule.help or text,
        cwe=f"CWE-{str(rule.cwe).upper().removeprefix('CWE-')}" if rule.cwe else None,
        category=finding.category,
        severity=rule.severity,
    )


def _unknown_rule(finding: Finding) -> RuleInfo:
    return RuleInfo(
        id=finding.rule_id,
        title=f"Review finding: {finding.category}",
        help="A model reported this under no particular rule. Its message gives the cause.",
        category=finding.category,
    )
