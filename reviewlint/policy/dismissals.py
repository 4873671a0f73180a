"""The findings that people have overruled. They are trusted exactly as suppressions are."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from reviewlint.config.layers import read_toml
from reviewlint.core.documents import to_record
from reviewlint.core.errors import UserError
from reviewlint.core.known import DISMISSALS_FILE, KnownFinding
from reviewlint.core.report import Finding
from reviewlint.core.secrets import mask
from reviewlint.core.source import Sources
from reviewlint.core.text import one_line
from reviewlint.core.tree import Tree
from reviewlint.findings.baseline import Recognition
from reviewlint.findings.following import spans_of
from reviewlint.findings.pairing import same_concern
from reviewlint.git.selection import Change
from reviewlint.git.trees import GitTree
from reviewlint.policy.policy import Policy


class _File(Struct):
    dismissed: tuple[KnownFinding, ...] = ()


class ThreadReply(Struct, frozen=True):
    """A dismissal that someone with write access gave in a finding's thread."""

    known: KnownFinding
    is_by_author: bool


class _Decision(NamedTuple):
    known: KnownFinding
    is_new: bool
    # The change's own author made it, and is not trusted.
    is_doubted: bool
    is_reply: bool = False


def dismissals_in(tree: Tree) -> tuple[KnownFinding, ...]:
    name = tree.name(DISMISSALS_FILE)
    return to_record(read_toml(tree.read(DISMISSALS_FILE) or b"", name), _File, name).dismissed


class Dismissals:
    def __init__(self, policy: Policy, change: Change, replies: Sequence[ThreadReply] = ()) -> None:
        self._change = change
        self._refuses_new = policy.settings.new_suppressions == "gate"
        untrusted = policy.versions.untrusted
        self._present = dismissals_in(untrusted or policy.tree)
        self._decisions = [
            _Decision(one, is_new := one not in self._merged, is_new and untrusted is not None)
            for one in self._present
        ] + [_Decision(one.known, True, one.is_by_author, True) for one in replies]
        self.notes: list[str] = []

    def __bool__(self) -> bool:
        return bool(self._decisions)

    def merged_for(self, path: str) -> list[KnownFinding]:
        return self._merged_by_path.get(path, [])

    def apply(
        self, findings: Sequence[Finding], recognition: Recognition, sources: Sources
    ) -> list[Finding]:
        judged = list(findings)
        # Those that count come first, so that one that does not cannot take their finding.
        for is_refused in (False, True):
            decisions = {
                d.known: d for d in self._decisions if bool(self._objection(d)) == is_refused
            }
            standing = [
                at for at, finding in enumerate(judged) if decisions and not finding.dismissal
            ]
            pairs = recognition.pairs(list(decisions), [judged[at] for at in standing])
            for index, known in pairs.items():
                if _still_applies(known, finding := judged[standing[index]], sources):
                    judged[standing[index]] = self._judged(finding, decisions[known])
        return judged

    def _judged(self, finding: Finding, decision: _Decision) -> Finding:
        known = decision.known
        who = f" by {one_line(known.by, 60)}" if known.by else ""
        where = "its thread" if decision.is_reply else DISMISSALS_FILE
        if objection := self._objection(decision):
            self.notes.append(f"The dismissal of {known.id[:8]}{who} in {where} {objection}")
            return finding
        reason = one_line(mask(known.reason), 300) or "no reason given"
        return replace(
            finding,
            dismissal="new_suppression"
            if decision.is_doubted or decision.is_reply
            else "suppression",
            reason=f"dismissed{who} in {where}: {reason}",
            waived=decision.is_new,
        )

    def _objection(self, decision: _Decision) -> str | None:
        if decision.is_doubted and self._refuses_new:
            return 'does not count, since it is the author\'s and new_suppressions is "gate".'
        needs_reason = decision.is_doubted or decision.is_reply
        return "needs a reason." if needs_reason and not decision.known.reason.strip() else None

    @cached_property
    def _merged(self) -> set[KnownFinding]:
        change = self._change
        if not self._present or change.selection.mode == "scan":
            return set(self._present)
        before = GitTree(change.workspace, change.base or change.workspace.empty_tree)
        with suppress(UserError):  # the change may be the one that mends the file
            return set(dismissals_in(change.trusted_tree or before))
        return set()

    @cached_property
    def _merged_by_path(self) -> dict[str | None, list[KnownFinding]]:
        by_path = defaultdict(list)
        for known in filter(self._merged.__contains__, self._present):
            by_path[known.path].append(known)
        return by_path


def _still_applies(known: KnownFinding, finding: Finding, sources: Sources) -> bool:
    """A quote may be drawn wider or narrower, but an edit to the dismissed code ends the matter."""
    if not same_concern(known.as_finding, finding):
        return False
    if not known.code or known.removed or known.source == "secret":
        return True
    source = sources(finding.path or "")
    spans = spans_of(known.code, source) if source else []
    return any(span.start <= finding.end_line and finding.start_line < span.stop for span in spans)
