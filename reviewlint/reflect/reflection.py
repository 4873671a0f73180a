"""A reflection from start to end: read, count, ask, draft."""

from collections.abc import Mapping, Sequence

from reviewlint import __version__
from reviewlint.core.secrets import mask
from reviewlint.core.text import BYTES_PER_TOKEN, one_line
from reviewlint.engines.registry import BUILTIN
from reviewlint.git.repository import Project
from reviewlint.llm.session import ModelSession
from reviewlint.policy.policy import Policy
from reviewlint.reflect.drafts import drafted_rules, rule_file
from reviewlint.reflect.gathering import Gathered, Wanted
from reviewlint.reflect.learning import Learner, Lessons
from reviewlint.reflect.observations import Observation
from reviewlint.reflect.record import Entry, entries_of
from reviewlint.reflect.result import Lesson, QuotedEntry, ReflectionManifest, ReflectionResult
from reviewlint.reflect.tally import tally
from reviewlint.ruleset.layering import BUILT_IN, LayeredRule

_RULE_LENGTH = 160


class Reflector:
    """Creating one reads only settings, and fails if the chosen engine cannot work."""

    def __init__(self, project: Project, policy: Policy, models: ModelSession) -> None:
        self._project = project
        self._policy = policy
        self._models = models
        self._engine = policy.settings.engine.lower()
        self.has_model = self._engine != BUILTIN
        self._host = models.asker().engine.host if self.has_model else None

    def reflect(self, wanted: Wanted) -> ReflectionResult:
        sources = Gathered(wanted, self._project)
        rules, settings = self._policy.rules, self._policy.settings
        findings = [f for f in sources.findings if not (f.path and rules.excluded_by(f.path))]
        entries = entries_of(findings, sources.transcripts) if self.has_model else []
        lessons, drafts = Lessons(), []
        if entries:
            known = rules.catalogue({finding.path for finding in findings if finding.path})
            learner = Learner(settings, self._models, _team_rules(known, settings.max_tokens // 8))
            lessons = learner.learn(entries)
            known_ids = {layered.rule.id for layered in known}
            drafts = drafted_rules(lessons.observations, known_ids, lessons.notes)
        errors = [*sources.errors, *lessons.errors]
        by_label = {entry.label: entry for entry in entries}
        return ReflectionResult(
            manifest=ReflectionManifest(
                status="incomplete" if errors else "complete",
                reports=sources.reports,
                transcripts=sources.transcript_sources,
                engine=self._engine,
                model=settings.model if self.has_model else None,
                host=self._host,
                observations=len(lessons.observations),
                drafted_rules=len(drafts),
                usage=self._models.ledger.usage,
                tool_version=__version__,
            ),
            tally=tally(findings),
            titles={each.listed.id: each.listed.title for each in sources.transcripts},
            observations=[_lesson(observation, by_label) for observation in lessons.observations],
            rules={rule.id: rule.rule for rule in drafts},
            rule_file=rule_file(drafts),
            notes=lessons.notes,
            errors=errors,
        )


def _team_rules(known: Sequence[LayeredRule], tokens: int) -> str:
    """As many as fit, so that the model does not draft them again."""
    lines = "".join(
        f"{layered.rule.id}: {one_line(mask(layered.rule.rule), _RULE_LENGTH)}\n"
        for layered in known
        if layered.layer.kind != BUILT_IN
    )
    return lines[: tokens * BYTES_PER_TOKEN].rpartition("\n")[0]


def _lesson(observation: Observation, entries: Mapping[str, Entry]) -> Lesson:
    evidence = [QuotedEntry(entries[c.label].origin, c.quote) for c in observation.evidence]
    return Lesson(
        observation.kind, observation.title, observation.explanation, observation.advice, evidence
    )
