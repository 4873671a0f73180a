"""Review one group: an investigation in rounds, then verification of what would block."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from reviewlint.changeset.groups import Group, halves, paths_of
from reviewlint.context.lookup import Sight
from reviewlint.core.report import Finding
from reviewlint.core.text import digest
from reviewlint.engines.base import EngineError, Failure
from reviewlint.findings.anchoring import anchor, anchor_exhibit
from reviewlint.findings.duplicates import merge_duplicates
from reviewlint.findings.placing import UNKNOWN_RULE
from reviewlint.llm.asking import Asker
from reviewlint.review import prompts
from reviewlint.review.conversation import Conversation
from reviewlint.review.questions import Opening, Questions
from reviewlint.review.replies import Claim, ReviewReply
from reviewlint.review.verification import needs_verdict, verify

# With this many files too long even in their smallest pieces, splitting further is no use.
_HOPELESS_FILES = 2


class GroupOutcome(Struct):
    # Dismissed ones too.
    findings: list[Finding] = []
    failures: dict[str, EngineError] = {}
    notes: list[str] = []
    # For memory: the group's files, what was looked up for them, and what got a verdict.
    paths: tuple[str, ...] = ()
    sights: list[Sight] = []
    verified: set[str] = set()


def group_reviews(
    questions: Questions,
    asker: Asker,
    groups: Sequence[Group],
    openings: Sequence[Opening],
    carried: Sequence[Finding],
) -> list[Callable[[], GroupOutcome]]:
    """The work for each group, and for carried findings in files that no group holds."""
    group_of = {path: n for n, group in enumerate(groups) for path in paths_of(group)}
    carried_by_group: dict[int | None, list[Finding]] = defaultdict(list)
    for finding in carried:
        number = group_of.get(finding.path) if finding.path else (0 if groups else None)
        carried_by_group[number].append(finding)
    work: list[tuple[Group, Opening | None, list[Finding]]] = [
        (group, openings[number], carried_by_group[number]) for number, group in enumerate(groups)
    ]
    work += [((), None, carried_by_group[None])] if carried_by_group[None] else []
    return [partial(GroupReview(questions, asker).run, *one) for one in work]


class GroupReview:
    def __init__(self, questions: Questions, asker: Asker) -> None:
        self._questions = questions
        self._asker = asker
        self._settings = questions.policy.settings
        self._outcome = GroupOutcome()
        self._too_long: dict[str, EngineError] = {}

    def run(
        self, group: Group, opening: Opening | None, carried: Sequence[Finding]
    ) -> GroupOutcome:
        """`carried` are open findings of an earlier run, which only verification can clear."""
        outcome = self._outcome
        outcome.paths = paths_of(group)
        if opening:
            self._asker.ledger.promise(-opening.least_tokens)
            self._investigate(group, opening)
            if self._settings.effort == "high" and not outcome.failures:
                self._look_again(group)
        withdrawn = [finding for finding in outcome.findings if finding.dismissal]
        found = merge_duplicates([*carried, *(f for f in outcome.findings if not f.dismissal)])
        earlier = {finding.fingerprint for finding in carried}
        doubted, others = list[Finding](), list[Finding]()
        for finding in found:
            (
                doubted
                if finding.fingerprint in earlier or needs_verdict(finding, self._settings)
                else others
            ).append(finding)
        if doubted and not outcome.failures:
            doubted = self._verified(group, doubted, earlier)
        guess = {"dismissal": "low_confidence", "reason": "the model's confidence is low"}
        others = [replace(f, **guess) if f.confidence == "low" else f for f in others]
        outcome.findings = doubted + others + withdrawn
        return outcome

    def _look_again(self, group: Group) -> None:
        known = [finding for finding in self._outcome.findings if not finding.dismissal]
        opening = self._questions.second_opening(group, known, self._asker.ledger.deadline)
        if opening.question.tokens <= self._settings.max_tokens:
            self._investigate(group, opening)

    def _verified(
        self, group: Group, candidates: list[Finding], earlier: set[str]
    ) -> list[Finding]:
        verified, errors = verify(self._questions, self._asker, group, candidates, earlier)
        self._outcome.verified = set() if errors else {one.fingerprint for one in verified}
        self._outcome.notes += [
            f"Verification failed, so the candidates stand: {error}"
            for error in errors
            if error.failure not in (Failure.PENDING, Failure.CANCELLED)
        ]
        # A verdict that is still to come is not a failed one: the group is not done.
        for error in (error for error in errors if error.failure is Failure.PENDING):
            self._outcome.failures |= dict.fromkeys(paths_of(group), error)
        return verified

    def _investigate(self, group: Group, opening: Opening) -> None:
        paths, settings = paths_of(group), self._settings
        talk = Conversation(self._asker, *opening, settings.max_tokens)
        # Remembers that the halves were answered, so that a rerun goes straight to them.
        split_key = digest(self._asker.key(opening.question), "split")
        # By the numbers that the model knows them by, from 1.
        found: list[Finding] = []
        try:
            if self._asker.cache.get(split_key):
                raise EngineError(Failure.TOO_LONG, "the reply was cut at the token limit")
            for reply in talk:
                self._take(reply, found, group)
                talk.remark = prompts.findings_so_far(found)
        except EngineError as error:
            if error.failure is not Failure.TOO_LONG:
                self._outcome.failures |= dict.fromkeys(paths, error)
            # A rerun that went straight to the halves would lose what was found before them.
            elif self._split(group, error) and not found:
                self._asker.cache.put(split_key, "true")
        self._outcome.findings += found
        self._outcome.sights += opening.finder.sights

    def _take(self, reply: ReviewReply, found: list[Finding], group: Group) -> None:
        """Only what a reply says of an earlier finding changes it. Silence withdraws nothing."""
        known = len(found)
        for number, reason in ((one.id, one.reason) for one in reply.withdrawn if one.id <= known):
            found[number - 1] = replace(
                found[number - 1], dismissal="refuted", reason=f"withdrawn: {reason}"
            )
        corrected = set()
        for claim in reply.findings:
            finding = self._place(claim, group)
            if claim.replaces and claim.replaces <= known and claim.replaces not in corrected:
                corrected.add(claim.replaces)
                found[claim.replaces - 1] = finding
            elif finding not in found[:known]:
                found.append(finding)

    def _split(self, group: Group, error: EngineError) -> bool:
        """Whether every piece was reviewed."""
        pieces = halves(group)
        if not pieces:
            self._too_long[group[0].file.path] = error
        for piece in pieces or [group]:
            paths = paths_of(piece)
            if len(self._too_long) >= _HOPELESS_FILES or self._too_long.keys() >= set(paths):
                self._outcome.failures |= dict.fromkeys(paths, error)
            else:
                self._investigate(piece, self._questions.opening(piece))
        return self._outcome.failures.keys().isdisjoint(paths_of(group))

    def _place(self, claim: Claim, group: Group) -> Finding:
        revision, paths = self._questions.revision, paths_of(group)
        since = {part.file.path: part.file.since for part in group}

        def placed(unplaced: Finding) -> Finding:
            finding = anchor(unplaced, claim.cause, paths, revision.visible)
            if finding.placement == "line" and not finding.pre_existing:
                return finding
            # It may be about lines that an earlier push added, and this one removes.
            again = anchor(
                unplaced, claim.cause, paths, lambda p: since.get(p) or revision.visible(p)
            )
            if again.placement != "line" or again.pre_existing:
                return finding
            source = revision.source(again.path or "")
            hunk = source.hunk_at(again.start_line, again.end_line) if source else range(0)
            return replace(again, in_diff=again.start_line in hunk and again.end_line in hunk)

        exhibits = (
            anchor_exhibit(e.path, e.line, e.code, e.note, paths, revision.visible)
            for e in claim.evidence
        )
        unplaced = Finding(
            rule_id=f"{UNKNOWN_RULE}{claim.category}",
            path=claim.path,
            start_line=claim.start_line or 0,
            end_line=claim.end_line or 0,
            placement="general",
            severity=claim.severity,
            category=claim.category,
            confidence=claim.confidence,
            title=claim.title,
            content=claim.content,
            evidence=tuple(dict.fromkeys(filter(None, exhibits))),
            existing_code=claim.existing_code,
            suggestion_code=claim.suggestion_code,
            source="model",
        )
        finding = placed(unplaced)
        cited = (claim.rule_id or "").strip("[] ").lower()
        # A rule counts only where it applies: on its own files, or for the group as a whole.
        scope = [finding.path] if finding.path and finding.path in paths else paths
        rules = (
            one.rule for path in scope for one in self._questions.rules_of(revision.files[path])
        )
        if cited and (rule := next((rule for rule in rules if rule.id.lower() == cited), None)):
            severity, category = rule.severity or claim.severity, rule.category or claim.category
            unplaced = replace(unplaced, rule_id=rule.id, severity=severity, category=category)
            return placed(unplaced)
        return finding
