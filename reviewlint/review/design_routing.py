"""Decide for each commit whether it also deserves a design review."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from reviewlint.changeset.rows import rendered
from reviewlint.config.settings import AutoDesignReview
from reviewlint.core.errors import UserError
from reviewlint.core.globs import matches
from reviewlint.core.regexes import find_matches
from reviewlint.core.report import DesignDecision, DesignReview
from reviewlint.core.secrets import mask
from reviewlint.core.text import as_data, count
from reviewlint.engines.base import EngineError, Failure
from reviewlint.engines.registry import takes_schema
from reviewlint.git.commits import line_counts
from reviewlint.llm.asking import Asker, Question
from reviewlint.llm.session import ModelSession
from reviewlint.review import prompts
from reviewlint.review.materials import Materials
from reviewlint.review.replies import ROUTING, plain_reason

_MESSAGE_LENGTH = 2000
_DIFF_LENGTH = 6000
_LISTED_FILES = 50


class _Facts(NamedTuple):
    commit: str | None
    message: str
    # Changed lines by path, without the files that a review skips. None if unreadable.
    lines: dict[str, int] | None


def route_design(materials: Materials, models: ModelSession | None) -> DesignReview:
    """Without `models`, as in a preview, what the heuristics leave open stays open."""
    settings = materials.policy.settings.auto_design_review
    facts = _facts(materials)
    decisions = [_by_heuristics(one, settings) for one in facts]
    undecided = [one for one, decision in zip(facts, decisions, strict=True) if decision is None]
    askers = _classifiers(materials, models) if models and undecided else []
    pool = ThreadPoolExecutor(max((asker.governor.limit for asker in askers), default=1))
    try:
        classified = pool.map(
            lambda one: _classify(one, materials, askers) if models else _open(one), undecided
        )
        return _counted([decision or next(classified) for decision in decisions])
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _facts(materials: Materials) -> list[_Facts]:
    skipped = {file.path for file in materials.revision.files.values() if file.skip}
    commits = materials.change.commits
    if not commits or not materials.change.head:
        lines = {
            file.path: sum(edit.old_count + edit.new_count for edit in file.change.edits)
            for file in materials.revision.files.values()
            if file.is_selected
        }
        return (
            [_Facts(materials.change.head, "", lines)] if materials.revision.files.values() else []
        )
    counts = line_counts(materials.change.workspace, [commit.oid for commit in commits])

    def is_reviewed(path: str) -> bool:
        selected = materials.change.selection.covers(
            path
        ) and not materials.policy.rules.excluded_by(path)
        return selected and path not in skipped and not materials.policy.any_version_excludes(path)

    reviewed = {
        oid: {path: lines for path, lines in files.items() if is_reviewed(path)}
        for oid, files in counts.items()
    }
    return [_Facts(commit.oid, commit.message, reviewed.get(commit.oid)) for commit in commits]


def _by_heuristics(facts: _Facts, settings: AutoDesignReview) -> DesignDecision | None:
    if facts.lines is None:
        return None
    with suppress(TimeoutError):
        trigger = _trigger(facts.lines, facts.message, settings)
        if reason := trigger or _skip(facts.lines, facts.message, settings):
            return DesignDecision(facts.commit, bool(trigger), "heuristic", plain_reason(reason))
    return None


def _trigger(lines: dict[str, int], message: str, settings: AutoDesignReview) -> str | None:
    if path := next((path for path in lines if matches(settings.trigger_paths, path)), None):
        return f"touches {path}"
    if (total := sum(lines.values())) >= settings.large_diff_lines:
        return f"changes {count(total, 'line')}"
    if len(lines) >= settings.large_file_count:
        return f"changes {count(len(lines), 'file')}"
    return _in_subject(settings.trigger_message_patterns, message)


def _skip(lines: dict[str, int], message: str, settings: AutoDesignReview) -> str | None:
    if (total := sum(lines.values())) < settings.min_diff_lines:
        return f"changes only {count(total, 'line')}"
    if all(matches(settings.skip_paths, path) for path in lines):
        return "touches only files within skip_paths"
    return _in_subject(settings.skip_message_patterns, message)


def _in_subject(patterns: Sequence[str], message: str) -> str | None:
    """A body mentions too much to go by, except for a `BREAKING CHANGE:` footer."""
    subject, _, body = message.partition("\n")
    text = subject[:_MESSAGE_LENGTH] + (" BREAKING CHANGE" if "\nBREAKING" in f"\n{body}" else "")
    for pattern in patterns:
        for start, end in (one.span() for one in find_matches(f"(?i){pattern}", text)):
            return f'the message says "{text[start:end]}"'
    return None


def _classifiers(materials: Materials, models: ModelSession) -> list[Asker]:
    settings = materials.policy.settings.auto_design_review
    own = materials.policy.settings.engine.lower()
    default = own if takes_schema(own) else None
    askers = []
    for name, model in (
        (settings.classify_engine or default, settings.classify_model),
        (settings.classify_backup_engine, settings.classify_backup_model),
    ):
        with suppress(UserError):  # no key or no CLI: reported as unavailable
            askers += [models.asker(name, model, purpose="classify")] if name else []
    return askers


def _classify(facts: _Facts, materials: Materials, askers: Sequence[Asker]) -> DesignDecision:
    lines = dict(list((facts.lines or {}).items())[:_LISTED_FILES])
    files = [materials.revision.files[path] for path in lines if path in materials.revision.files]
    share = _DIFF_LENGTH // max(1, len(files))
    commit = {
        "message": mask(facts.message)[:_MESSAGE_LENGTH],
        "changed_lines": lines if facts.lines is not None else "unknown",
        "diff_excerpts": {file.path: rendered(file.hunks)[:share] for file in files},
    }
    question = Question(ROUTING, prompts.ROUTING, f"The commit:\n{as_data(commit)}")
    # The public reason never quotes an engine's error, which may name hosts or accounts.
    reason = "unavailable"
    for asker in askers:
        try:
            answer = asker.ask(question)
        except EngineError as error:
            if error.failure is Failure.PENDING:
                return _open(facts)
            reasons = {Failure.TIMEOUT: "timed out", Failure.UNREACHABLE: "unavailable"}
            reason = reasons.get(error.failure, "failed")
            continue
        return DesignDecision(facts.commit, answer.design_review, "classifier", answer.reason)
    return DesignDecision(facts.commit, False, "classifier", reason, classifier_failed=True)


def _open(facts: _Facts) -> DesignDecision:
    return DesignDecision(facts.commit, None, "classifier", "left to the classifier")


def _counted(decisions: list[DesignDecision]) -> DesignReview:
    counts = {}
    for outcome, triggered in (("triggered", True), ("skipped", False)):
        deciders: list[str] = [
            decision.by for decision in decisions if decision.triggered is triggered
        ]
        counts[outcome] = len(deciders)
        counts |= {f"{outcome}_by_{by}": deciders.count(by) for by in ("heuristic", "classifier")}
    counts["classifier_failures"] = sum(decision.classifier_failed for decision in decisions)
    return DesignReview(tuple(decisions), counts)
