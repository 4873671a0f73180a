"""Review one group: rounds that each see more code, then verification."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from reviewlint.changeset.groups import Group, halves, paths_of
from reviewlint.core.levels import Effort
from reviewlint.core.report import Finding
from reviewlint.core.text import digest
from reviewlint.engines.base import EngineError, Failure
from reviewlint.findings.anchoring import anchor
from reviewlint.findings.duplicates import merge_duplicates
from reviewlint.findings.placing import UNKNOWN_RULE
from reviewlint.llm.asking import Asker
from reviewlint.review.questions import Questions
from reviewlint.review.replies import Claim
from reviewlint.review.verification import verify
from reviewlint.ruleset.layering import BUILT_IN

_ROUNDS: dict[Effort, int] = {"low": 1, "medium": 2, "high": 3}
# How many rounds in a row may bring nothing before a group stops.
_QUIET_ROUNDS: dict[Effort, int] = {"low": 1, "medium": 1, "high": 2}
# With this many files too long even in their smallest pieces, splitting further is no use.
_HOPELESS_FILES = 2


class GroupOutcome(Struct):
    # Dismissed ones too.
    findings: list[Finding] = []
    failures: dict[str, EngineError] = {}
    notes: list[str] = []


def group_reviews(
    questions: Questions, asker: Asker, groups: Sequence[Group], carried: Sequence[Finding]
) -> list[Callable[[], GroupOutcome]]:
    """The work for each group, and for carried findings in files that no group holds."""
    group_of = {path: n for n, group in enumerate(groups) for path in paths_of(group)}
    carried_by_group: dict[int | None, list[Finding]] = defaultdict(list)
    for finding in carried:
        number = group_of.get(finding.path) if finding.path else (0 if groups else None)
        carried_by_group[number].append(finding)
    work = [(group, carried_by_group[number]) for number, group in enumerate(groups)]
    work += [((), carried_by_group[None])] if carried_by_group[None] else []
    return [partial(GroupReview(questions, asker).run, *one) for one in work]


class GroupReview:
    def __init__(self, questions: Questions, asker: Asker) -> None:
        self._questions = questions
        self._asker = asker
        self._settings = questions.policy.settings
        self._outcome = GroupOutcome()
        self._needs: dict[str, None] = {}
        self._too_long: dict[str, EngineError] = {}

    def run(self, group: Group, carried: Sequence[Finding]) -> GroupOutcome:
        """`carried` are open findings of an earlier run, which only verification can clear."""
        outcome = self._outcome
        if group:
            self._rounds(group, 1, [])
        found = merge_duplicates([*carried, *outcome.findings])
        candidates = [finding for finding in found if finding.confidence != "low"]
        earlier = {finding.fingerprint for finding in carried}
        # --no-filter spares this run's findings, but nothing else could ever clear a carried one.
        spared = [
            f for f in candidates if self._settings.no_filter and f.fingerprint not in earlier
        ]
        doubted = [
            f for f in candidates if not self._settings.no_filter or f.fingerprint in earlier
        ]
        if doubted and not outcome.failures:
            candidates = spared + self._verified(group, doubted, earlier)
        outcome.findings = candidates + [
            replace(finding, dismissal="low_confidence", reason="the model's confidence is low")
            for finding in found
            if finding.confidence == "low"
        ]
        return outcome

    def _verified(
        self, group: Group, candidates: list[Finding], earlier: set[str]
    ) -> list[Finding]:
        verified, errors = verify(
            self._questions, self._asker, group, candidates, list(self._needs), earlier
        )
        self._outcome.notes += [
            f"Verification failed, so the candidates stand: {error}"
            for error in errors
            if error.failure not in (Failure.PENDING, Failure.CANCELLED)
        ]
        # A verdict that is still to come is not a failed one: the group is not done.
        for error in (error for error in errors if error.failure is Failure.PENDING):
            self._outcome.failures |= dict.fromkeys(paths_of(group), error)
        return verified

    def _rounds(self, group: Group, first: int, needs: list[str]) -> None:
        effort, quiet = self._settings.effort, 0
        paths = paths_of(group)
        for number in range(first, _ROUNDS[effort] + 1):
            found = [f for f in self._outcome.findings if f.path is None or f.path in paths]
            question = self._questions.for_round(group, number, found, needs)
            # Remembers that the halves were answered, so that a rerun goes straight to them.
            split_key = digest(self._asker.key(question), "split")
            try:
                if self._asker.cache.get(split_key):
                    raise EngineError(Failure.TOO_LONG, "the reply was cut at the token limit")
                review = self._asker.ask(question)
            except EngineError as error:
                if error.failure is not Failure.TOO_LONG:
                    self._outcome.failures |= dict.fromkeys(paths, error)
                elif self._split(group, number, needs, error):
                    self._asker.cache.put(split_key, "true")
                return
            before = len(self._outcome.findings)
            placed = [self._place(claim, paths) for claim in review.findings]
            self._outcome.findings = merge_duplicates([*self._outcome.findings, *placed])
            needs = list(dict.fromkeys([*review.needs, *needs]))
            self._needs |= dict.fromkeys(review.needs)
            quiet = 0 if len(self._outcome.findings) > before or review.needs else quiet + 1
            if quiet == _QUIET_ROUNDS[effort]:
                return

    def _split(self, group: Group, number: int, needs: list[str], error: EngineError) -> bool:
        """Whether every piece was reviewed."""
        pieces = halves(group)
        if not pieces:
            self._too_long[group[0].file.path] = error
        for piece in pieces or [group]:
            paths = paths_of(piece)
            if len(self._too_long) >= _HOPELESS_FILES or self._too_long.keys() >= set(paths):
                self._outcome.failures |= dict.fromkeys(paths, error)
            else:
                self._rounds(piece, number, needs)
        return self._outcome.failures.keys().isdisjoint(paths_of(group))

    def _place(self, claim: Claim, paths: Sequence[str]) -> Finding:
        revision = self._questions.revision
        files = [revision.files[path] for path in paths]
        unplaced = Finding(
            rule_id=f"{UNKNOWN_RULE}{claim.category}",
            path=claim.path,
            start_line=claim.start_line or 0,
            end_line=claim.end_line or 0,
            placement="general",
            severity=claim.severity,
            category=claim.category,
            confidence=claim.confidence,
            content=claim.content,
            existing_code=claim.existing_code,
            suggestion_code=claim.suggestion_code,
            source="model",
        )
        finding = anchor(unplaced, claim.cause, paths, revision.visible)
        cited = (claim.rule_id or "").strip("[] ").lower()
        # A rule counts only where it applies: on its own files, or for the group as a whole.
        scope = [file for file in files if file.path == finding.path] or files
        for rule, layer, _ in (
            p for file in scope for p in self._questions.rules_of(file) if cited
        ):
            if layer.kind != BUILT_IN and rule.id.lower() == cited:
                severity, category = (
                    rule.severity or claim.severity,
                    rule.category or claim.category,
                )
                unplaced = replace(unplaced, rule_id=rule.id, severity=severity, category=category)
                return anchor(unplaced, claim.cause, paths, revision.visible)
        return finding
