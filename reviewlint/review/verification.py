"""A fresh conversation that tries to refute what would block."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import chain
from math import inf

from msgspec.structs import replace

from reviewlint.changeset.groups import Group, paths_of
from reviewlint.changeset.rows import Hunks, narrowed, widened
from reviewlint.config.settings import Settings
from reviewlint.context.enclosing import surroundings
from reviewlint.context.lookup import Finder
from reviewlint.core.levels import Effort, rank, reaches
from reviewlint.core.report import Finding
from reviewlint.core.secrets import mask
from reviewlint.core.text import as_data, shown_path
from reviewlint.engines.base import EngineError, Failure
from reviewlint.findings.placing import UNKNOWN_RULE
from reviewlint.llm.asking import Asker, Question
from reviewlint.review import prompts
from reviewlint.review.conversation import Conversation, Depth
from reviewlint.review.prompts import section, sections
from reviewlint.review.questions import Questions
from reviewlint.review.replies import VERIFICATION, Verdict

_DEPTHS: dict[Effort, Depth] = {
    "low": Depth(2, 4000),
    "medium": Depth(2, 4000),
    "high": Depth(3, 6000),
}
_LONGEST_FUNCTION = 60
_AROUND_EVIDENCE = 4
_FILE_LINES = 600
_PROPOSAL_TOKENS = 6000


def needs_verdict(finding: Finding, settings: Settings) -> bool:
    matters = settings.effort == "high" or reaches(finding.severity, settings.fail_on)
    is_filtered = settings.effort != "low" and not settings.no_filter
    return matters and is_filtered and not finding.pre_existing


def verify(
    questions: Questions,
    asker: Asker,
    group: Group,
    candidates: Sequence[Finding],
    earlier: Collection[str],
) -> tuple[list[Finding], list[EngineError]]:
    """The candidates, refuted ones dismissed, and any failures. What is not refuted stands."""
    settings = questions.policy.settings
    paths = tuple(sorted({finding.path for finding in candidates if finding.path}))
    finder = Finder(questions.corpus, paths or paths_of(group))
    question = Question(
        VERIFICATION,
        prompts.VERIFICATION,
        sections(
            "Verify the following.", case_for(questions, group, candidates, finder, "Candidates")
        ),
        questions.aside(paths),
        paths,
        tuple(sorted({finding.rule_id for finding in candidates})),
    )
    verdicts: dict[int, Verdict] = {}
    try:
        if question.tokens > settings.max_tokens:
            raise EngineError(Failure.TOO_LONG, "a candidate's context is over --max-tokens")
        for reply in Conversation(
            asker, question, finder, _DEPTHS[settings.effort], settings.max_tokens
        ):
            # Of two verdicts on one candidate in a reply, the one that keeps it counts.
            verdicts |= {v.id: v for v in sorted(reply.verdicts, key=lambda v: v.verdict == "keep")}
    except EngineError as error:
        if error.failure is not Failure.TOO_LONG or len(candidates) == 1:
            return list(candidates), [error]
        middle = len(candidates) // 2
        first, errors = verify(questions, asker, group, candidates[:middle], earlier)
        if errors and errors[0].failure not in (Failure.PENDING, Failure.INVALID):
            return [*first, *candidates[middle:]], errors
        second, more = verify(questions, asker, group, candidates[middle:], earlier)
        return first + second, errors + more
    judged = [
        _judged(
            finding,
            verdicts[n],
            questions.policy.reviews_proposals and finding.fingerprint in earlier,
        )
        if n in verdicts
        else finding
        for n, finding in enumerate(candidates, 1)
    ]
    silence = EngineError(Failure.INVALID, "the reply gave no verdict on some of them")
    return judged, [] if verdicts.keys() >= set(range(1, len(judged) + 1)) else [silence]


def _judged(finding: Finding, verdict: Verdict, may_be_addressed: bool) -> Finding:
    if verdict.verdict == "dismiss":
        dismissal = "addressed" if may_be_addressed else "refuted"
        return replace(finding, dismissal=dismissal, reason=f"{dismissal}: {verdict.reason}")
    confidence = "medium" if finding.confidence == "low" else finding.confidence
    severity = verdict.severity or finding.severity
    # How grave it is to break a team's rule is for the team to say.
    if severity == finding.severity or not finding.rule_id.startswith(UNKNOWN_RULE):
        return replace(finding, confidence=confidence)
    way = "lowered" if rank(severity) > rank(finding.severity) else "raised"
    reason = f"{way} from {finding.severity}: {verdict.reason}"
    return replace(finding, confidence=confidence, severity=severity, reason=reason)


def case_for(
    questions: Questions, group: Group, findings: Sequence[Finding], finder: Finder, title: str
) -> str:
    """The findings, numbered, after the intent, rules and code that bear on them."""
    revision = questions.revision
    hunks_by_path = _own_context(questions, group, findings)
    rule_ids = {finding.rule_id for finding in findings}
    cited = {
        rule.id: f"[{rule.id}] {rule.rule}"
        for file in (revision.files[path] for path in hunks_by_path if path in revision.files)
        for rule, _, _ in questions.rules_of(file)
        if rule.id in rule_ids
    }
    briefing = questions.policy.conventions.briefing(filter(None, (one.path for one in findings)))
    exhibits = {place.path for finding in findings for place in finding.evidence}
    cites_convention = any(file.path in exhibits for file in briefing.files)
    blocks = []
    for path, hunks in hunks_by_path.items():
        finder.mark_shown(path, hunks)
        blocks += (
            [prompts.file_block(source.change, hunks)] if (source := revision.source(path)) else []
        )
    named = questions.files_named_in(group) if questions.policy.reviews_proposals else []
    return sections(
        questions.intent,
        section("Team rules", mask("\n".join(cited.values()))),
        prompts.BY_CONVENTION if cites_convention else "",
        section("Code", "\n".join(blocks)),
        finder.answers(
            named, min(_PROPOSAL_TOKENS, questions.policy.settings.max_tokens // 4), inf
        ),
        section(title, "\n".join(_listed(n, f, cited) for n, f in enumerate(findings, 1))),
    )


def _own_context(
    questions: Questions, group: Group, candidates: Sequence[Finding]
) -> dict[str, Hunks]:
    """Each candidate's function and evidence. One without lines needs the group's code."""
    revision = questions.revision
    wanted: dict[str, list[range]] = defaultdict(list)
    whole: set[str] = set()
    for finding in candidates:
        source = revision.visible(finding.path) if finding.path else None
        if source and finding.placement == "line":
            lines = range(finding.start_line, finding.end_line + 1)
            wanted[source.path] += surroundings(source, lines, _LONGEST_FUNCTION)
        for place in (place for place in finding.evidence if revision.visible(place.path)):
            around = range(
                place.start_line - _AROUND_EVIDENCE, place.end_line + _AROUND_EVIDENCE + 1
            )
            wanted[place.path].append(around)
        if finding.placement == "file" and source:
            whole.add(source.path)
            if source.path not in paths_of(group):  # carried from an earlier run
                wanted[source.path].append(range(1, _FILE_LINES + 1))
        elif not (finding.in_diff or finding.evidence) or questions.policy.reviews_proposals:
            whole.update(paths_of(group))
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
    heading = f"{number}. {prompts.place_of(finding)} ({finding.severity}){rule}{removed}"
    lines = [f"{heading}: {as_data(finding.content)}"]
    lines += [
        f"   evidence {shown_path(e.path)}:{e.start_line}: {as_data(e.note)}"
        for e in finding.evidence
    ]
    return "\n".join(lines)
