"""One call that tries to refute a group's candidates, shown with just their own context."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import chain

from msgspec.structs import replace

from reviewlint.changeset.groups import Group
from reviewlint.changeset.rows import Hunks, narrowed, widened
from reviewlint.context import lookup
from reviewlint.context.enclosing import ContextBudget, Excerpts, surroundings
from reviewlint.core.report import Finding
from reviewlint.core.secrets import mask
from reviewlint.core.text import estimate_tokens
from reviewlint.engines.base import EngineError, Failure
from reviewlint.llm.asking import Asker, Question
from reviewlint.review import prompts
from reviewlint.review.prompts import as_data, section, sections
from reviewlint.review.questions import REQUESTED_TOKENS, Questions
from reviewlint.review.replies import VERIFICATION
from reviewlint.ruleset.layering import BUILT_IN

# Room for the instructions, the schema and the commit subjects.
_INSTRUCTION_TOKENS = 800
_FILE_LINES = 600


def verify(
    questions: Questions,
    asker: Asker,
    group: Group,
    candidates: Sequence[Finding],
    needs: Sequence[str],
    earlier: Collection[str],
) -> tuple[list[Finding], list[EngineError]]:
    """The candidates, refuted ones dismissed, and any failures. What is not refuted stands."""
    evidence = evidence_for(questions, group, candidates, needs, "Candidates")
    question = Question(
        VERIFICATION,
        prompts.VERIFICATION,
        sections("Verify the following.", evidence),
        questions.subjects,
        tuple(sorted({finding.path for finding in candidates if finding.path})),
        tuple(sorted({finding.rule_id for finding in candidates})),
    )
    try:
        if question.tokens > questions.policy.settings.max_tokens:
            raise EngineError(Failure.TOO_LONG, "a candidate's context is over --max-tokens")
        verdicts = asker.ask(question).verdicts
    except EngineError as error:
        if error.failure is not Failure.TOO_LONG or len(candidates) == 1:
            return list(candidates), [error]
        middle = len(candidates) // 2
        first, errors = verify(questions, asker, group, candidates[:middle], needs, earlier)
        if errors and errors[0].failure not in (Failure.PENDING, Failure.INVALID):
            return [*first, *candidates[middle:]], errors
        second, more = verify(questions, asker, group, candidates[middle:], needs, earlier)
        return first + second, errors + more
    kept = {verdict.id for verdict in verdicts if verdict.verdict == "keep"}
    reasons = {verdict.id: verdict.reason for verdict in verdicts if verdict.id not in kept}
    judged = []
    unjudged = set(range(1, len(candidates) + 1)) - kept - reasons.keys()
    for number, finding in enumerate(candidates, 1):
        if number in reasons:
            addressed = questions.policy.reviews_proposals and finding.fingerprint in earlier
            dismissal = "addressed" if addressed else "refuted"
            finding = replace(
                finding, dismissal=dismissal, reason=f"{dismissal}: {reasons[number]}"
            )
        judged.append(finding)
    silence = EngineError(Failure.INVALID, "the reply gave no verdict on some of them")
    return judged, [silence] if unjudged else []


def evidence_for(
    questions: Questions,
    group: Group,
    findings: Sequence[Finding],
    needs: Sequence[str],
    title: str,
) -> str:
    """The findings, numbered, after the intent, rules and code that bear on them."""
    revision = questions.revision
    hunks_by_path = _own_context(questions, group, findings)
    rule_ids = {finding.rule_id for finding in findings}
    cited = {
        layered.rule.id: f"[{layered.rule.id}] {layered.rule.rule}"
        for file in (revision.files[path] for path in hunks_by_path if path in revision.files)
        for layered in questions.rules_of(file)
        if layered.layer.kind != BUILT_IN and layered.rule.id in rule_ids
    }
    blocks = [
        prompts.file_block(source.change, hunks)
        for path, hunks in hunks_by_path.items()
        if (source := revision.source(path))
    ]
    opening = sections(
        questions.intent,
        section("Team rules", mask("\n".join(cited.values()))),
        section("Code", "\n".join(blocks)),
    )
    ending = section(title, "\n".join(_listed(n, f, cited) for n, f in enumerate(findings, 1)))
    used = estimate_tokens(opening + ending) + _INSTRUCTION_TOKENS
    budget = ContextBudget(questions.policy.settings.max_tokens - used, hunks_by_path.items())
    if questions.policy.reviews_proposals:
        budget.fill(questions.files_named_in(group), 2 * REQUESTED_TOKENS)
    if needs and hunks_by_path:
        budget.fill(lookup.requested(revision, needs, list(hunks_by_path)), REQUESTED_TOKENS)
    return sections(opening, questions.other_code(budget.excerpts), ending)


def _own_context(
    questions: Questions, group: Group, candidates: Sequence[Finding]
) -> dict[str, Hunks]:
    """What surrounds each candidate. One without lines of its own needs the group's code."""
    revision = questions.revision
    wanted: Excerpts = defaultdict(list)
    whole: set[str] = set()
    for finding in candidates:
        source = revision.visible(finding.path) if finding.path else None
        on_lines = source is not None and finding.placement == "line"
        if source and on_lines:
            wanted[source.path] += surroundings(
                source, range(finding.start_line, finding.end_line + 1)
            )
        if finding.placement == "file" and source:
            whole.add(source.path)
            if all(part.file.path != source.path for part in group):  # carried from an earlier run
                wanted[source.path].append(range(1, _FILE_LINES + 1))
        elif not finding.in_diff or questions.policy.reviews_proposals:
            whole.update(part.file.path for part in group)
    hunks_by_path = {}
    for path in sorted({*wanted, *whole}):
        source, file = revision.source(path), revision.files.get(path)
        assert source
        if path in whole:
            hunks = tuple(chain(*(part.hunks for part in group if part.file.path == path)))
        else:
            hunks = narrowed(file.hunks, wanted[path]) if file else ()
        hunks_by_path[path] = widened(hunks, source, wanted[path])
    return hunks_by_path


def _listed(number: int, finding: Finding, team_rules: Collection[str]) -> str:
    rule = f" [{finding.rule_id}]" if finding.rule_id in team_rules else ""
    removed = f" (about removed code {as_data(finding.existing_code)})" if finding.removed else ""
    return f"{number}. {prompts.place_of(finding)}{rule}{removed}: {as_data(finding.content)}"
