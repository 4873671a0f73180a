"""Ask the engine what the record teaches, and keep only what its evidence bears out."""

from collections.abc import Sequence

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from reviewlint.config.settings import Settings
from reviewlint.core.text import as_data, count
from reviewlint.engines.base import EngineError
from reviewlint.llm.asking import Question
from reviewlint.llm.session import ModelSession
from reviewlint.reflect.observations import REFLECTION, SYSTEM, Observation, Reflection
from reviewlint.reflect.record import Entry, batches, render_entries
from reviewlint.review.prompts import section, sections

_JOIN = (
    "The record was studied in parts, and only the entries that were cited follow. Join the "
    "observations that describe the same pattern, with their evidence, and keep the others."
)


class Lessons(Struct):
    observations: list[Observation] = []
    notes: list[str] = []
    errors: list[str] = []


class Learner:
    def __init__(self, settings: Settings, models: ModelSession, known_rules: str) -> None:
        self._settings = settings
        self._models = models
        self._asker = models.asker()
        self._known_rules = section("Rules that the project has already", known_rules)

    def learn(self, entries: Sequence[Entry]) -> Lessons:
        room = self._settings.max_tokens - self._question("").tokens
        parts = list(batches(entries, room))
        questions = [self._question(render_entries(part)) for part in parts]
        self._models.check_budget(questions, "the record", "name fewer reports and transcripts")
        return self._joined(list(self._models.pool.map(self._study, parts)), entries)

    def _question(self, record: str, preface: str = "") -> Question[Reflection]:
        prompt = sections("Study this record.", self._known_rules, preface, record)
        return Question(REFLECTION, SYSTEM, prompt)

    def _study(self, entries: Sequence[Entry], preface: str = "") -> Lessons:
        try:
            claimed = self._asker.ask(self._question(render_entries(entries), preface)).observations
        except EngineError as error:
            return Lessons(errors=[f"{entries[0].label} to {entries[-1].label}: {error}"])
        shown = {entry.label: entry for entry in entries}
        kept = [o for claim in claimed if (o := _with_true_evidence(claim, shown)).evidence]
        if lost := len(claimed) - len(kept):
            note = f"Discarded {count(lost, 'observation')} whose quotes are not in the record."
            return Lessons(kept, [note])
        return Lessons(kept)

    def _joined(self, parts: Sequence[Lessons], entries: Sequence[Entry]) -> Lessons:
        """A pattern that runs through several parts comes back from each, until it is joined."""
        lessons = Lessons(
            [observation for part in parts for observation in part.observations],
            [note for part in parts for note in part.notes],
            [error for part in parts for error in part.errors],
        )
        if lessons.errors or sum(bool(part.observations) for part in parts) < 2:
            return lessons
        labels = {cited.label for found in lessons.observations for cited in found.evidence}
        cited = [entry for entry in entries if entry.label in labels]
        earlier = "\n".join(map(as_data, to_builtins(lessons.observations)))
        preface = sections(_JOIN, section("Observations so far", earlier))
        if self._question(render_entries(cited), preface).tokens <= self._settings.max_tokens:
            joined = self._study(cited, preface)
            lessons.errors += joined.errors
            if joined.observations:
                return Lessons(joined.observations, lessons.notes + joined.notes)
        lessons.notes.append("The record was studied in parts, so some observations may repeat.")
        return lessons


def _with_true_evidence(observation: Observation, shown: dict[str, Entry]) -> Observation:
    citations = (replace(c, label=c.label.strip("[]").upper()) for c in observation.evidence)
    true = (c for c in citations if c.label in shown and shown[c.label].holds(c.quote))
    return replace(observation, evidence=list(dict.fromkeys(true)))
