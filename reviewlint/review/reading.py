"""One model's reading of a change: what it remembers, and the work that is left for it."""

from collections.abc import Callable, Iterable, Sequence

from reviewlint.changeset.filter import ChangedFile
from reviewlint.changeset.groups import Group
from reviewlint.core.levels import Effort
from reviewlint.core.report import Finding
from reviewlint.core.text import digest
from reviewlint.findings.placing import UNKNOWN_RULE
from reviewlint.llm.asking import Asker
from reviewlint.llm.cache import ReplyCache
from reviewlint.llm.session import ModelSession
from reviewlint.memory.earlier_edits import EarlierEdits
from reviewlint.memory.remembering import Conclusion, Memory, Standards
from reviewlint.memory.shelf import Shelf
from reviewlint.review.planning import Plan
from reviewlint.review.questions import Opening, Questions
from reviewlint.review.rounds import GroupOutcome, group_reviews
from reviewlint.review.verification import needs_verdict


class Reading:
    def __init__(
        self, plan: Plan, questions: Questions, models: ModelSession, asker: Asker, profile: str
    ) -> None:
        self._questions = questions
        self._models = models
        self._asker = asker
        self._effort: Effort = plan.settings.effort
        self._files = {part.file.path: part.file for group in plan.groups for part in group}
        # A plan is one argument, which an edit anywhere can break.
        forgets = plan.settings.no_cache or questions.policy.reviews_proposals
        self.shelf = Shelf(
            ReplyCache(None) if forgets else models.cache,
            digest(asker.identity, profile),
            {} if forgets else plan.inherited,
        )
        standards = Standards(
            self._effort,
            questions.shape_of,
            lambda finding: needs_verdict(finding, plan.settings),
            self._upholds,
        )
        self.memory = Memory(questions.revision, self.shelf, self._files.values(), standards)
        questions.messages_told = self.memory.messages_told
        for held in self.memory.held:
            questions.standing[held.finding.path] += (
                [] if held.finding.dismissal else [held.finding]
            )
        for finding in self.memory.lapsed:
            questions.lapsed[finding.path].append(finding)
        if self.memory.reuse:
            questions.earlier_edits = EarlierEdits(self._files.values(), self.memory.unread)
        is_as_planned = not self.memory.reuse and profile == plan.manifest.profile
        self.groups: Sequence[Group] = (
            plan.groups if is_as_planned else questions.groups(self.memory.unread)
        )

    def work(self, carried: Sequence[Finding]) -> list[Callable[[], GroupOutcome]]:
        """Raises UserError if the budget cannot pay for it. `carried` come from a report."""
        openings, ledger = self._openings(), self._models.ledger
        # Those that are sent together cannot read what each other writes to the provider's cache.
        if len(openings) > self._asker.governor.limit:
            openings = [
                o._replace(question=o.question._replace(shares_system=True)) for o in openings
            ]
        self._models.check_budget(
            [opening.question for opening in openings],
            "the first round",
            "review less; `reviewlint preview` shows where the tokens go",
        )
        ledger.promise(sum(opening.least_tokens for opening in openings))
        ledger.count_hits(sum(reuse == "whole" for reuse in self.memory.reuse.values()))
        ledger.engines_asked.add(self._asker.description)
        known = {one.finding.fingerprint for one in (*self.memory.held, *self.memory.doubted)}
        doubted = [one.finding for one in self.memory.doubted]
        doubted += [one for one in carried if one.fingerprint.partition("-")[0] not in known]
        return group_reviews(self._questions, self._asker, self.groups, openings, doubted)

    def findings_held(self, outcomes: Sequence[GroupOutcome]) -> list[Finding]:
        """What was refuted before gives way to what this run says of the same code."""
        spoken_of = {finding.fingerprint for one in outcomes for finding in one.findings}
        held = (one.finding for one in self.memory.held)
        return [one for one in held if not (one.dismissal and one.fingerprint in spoken_of)]

    def remember(self, outcomes: Sequence[GroupOutcome]) -> None:
        self.memory.keep(
            [
                Conclusion(o.paths, self._effort, o.sights, o.findings, o.verified, o.failures)
                for o in outcomes
            ]
        )

    def _openings(self) -> list[Opening]:
        questions, until = self._questions, self._models.ledger.deadline
        openings = [questions.opening(group, until=until) for group in self.groups]
        needed, budget = sum(one.least_tokens for one in openings), self._models.ledger.spare
        if needed > budget:
            needed = sum(o.least_tokens for o in openings if self._asker.cached(o.question) is None)
        if needed <= budget:
            return openings
        self._effort = "low"
        return [questions.opening(group, may_follow_up=False, until=until) for group in self.groups]

    def _upholds(self, finding: Finding) -> bool:
        if finding.path and self._questions.policy.any_version_excludes(finding.path):
            return False
        own = self._files.get(finding.path or "")
        files: Iterable[ChangedFile] = [own] if own else self._files.values()
        rules = (one.rule.id for file in files for one in self._questions.rules_of(file))
        return finding.rule_id.startswith(UNKNOWN_RULE) or finding.rule_id in rules
