"""Run a plan: the model's groups in the background, and the static rules meanwhile."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from reviewlint.core.errors import UserError
from reviewlint.core.parallel import on_all_cores
from reviewlint.core.report import Finding, Report
from reviewlint.engines.registry import BUILTIN
from reviewlint.linting.past_secrets import PastSecrets
from reviewlint.linting.static import Checked, check_files, notes_on
from reviewlint.llm.asking import Asker
from reviewlint.llm.session import ModelSession
from reviewlint.review.assembly import Halted, Results, assemble, judged
from reviewlint.review.events import FileChecked, GroupFinished, Started, Subscriber, Waiting
from reviewlint.review.materials import Materials
from reviewlint.review.planning import Plan, notes_on_conventions
from reviewlint.ruleset import builtin

if TYPE_CHECKING:
    from reviewlint.review.reading import Reading
    from reviewlint.review.rounds import GroupOutcome

# The main thread's work holds Python's lock, so it waits until the first requests are on their way.
_HEAD_START_SECONDS = 0.3


class ReviewRun:
    def __init__(self, plan: Plan, materials: Materials, notify: Subscriber) -> None:
        self._plan = plan
        self._materials = materials
        self._notify = notify
        self._results = Results(findings=list(plan.settled))
        self._reviews: dict[Reading, list[Future[GroupOutcome]]] = {}

    def run(self, started: float) -> Report:
        """Raises UserError before anything is sent. Ctrl-C ends in a report too."""
        plan, materials = self._plan, self._materials
        static_rules = partial(check_files, materials.policy, materials.revision)
        with (
            on_all_cores(static_rules, plan.files, is_busy=plan.has_model) as checked,
            ModelSession(plan.settings, materials.change.workspace.project, started) as models,
        ):
            profile = plan.manifest.profile
            reading = self._reading(models, models.asker(), profile) if plan.has_model else None
            work = reading.work(plan.carried) if reading else []
            designer = self._designer(models)
            self._notify(Started(plan, lambda: self._report(models, "running")))
            halted: Halted = None
            try:
                if reading:
                    self._reviews[reading] = [models.pool.submit(job) for job in work]
                self._route_design(models, designer)
                wait(self._futures, _HEAD_START_SECONDS)
                for one in self._reviews:
                    one.memory.prepare()
                self._take_static(checked)
                self._await_groups(models)
            except KeyboardInterrupt:
                halted = "interrupted"
        for reading, reviews in self._reviews.items():
            self._take(reading, [review.result() for review in reviews], models)
        return self._report(models, halted)

    @property
    def _futures(self) -> list[Future[GroupOutcome]]:
        return [review for reviews in self._reviews.values() for review in reviews]

    def _take(self, reading: Reading, outcomes: list[GroupOutcome], models: ModelSession) -> None:
        results = self._results
        results.findings += reading.findings_held(outcomes)
        for outcome in outcomes:
            results.findings += outcome.findings
            results.notes += outcome.notes
            for path, error in outcome.failures.items():
                results.fail(path, str(error), error.failure)
        # The groups must hold still until every request of a handoff has its answer.
        if not models.ledger.pending:
            reading.remember(outcomes)
        results.notes += notes_on_conventions(self._materials.policy, reading.groups)
        results.memory |= reading.shelf.for_report
        results.reuse = reading.memory.reuse | results.reuse

    def _report(self, models: ModelSession, halted: Halted) -> Report:
        plan = self._plan
        # The outcomes of the groups hold the carried findings, verified.
        unverified = () if plan.has_model and self._reviews else plan.carried
        results = replace(self._results, findings=[*self._results.findings, *unverified])
        host = models.asker().engine.host if plan.has_model else None
        return assemble(plan, self._materials, results, models.ledger, host, halted)

    def _reading(
        self, models: ModelSession, asker: Asker, profile: str, method: str | None = None
    ) -> Reading:
        # A run without a model starts sooner for not importing these.
        from reviewlint.review.questions import Questions
        from reviewlint.review.reading import Reading

        return Reading(self._plan, Questions(self._materials, method), models, asker, profile)

    def _designer(self, models: ModelSession) -> Asker | None:
        design = self._plan.settings.auto_design_review
        engine = design.design_engine or self._plan.manifest.engine
        is_asked = self._materials.routes_design and engine != BUILTIN
        return models.asker(design.design_engine, design.design_model) if is_asked else None

    def _route_design(self, models: ModelSession, designer: Asker | None) -> None:
        if not self._materials.routes_design:
            return
        from reviewlint.review.design_routing import route_design

        self._results.design_review = routing = route_design(self._materials, models)
        if routing.counts["triggered"] and designer:
            reading = self._reading(models, designer, "design", builtin.profile_text("design"))
            self._reviews[reading] = [models.pool.submit(job) for job in reading.work(())]
        elif routing.counts["triggered"]:
            self._results.notes.append(
                "This change deserves a design review, but no model is chosen."
            )

    def _take_static(self, checked: Iterable[Checked]) -> None:
        plan, policy, results = self._plan, self._materials.policy, self._results
        done = []
        for file in checked:
            results.findings += file.findings
            if file.failure:
                results.fail(file.path, file.failure)
            results.checked.add(file.path)
            done.append(file)
            self._notify(FileChecked(len(done), len(plan.files)))
        results.notes += notes_on(done)
        if plan.manifest.selection.mode == "range":
            past = PastSecrets(policy, self._materials.change, plan.reports_on)
            try:
                results.findings += past.findings()
            except UserError as error:
                results.errors.append(f"not every commit was searched for secrets: {error}")
            results.notes += past.notes

    def _await_groups(self, models: ModelSession) -> None:
        pending, total, ledger = set(self._futures), len(self._futures), models.ledger
        while pending:
            done, activities = total - len(pending), list(ledger.activities.values())
            self._notify(
                Waiting(done, total, activities, ledger.lookups, models.pause, ledger.usage.cost)
            )
            # In short waits, since on Windows Ctrl-C interrupts no long one.
            finished, pending = wait(pending, 0.25, FIRST_COMPLETED)
            for number, review in enumerate(finished, done + 1):
                # The last group's findings come with the report.
                found = review.result().findings if pending else []
                self._notify(GroupFinished(self._blocking_among(found), number, total))

    def _blocking_among(self, findings: Sequence[Finding]) -> Iterator[Finding]:
        if findings:
            standing, _ = judged(self._plan, self._materials, findings, [])
            yield from (one for one in standing if one.gates)
