"""Turn what the stages found into the report."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from reviewlint.changeset.filter import ChangedFile
from reviewlint.changeset.past_versions import secrets_in
from reviewlint.changeset.revision import Revision
from reviewlint.core.report import (
    SCHEMA_VERSION,
    DesignReview,
    FileResult,
    Finding,
    Report,
    Reuse,
    RuleInfo,
)
from reviewlint.core.secret_values import SecretValue
from reviewlint.core.secrets import mask
from reviewlint.core.text import count, named_files, one_line
from reviewlint.engines.base import Failure
from reviewlint.findings.advice import advice_for
from reviewlint.findings.baseline import Recognition, against_baseline
from reviewlint.findings.duplicates import merge_duplicates, sorted_out
from reviewlint.findings.placing import UNKNOWN_RULE, finalized
from reviewlint.findings.unmasking import ValueReader
from reviewlint.llm.ledger import Ledger
from reviewlint.policy.trust import suppressions_in
from reviewlint.report.summary import describe_engine
from reviewlint.review.materials import Materials
from reviewlint.review.planning import Plan
from reviewlint.ruleset.records import Rule
from reviewlint.syntax.languages import language_of

Halted = Literal["interrupted", "running"] | None
_HALTS = {"interrupted": "the run was interrupted", "running": "the review has not finished"}


class Results(Struct):
    """What a run has come to so far."""

    findings: list[Finding] = []
    # The files that the static rules have finished.
    checked: set[str] = set()
    # Each with its reason, and its kind if an engine failed.
    failures: dict[str, tuple[str, Failure | None]] = {}
    notes: list[str] = []
    errors: list[str] = []
    design_review: DesignReview | None = None
    reuse: dict[str, Reuse] = {}
    memory: dict[str, str] = {}

    def fail(self, path: str, reason: str, kind: Failure | None = None) -> None:
        """A failure that --allow-incomplete would forgive never hides one that it would not."""
        _, earlier = self.failures.get(path, ("", Failure.OUTAGE))
        if earlier and earlier.is_outage:
            self.failures[path] = reason, kind


def assemble(
    plan: Plan,
    materials: Materials,
    results: Results,
    ledger: Ledger,
    host: str | None,
    halted: Halted,
) -> Report:
    revision, notes = materials.revision, [*materials.notes, *results.notes]
    findings, dismissed = judged(plan, materials, results.findings, notes)
    halt = _HALTS[halted] if halted else None
    files = tuple(_file_result(file, results, halt) for file in plan.files)
    if ledger.was_up and not ledger.has_answer and any(file.outage for file in files):
        files = tuple(replace(file, outage=False) for file in files)
        if plan.settings.allow_incomplete:
            notes.append(
                "--allow-incomplete does not apply: the provider was up, yet nothing was read."
            )
    errors = [*results.errors, *filter(None, [halt])]
    if ledger.pending:
        errors.append(f"waiting for the answer to {count(len(ledger.pending), 'request')}")
    others = ledger.engines_asked - {
        describe_engine(plan.manifest.engine, plan.manifest.model, host)
    }
    report = Report(
        schema_version=SCHEMA_VERSION,
        status="incomplete" if errors or any(f.status == "failed" for f in files) else "complete",
        manifest=replace(plan.manifest, host=host, other_engines=tuple(sorted(others))),
        rules=_cited_rules(plan, materials, (*findings, *dismissed)),
        files=files,
        findings=tuple(_with_advice(revision, finding) for finding in findings),
        dismissed=dismissed,
        usage=ledger.usage,
        notes=tuple(dict.fromkeys(notes)),
        errors=tuple(errors),
        pending=tuple(sorted(ledger.pending.values(), key=lambda one: (one.paths, one.id))),
        design_review=results.design_review,
        halted=halted,
        memory=results.memory,
        waiting=tuple(p for p, (_, kind) in results.failures.items() if kind is Failure.PENDING),
    )
    has_passed = report.status == "complete" and report.verdict == "passed"
    if materials.policy.reviews_proposals and plan.has_model and has_passed:
        sources = (revision.source(file.path) for file in plan.files if file.is_selected)
        return replace(report, proposals={s.path: "\n".join(s.lines) for s in sources if s})
    return report


def judged(
    plan: Plan, materials: Materials, findings: Sequence[Finding], notes: list[str]
) -> tuple[tuple[Finding, ...], tuple[Finding, ...]]:
    """Those that stand and those that are dismissed, after all that can overrule a finding."""
    revision = materials.revision
    suppressions = suppressions_in(
        materials.policy, materials.change, revision.source_with_suppressions
    )
    standing = merge_duplicates(finding for finding in findings if not finding.dismissal)
    found = [*map(suppressions.apply, standing), *(f for f in findings if f.dismissal)]
    if dismissals := materials.dismissals:
        read = partial(secrets_in, materials.change.workspace)
        numbered = finalized(found, plan.settings.fail_on)
        found = dismissals.apply(numbered, _recognition(plan, materials, {}, read), revision.source)
        notes += dismissals.notes
    found = _with_baseline(plan, materials, found, notes)
    notes += suppressions.notes
    return sorted_out(found, plan.settings.fail_on)


def _with_advice(revision: Revision, finding: Finding) -> Finding:
    if not finding.gates or finding.advice:
        return finding
    return replace(finding, advice=advice_for(finding, revision.source(finding.path or "")))


def _recognition(
    plan: Plan, materials: Materials, earlier_content: Mapping[str, str], read: ValueReader
) -> Recognition:
    return Recognition(
        plan.manifest.content,
        materials.revision.renames(earlier_content),
        lambda path: materials.change.tree.blob(path) is None,
        read,
    )


def _with_baseline(
    plan: Plan, materials: Materials, findings: list[Finding], notes: list[str]
) -> list[Finding]:
    if materials.baseline is None:
        return findings
    gone = []

    def read(path: str, oid: str) -> list[SecretValue] | None:
        if (values := secrets_in(materials.change.workspace, path, oid)) is None:
            gone.append(path)
        return values

    fail_on = plan.settings.fail_on
    standing = against_baseline(
        finalized((finding for finding in findings if not finding.dismissal), fail_on),
        materials.baseline.known,
        fail_on,
        _recognition(plan, materials, materials.baseline.content, read),
    )
    new_secrets = {f.path for f in standing if f.source == "secret" and f.baseline_state == "new"}
    if doubtful := sorted(path for path in set(gone) if path in new_secrets):
        notes.append(
            f"The baseline may know the secrets in {named_files(doubtful)}, but the version that "
            "it read is not in this clone. Fetch more history, or write the baseline again."
        )
    return standing + [finding for finding in findings if finding.dismissal]


def _file_result(file: ChangedFile, results: Results, error: str | None) -> FileResult:
    reason, kind = results.failures.get(file.path, (file.failure, None))
    if error and file.path not in results.checked:
        reason = reason or error
    edits = file.change.edits
    first_added = next((edit.new_start for edit in edits if edit.new_count), None)
    return FileResult(
        path=file.path,
        status="failed" if reason else "skipped" if file.skip else "reviewed",
        reason=reason or file.skip,
        outage=bool(kind and kind.is_outage),
        old_path=file.change.old_path,
        deleted=file.change.new is None,
        reused=results.reuse.get(file.path),
        first_changed_line=first_added or (max(1, edits[0].new_start - 1) if edits else 1),
    )


def _cited_rules(
    plan: Plan, materials: Materials, findings: Iterable[Finding]
) -> tuple[RuleInfo, ...]:
    known = {rule.id: rule for rule in plan.known_rules}
    cited: dict[str, RuleInfo] = {}
    for finding in findings:
        if finding.rule_id not in cited:
            rule = _find_rule(materials, finding)
            fallback = known.get(finding.rule_id) or _unknown_rule(finding)
            cited[finding.rule_id] = _rule_info(rule, finding) if rule else fallback
    return tuple(cited[name] for name in sorted(cited))


def _find_rule(materials: Materials, finding: Finding) -> Rule | None:
    if finding.rule_id.startswith(UNKNOWN_RULE) or finding.source == "sarif":
        return None
    rules = materials.policy.rules
    for path in [finding.path] if finding.path else materials.revision.files:
        file = materials.revision.files.get(path)
        languages = {file.language, file.inner_language} if file else {language_of(path)}
        candidates = [
            one.rule for language in languages for one in rules.static_rules(path, language)
        ]
        candidates += [r for x in rules.layers(path) for r in x.file.rules if not r.only_tunes]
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
