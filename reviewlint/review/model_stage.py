"""The model's share of a review: its groups, reviewed side by side."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from reviewlint.core.errors import UserError
from reviewlint.core.report import DesignReview, Finding
from reviewlint.engines.registry import BUILTIN
from reviewlint.plan.groups import Group, paths_of
from reviewlint.review.asking import Asker
from reviewlint.review.engines import Engines
from reviewlint.review.planning import Plan
from reviewlint.review.questions import Questions
from reviewlint.review.rounds import GroupReview, Outcome
from reviewlint.ruleset import builtin

# The static rules hold Python's lock, so they wait until the first requests are on their way.
_HEAD_START_SECONDS = 0.3


class ModelStage:
    """Creating one sends nothing, and fails if the engine cannot work."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.engines = Engines(plan.settings, plan.change.workspace.own_repository)
        self._asker = self.engines.asker() if plan.has_model else None
        self.host = self._asker.engine.host if self._asker else None
        self._questions = Questions(plan)
        self.groups = self._questions.groups()
        self.design_review: DesignReview | None = None
        self._design_asker = self._create_design_asker()
        self._pool = ThreadPoolExecutor(plan.settings.concurrency)
        self._reviews: list[Future[Outcome]] = []

    def keep_only(self, paths: set[str]) -> None:
        self.groups = [group for group in self.groups if group[0].file.path in paths]

    def check_budget(self) -> None:
        if not self._asker:
            return
        first_round = [self._questions.for_round(group, 1) for group in self.groups]
        estimate, budget = (
            sum(question.tokens for question in first_round),
            self._plan.settings.budget,
        )
        if estimate > budget:
            estimate = sum(q.tokens for q in first_round if self._asker.cached(q) is None)
        if estimate > budget:
            raise UserError(
                f"the first round is estimated at {estimate:,} input tokens, over the budget of "
                f"{budget:,}. Raise --budget, or review less; `reviewlint preview` shows where "
                "the tokens go."
            )

    def start(self, carried: Sequence[Finding]) -> None:
        self.engines.start_clock(self._plan.job.started)
        if self._asker:
            self._submit(self._questions, self._asker, self.groups, carried)
        if self._plan.routes_design:
            self._review_design()
        wait(self._reviews, _HEAD_START_SECONDS)

    def await_groups(self, progress: Callable[[int, int], None]) -> None:
        pending = set(self._reviews)
        while pending:
            progress(len(self._reviews) - len(pending), len(self._reviews))
            # In short waits, since on Windows Ctrl-C interrupts no long one.
            done, pending = wait(pending, 0.25, FIRST_COMPLETED)
            for review in done:
                review.result()

    def finish(self) -> list[Outcome]:
        """End whatever still runs, and return what the groups came to."""
        self.engines.close()
        self._pool.shutdown()
        self.engines.cache.trim()
        return [review.result() for review in self._reviews]

    def _submit(
        self,
        questions: Questions,
        asker: Asker,
        groups: Sequence[Group],
        carried: Sequence[Finding],
    ) -> None:
        group_of = {path: n for n, group in enumerate(groups) for path in paths_of(group)}
        carried_by_group: dict[int | None, list[Finding]] = defaultdict(list)
        for finding in carried:
            number = group_of.get(finding.path) if finding.path else (0 if groups else None)
            carried_by_group[number].append(finding)
        work = [(group, carried_by_group[number]) for number, group in enumerate(groups)]
        if carried_by_group[None]:
            work.append(((), carried_by_group[None]))
        for group, findings in work:
            self._reviews.append(
                self._pool.submit(GroupReview(questions, asker).run, group, findings)
            )

    def _create_design_asker(self) -> Asker | None:
        design = self._plan.settings.auto_design_review
        if not self._plan.routes_design or (design.design_engine or self._plan.engine) == BUILTIN:
            return None
        return self.engines.asker(design.design_engine, design.design_model)

    def _review_design(self) -> None:
        from reviewlint.review.design import decide

        self.design_review = decide(self._plan, self.engines)
        if not self.design_review.counts["triggered"]:
            return
        if self._design_asker is None:
            self._plan.notes.append("This change deserves a design review, but no model is chosen.")
            return
        questions = Questions(self._plan, builtin.profile_text("design"))
        paths = {path for group in self.groups for path in paths_of(group)}
        groups = questions.groups([file for file in self._plan.files if file.path in paths])
        self._submit(questions, self._design_asker, groups, ())
