"""What became of one report's findings in another."""

from collections import Counter
from collections.abc import Callable
from typing import Literal

from msgspec.structs import replace

from reviewlint.core.change import moved_files
from reviewlint.core.levels import FailOn
from reviewlint.core.report import Comparison, Finding, Report
from reviewlint.core.source import Sources
from reviewlint.findings.baseline import has_risen
from reviewlint.findings.following import MovedCode, is_restored, spans_of
from reviewlint.findings.matching import match_findings
from reviewlint.findings.placing import finalized

Fate = Literal["persisting", "resolved", "not_reviewed"]


def compare(
    before: Report,
    after: Report,
    fail_on: FailOn,
    sources: Sources,
    is_absent: Callable[[str], bool],
) -> Comparison:
    """`sources` gives a file as `after` saw it, if it can still be had.

    `is_absent` says whether a file outside the change of `after` did not exist then.
    """
    judge = Judge(before, after, sources, is_absent)
    later = [*after.findings, *after.dismissed]
    pairs = match_findings(before.findings, later, judge.renames, judge.is_gone)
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


def is_cleared(finding: Finding) -> bool:
    """A suppression or a doubt sets a finding aside, but does not resolve it."""
    return finding.dismissal in ("refuted", "addressed")


class Judge:
    """Decides about findings that the later report does not mention. Silence is no fix."""

    def __init__(
        self, before: Report, after: Report, sources: Sources, is_absent: Callable[[str], bool]
    ) -> None:
        self._before, self._after = before.manifest, after.manifest
        self._sources = sources
        self._is_absent = is_absent
        self._complete = after.status == "complete"
        self._files = {file.path: file for file in after.files}
        self._copies_resolved: Counter[tuple[str, str]] = Counter()
        edited = (p for p, oid in self._after.content.items() if oid != self._before.content.get(p))
        self._moved = MovedCode(edited, sources)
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
        if not looked_for or file is None or file.status != "reviewed":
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
