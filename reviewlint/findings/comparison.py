"""What became of one report's findings in another."""

from collections import Counter
from collections.abc import Callable
from typing import Literal, NamedTuple

from msgspec.structs import replace

from reviewlint.core.change import moved_files
from reviewlint.core.levels import FailOn
from reviewlint.core.report import Comparison, FileResult, Finding, Manifest, Report
from reviewlint.core.source import Sources
from reviewlint.core.text import named_files
from reviewlint.findings.baseline import has_risen
from reviewlint.findings.following import MovedCode, is_restored, spans_of
from reviewlint.findings.pairing import match_findings
from reviewlint.findings.placing import finalized
from reviewlint.findings.unmasking import ValueReader, with_values

Fate = Literal["persisting", "resolved", "not_reviewed"]
_MUST_AGREE = {
    "engine": "engine",
    "model": "model",
    "effort": "effort",
    "profile": "profile",
    "profile_hash": "profile",
    "rules_hash": "rules",
    "background_hash": "background",
    "tool_version": "reviewlint version",
}


class ReviewedFiles(NamedTuple):
    """What the repository still knows of the files that a report read."""

    sources: Sources
    # Whether a file outside the report's change did not exist then.
    is_absent: Callable[[str], bool]
    secrets_in: ValueReader


def compare(before: Report, after: Report, fail_on: FailOn, files: ReviewedFiles) -> Comparison:
    """`files` are those of `after`."""
    judge = Judge(before, after, files)
    later = [*after.findings, *after.dismissed]
    pairs = match_findings(
        with_values(before.findings, before.manifest.content, files.secrets_in),
        with_values(later, after.manifest.content, files.secrets_in),
        judge.renames,
        judge.is_gone,
    )
    fates: dict[str, list[Finding]] = {fate: [] for fate in Comparison.__struct_fields__}
    for index, finding in enumerate(later):
        old = before.findings[pairs[index]] if index in pairs else None
        if finding.dismissal and old:
            fates["resolved" if is_cleared(finding) else "persisting"].append(finding)
        elif not finding.dismissal:
            fates["persisting" if old and not has_risen(old, finding, fail_on) else "new"].append(
                finding
            )
    matched = set(pairs.values())
    for index, old in enumerate(before.findings):
        if index not in matched:
            fates[judge.fate_of(old)].append(old)
    states = {"new": "new", "resolved": "absent"}
    return Comparison(
        **{
            fate: finalized(
                (replace(f, baseline_state=states.get(fate, "unchanged")) for f in findings),
                fail_on,
            )
            for fate, findings in fates.items()
        }
    )


def differences(before: Manifest, now: Manifest) -> list[str]:
    """What keeps two runs from being parts of one review."""
    found = {name for key, name in _MUST_AGREE.items() if getattr(before, key) != getattr(now, key)}
    if edited := edited_files(before.content, now.content):
        found.add(f"content ({named_files(edited)})")
    elif before.base != now.base:
        found.add("base commit")
    return sorted(found)


def edited_files(before: dict[str, str], now: dict[str, str]) -> list[str]:
    return sorted({path for path, _ in before.items() ^ now.items()})


def is_cleared(finding: Finding) -> bool:
    """A suppression or a doubt sets a finding aside, but does not resolve it."""
    return finding.dismissal in ("refuted", "addressed")


def _was_read(file: FileResult, finding: Finding) -> bool:
    """The secret rules read what a model is spared."""
    is_searched = file.status == "skipped" and file.reason not in ("excluded", "binary")
    return file.status == "reviewed" or (is_searched and finding.source == "secret")


class Judge:
    """Decides about findings that the later report does not mention. Silence is no fix."""

    def __init__(self, before: Report, after: Report, files: ReviewedFiles) -> None:
        self._before, self._after = before.manifest, after.manifest
        self._sources, self._is_absent, _ = files
        self._complete = after.status == "complete"
        self._files = {file.path: file for file in after.files}
        self._copies_resolved: Counter[tuple[str, str]] = Counter()
        edited = (p for p, oid in self._after.content.items() if oid != self._before.content.get(p))
        self._moved = MovedCode(edited, files.sources)
        cited = {finding.path for finding in before.findings}
        gone = {p: oid for p, oid in self._before.content.items() if p in cited and self.is_gone(p)}
        self.renames = moved_files(gone, self._after.content, self._before.content) | after.renames

    def is_gone(self, path: str) -> bool:
        if content := self._after.content.get(path):
            return content.startswith("deleted:")
        return self._after.selection.covers(path) and self._is_absent(path)

    def fate_of(self, finding: Finding) -> Fate:
        fate = self._fate_in_place(finding)
        return "persisting" if fate == "resolved" and self._has_moved(finding) else fate

    def _fate_in_place(self, finding: Finding) -> Fate:
        looked_for = finding.source != "model" or self._after.engine != "builtin"
        if finding.commit:  # only rewriting the history takes it out
            return "resolved" if self._same_base and self._complete else "not_reviewed"
        if finding.path is None:
            return "persisting" if looked_for and self._complete else "not_reviewed"
        path = self.renames.get(finding.path, finding.path)
        if self.is_gone(path) and not finding.removed:
            return "resolved"
        if path not in self._after.content:
            # With the same base, a file that has left the change was reverted.
            reverted = (
                self._same_base and finding.path in self._before.content
            ) and self._after.selection.covers(path)
            return "resolved" if reverted and not finding.pre_existing else "not_reviewed"
        file = self._files.get(path)
        if not looked_for or file is None or not _was_read(file, finding):
            return "not_reviewed"
        if self._before.content.get(finding.path) == self._after.content[path]:
            return "persisting"
        saw_the_same_lines = self._same_base or self._after.selection.mode == "scan"
        same_rules = self._before.rules_hash == self._after.rules_hash
        if finding.source in ("pattern", "secret") and saw_the_same_lines and same_rules:
            return "resolved"  # a rule that is silent has no match
        return self._by_its_code(finding, path)

    def _has_moved(self, finding: Finding) -> bool:
        """A rule would have matched again in the other file; a model may be silent there."""
        is_followed = finding.source == "model" and not finding.removed
        return is_followed and bool(self._moved.file_with(finding.existing_code, finding.path))

    @property
    def _same_base(self) -> bool:
        """Both are reviews of a change from one commit, and of the same kind of change."""
        before, after = self._before.selection, self._after.selection
        same_kind = (before.mode, before.from_rev) == (after.mode, after.from_rev)
        return same_kind and after.mode != "scan" and self._before.base == self._after.base

    def _by_its_code(self, finding: Finding, path: str) -> Fate:
        if not (code := finding.existing_code):
            return "persisting"
        if (source := self._sources(path)) is None:
            return "not_reviewed"
        if finding.removed:
            return "resolved" if is_restored(finding, source) else "persisting"
        copies = len(spans_of(code, source))
        self._copies_resolved[path, code] += 1
        is_gone = not copies or self._copies_resolved[path, code] <= finding.copies - copies
        return "resolved" if is_gone else "persisting"
