"""Merge findings that say the same thing about the same place."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec.structs import replace

from reviewlint.core.levels import FailOn, rank
from reviewlint.core.report import Evidence, Finding
from reviewlint.core.text import UNSPACED_LETTERS
from reviewlint.findings.placing import UNKNOWN_RULE, finalized

_FILLER = frozenset(
    """
    the and that this with for from when not are was can will which into its but has have than
    then does should would could may use used there they
    """.split()
)
# Who keeps the finding: a rule with a stable id before another tool, and that before a model.
_SOURCES = ("secret", "pattern", "sarif", "model")
_CONFIDENCES = ("high", "medium", "low")
# How many earlier findings at one place a finding is compared with, which keeps this linear.
_NEIGHBOURS = 50
_MERGED_EVIDENCE = 5


def merge_duplicates(findings: Iterable[Finding]) -> list[Finding]:
    by_path: dict[str | None, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda finding: finding.start_line):
        kept = by_path[finding.path]
        for index in range(len(kept) - 1, max(-1, len(kept) - 1 - _NEIGHBOURS), -1):
            if are_duplicates(kept[index], finding):
                kept[index] = _merged(kept[index], finding)
                break
        else:
            kept.append(finding)
    return [finding for kept in by_path.values() for finding in kept]


def are_duplicates(one: Finding, other: Finding) -> bool:
    if one.path != other.path or one.start_line > other.end_line or other.start_line > one.end_line:
        return False
    if one.commit or other.commit:
        return (one.fingerprint, one.content) == (other.fingerprint, other.content)
    if one.source == other.source != "model":
        same_place = (one.start_line, one.start_column) == (other.start_line, other.start_column)
        return same_place and (one.rule_id == other.rule_id or one.content == other.content)
    if one.placement != "line":
        return worded_alike(one, other)
    if one.rule_id == other.rule_id and not one.rule_id.startswith(UNKNOWN_RULE):
        return True
    if one.source != other.source and one.category == other.category:
        model, rule = (one, other) if one.source == "model" else (other, one)
        if model.source != "model" and rule.category == "security":
            return "sarif" in (one.source, other.source)  # two linters, one weakness
        subject = _words(re.sub(r"^[^-/]*|[-/_.]", " ", rule.rule_id))
        if model.source == "model" and subject & _words(model.content):
            return True
    return worded_alike(one, other, loosely=one.category == other.category)


def worded_alike(one: Finding, other: Finding, *, loosely: bool = False) -> bool:
    """Loosely is enough where the place and the category already agree."""
    words, other_words = _words(one.content), _words(other.content)
    shared = len(words & other_words)
    if loosely and shared >= 2 and shared >= 0.4 * min(len(words), len(other_words)):
        return True
    return one.content == other.content or shared > 0.6 * len(words | other_words)


@lru_cache(4096)
def _words(text: str) -> frozenset[str]:
    runs = [] if text.isascii() else re.findall(f"[{UNSPACED_LETTERS}]+", text)
    spaced = re.sub(f"[{UNSPACED_LETTERS}]+", " ", text) if runs else text
    # Where nothing marks the words, each pair of letters stands for one.
    pairs = {run[at : at + 2] for run in runs for at in range(max(1, len(run) - 1))}
    words = pairs | set(re.findall(r"\w{3,}|\d+", spaced.lower())) - _FILLER
    return frozenset(word.removesuffix("s") for word in words)


def _merged(one: Finding, other: Finding) -> Finding:
    def precedence(finding: Finding) -> tuple[object, ...]:
        doubt = _CONFIDENCES.index(finding.confidence)
        unknown_rule = finding.rule_id.startswith(UNKNOWN_RULE)
        return (
            _SOURCES.index(finding.source),
            doubt == 2,
            unknown_rule,
            rank(finding.severity),
            doubt,
        )

    first, second = sorted((one, other), key=precedence)
    if second.confidence == "low":
        return first
    same_code = first.existing_code == second.existing_code
    merged = replace(
        first,
        title=first.title or second.title,
        evidence=_united(first.evidence + second.evidence),
        severity=min(first.severity, second.severity, key=rank),
        pre_existing=first.pre_existing and second.pre_existing,
        suggestion_code=first.suggestion_code or (second.suggestion_code if same_code else None),
    )
    if first.source == second.source or second.content in first.content:
        return merged
    # The second opinion may be about something else on the line, so its words are kept.
    repeats = first.content in second.content
    content = second.content if repeats else f"{first.content}\n{second.content}"
    # Only a model's findings are carried into the next run, which may lack the other linter.
    is_models = second.source == "model" and (
        first.source == "sarif" or rank(second.severity) < rank(first.severity)
    )
    return replace(merged, content=content, source="model" if is_models else first.source)


def _united(evidence: Iterable[Evidence]) -> tuple[Evidence, ...]:
    """Each place once, with the first note on it. Removed code has no lines of its own."""
    places: dict[object, Evidence] = {}
    for one in evidence:
        places.setdefault((one.path, one.start_line, one.removed and one.code), one)
    return tuple(places.values())[:_MERGED_EVIDENCE]


def sorted_out(
    judged: Sequence[Finding], fail_on: FailOn
) -> tuple[tuple[Finding, ...], tuple[Finding, ...]]:
    """The report's findings and its dismissed ones."""
    dismissed = merge_duplicates(finding for finding in judged if finding.dismissal)
    final = finalized([*(f for f in judged if not f.dismissal), *dismissed], fail_on)
    return tuple(f for f in final if not f.dismissal), tuple(f for f in final if f.dismissal)
