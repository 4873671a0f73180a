"""A reflection from start to end: read, count, ask, draft."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from reviewlint import __version__
from reviewlint.core.secrets import mask
from reviewlint.core.text import BYTES_PER_TOKEN, one_line
from reviewlint.engines.registry import BUILTIN, check_engine_name
from reviewlint.git.repository import Repository
from reviewlint.policy.policy import Policy
from reviewlint.reflect.contract import Observation
from reviewlint.reflect.drafts import drafted_rules, rule_file
from reviewlint.reflect.learning import Learner, Lessons
from reviewlint.reflect.record import Entry, entries_of
from reviewlint.reflect.result import Evidence, Lesson, Manifest, Result
from reviewlint.reflect.sources import Sources, Wanted
from reviewlint.reflect.tally import tally
from reviewlint.report.store import ReportStore
from reviewlint.review.engines import Engines
from reviewlint.ruleset.layering import BUILT_IN, Placed

_RULE_LENGTH = 160


class Reflector:
    """Creating one reads only settings, and fails if the chosen engine cannot work."""

    def __init__(self, place: Repository | Path, policy: Policy) -> None:
        self._started = time.monotonic()
        self._place = place
        repository = place if isinstance(place, Repository) else None
        self._policy = policy
        settings = self._policy.settings
        self._engine = settings.engine.lower()
        check_engine_name(self._engine)
        self.has_model = self._engine != BUILTIN
        self.engines = Engines(settings, repository)
        self._host = self.engines.asker().engine.host if self.has_model else None

    def reflect(self, wanted: Wanted, store: ReportStore) -> Result:
        sources = Sources(wanted, self._place, store)
        rules, settings = self._policy.rules, self._policy.settings
        findings = [f for f in sources.findings if not (f.path and rules.excluded_by(f.path))]
        entries = entries_of(findings, sources.transcripts) if self.has_model else []
        lessons, drafts = Lessons(), []
        if entries:
            known = rules.catalogue({finding.path for finding in findings if finding.path})
            learner = Learner(settings, self.engines, _team_rules(known, settings.max_tokens // 8))
            lessons = learner.learn(entries, self._started)
            known_ids = {placed.rule.id for placed in known}
            drafts = drafted_rules(lessons.observations, known_ids, lessons.notes)
        errors = [*sources.errors, *lessons.errors]
        by_label = {entry.label: entry for entry in entries}
        return Result(
            manifest=Manifest(
                status="incomplete" if errors else "complete",
                reports=sources.reports,
                transcripts=sources.transcript_sources,
                engine=self._engine,
                model=settings.model if self.has_model else None,
                host=self._host,
                observations=len(lessons.observations),
                drafted_rules=len(drafts),
                usage=self.engines.ledger.usage,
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


def _team_rules(known: Sequence[Placed], tokens: int) -> str:
    """As many as fit, so that the model does not draft them again."""
    lines = "".join(
        f"{placed.rule.id}: {one_line(mask(placed.rule.rule), _RULE_LENGTH)}\n"
        for placed in known
        if placed.layer.kind != BUILT_IN
    )
    return lines[: tokens * BYTES_PER_TOKEN].rpartition("\n")[0]


def _lesson(observation: Observation, entries: Mapping[str, Entry]) -> Lesson:
    evidence = [Evidence(entries[c.label].origin, c.quote) for c in observation.evidence]
    return Lesson(
        observation.kind, observation.title, observation.explanation, observation.advice, evidence
    )
