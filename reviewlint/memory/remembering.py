"""One reviewer's memory of a change: recalled before the model is asked, and kept after."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from typing import NamedTuple, get_args

from msgspec.structs import replace

from reviewlint.changeset.filter import ChangedFile
from reviewlint.changeset.revision import Revision, masked_source
from reviewlint.context.lookup import Sight
from reviewlint.core.change import Blob, FileChange
from reviewlint.core.errors import UserError
from reviewlint.core.levels import Effort
from reviewlint.core.report import Finding, Reuse
from reviewlint.core.source import SourceFile
from reviewlint.findings.causes import names_changed_code
from reviewlint.findings.following import MovedCode
from reviewlint.memory.entries import FileReview, HeldFinding
from reviewlint.memory.holding import context_of, held_findings, is_on_added_lines
from reviewlint.memory.recollection import Recollection, nearest, shares_an_edit, state_of
from reviewlint.memory.reliances import Reliances, sitting_of
from reviewlint.memory.replaying import base_lines, digest_of, reviewed_edits
from reviewlint.memory.shelf import Shelf

_EFFORTS: tuple[Effort, ...] = get_args(Effort)


class Conclusion(NamedTuple):
    """What the review of one group came to."""

    paths: Sequence[str]
    effort: Effort
    sights: Sequence[Sight]
    findings: Sequence[Finding]
    verified: Collection[str]
    failed: Collection[str]


class Standards(NamedTuple):
    """What this run asks of a review."""

    effort: Effort
    shape: Callable[[ChangedFile], str]
    needs_verdict: Callable[[Finding], bool]
    # Whether the rule that a finding cites is still in force.
    upholds: Callable[[Finding], bool]


class Memory:
    def __init__(
        self, revision: Revision, shelf: Shelf, files: Iterable[ChangedFile], standards: Standards
    ) -> None:
        self._revision = revision
        self._shelf = shelf
        self._files = {file.path: file for file in files}
        self._standards = standards
        self._shape = cache(lambda path: standards.shape(self._files[path]))
        self._prepared: dict[str, FileReview] = {}
        self._reliances = Reliances(revision, shelf)
        self._recalled = self._recall()
        # The files that hold each finding, by its fingerprint.
        self._owners: dict[str, set[str]] = defaultdict(set)
        # What has something left to read, with only that as its hunks.
        self.unread = list(filter(None, map(self._unread_part, self._files.values())))
        # Earlier findings: those that stay as they are, and those to verify.
        self.held: list[HeldFinding] = []
        self.doubted: list[HeldFinding] = []
        # Open findings whose code has just been edited, which may or may not have mended it.
        self.lapsed: list[Finding] = []
        self._sort_out_findings()

    @property
    def reuse(self) -> dict[str, Reuse]:
        return {path: "part" if one.edits else "whole" for path, one in self._recalled.items()}

    @property
    def messages_told(self) -> set[str]:
        """Digests of the commit messages that came with what was reviewed."""
        keys = {key for path in self._recalled for key in self._sittings(path)}
        return {one for key in keys if (s := self._shelf.sitting(key)) for one in s.messages}

    def prepare(self) -> None:
        """The slow part of `keep`, which can be done while the model is at work."""
        for source in self._revision.read_each(file.path for file in self.unread):
            self._prepared[source.path] = self._describe(source)

    def keep(self, conclusions: Sequence[Conclusion]) -> None:
        findings = self._findings_by_owner(conclusions)
        sittings: dict[str, list[str]] = defaultdict(list)
        efforts: dict[str, list[Effort]] = defaultdict(list)
        for conclusion in (one for one in conclusions if one.paths):
            key = self._shelf.keep_sitting(
                sitting_of(self._revision, conclusion.paths, conclusion.sights)
            )
            for path in conclusion.paths:
                sittings[path].append(key)
                efforts[path].append(conclusion.effort)
        failed = {path for conclusion in conclusions for path in conclusion.failed}
        failed |= {file.path for file in self.unread if file.path not in efforts}
        for path in (one for one in self._files if one not in failed or findings[one]):
            earlier = self._recalled[path].reviews if path in self._recalled else ()
            reached = (*efforts[path], *(one.effort for one in earlier if one.effort))
            review = replace(
                self._bare_review(path),
                effort=None if path in failed else min(reached, key=_EFFORTS.index),
                sittings=tuple(dict.fromkeys((*self._sittings(path), *sittings[path]))),
                findings=tuple(findings[path]),
            )
            self._shelf.keep(path, review)

    def _recall(self) -> dict[str, Recollection]:
        recalled = {}
        for path in self._files:
            usable = [one for one in self._shelf.reviews(path) if self._is_usable(path, one)]
            if found := self._nearest(path, usable):
                recalled[path] = found

        def is_continued(path: str, key: str) -> bool:
            found = recalled.get(path)
            return bool(
                found
                and found.is_accounted_for
                and any(key in one.sittings for one in found.reviews)
            )

        while True:
            is_lost = cache(partial(self._reliances.has_lost_a_peer, is_continued=is_continued))
            lost = [
                path
                for path, found in recalled.items()
                if any(is_lost(key) for review in found.reviews for key in review.sittings)
            ]
            if not lost:
                return recalled
            for path in lost:
                del recalled[path]

    def _is_usable(self, path: str, review: FileReview) -> bool:
        return (
            review.effort in _EFFORTS[_EFFORTS.index(self._standards.effort) :]
            and review.shape == self._shape(path)
            and self._reliances.are_intact(path, review)
        )

    def _nearest(self, path: str, reviews: Sequence[FileReview]) -> Recollection | None:
        def read(content: str) -> Sequence[str]:
            with suppress(UserError):
                blob = Blob(path, content)
                text = self._revision.version(blob).text
                return masked_source(FileChange(path, blob, blob), text).lines
            return ()

        return nearest(reviews, self._files[path], self._revision.source, read)

    def _unread_part(self, file: ChangedFile) -> ChangedFile | None:
        if not (found := self._recalled.get(file.path)):
            return file
        source = self._revision.source(file.path) if found.edits else None
        return found.unread_part(file, source) if source else None

    def _sittings(self, path: str) -> list[str]:
        reviews = self._recalled[path].reviews if path in self._recalled else ()
        return [key for review in reviews for key in review.sittings]

    def _sort_out_findings(self) -> None:
        revision, unread = self._revision, {file.path for file in self.unread}
        moved = MovedCode(unread, revision.source)
        news = [file.since for file in self.unread if file.since]
        by_words: dict[tuple[str, str], HeldFinding] = {}
        for path in self._files:
            for held in self._earlier_findings(path, moved):
                if self._standards.upholds(held.finding):
                    by_words.setdefault((held.finding.fingerprint, held.finding.content), held)
                    self._owners[held.finding.fingerprint].add(path)
        for held in by_words.values():
            finding, owners = held.finding, self._owners[held.finding.fingerprint]
            has_changed = held.context != context_of(finding, revision)
            is_stale = (
                has_changed
                # Where no added line shows the fault, any edit of its files may mend it.
                or not (is_on_added_lines(finding, revision) or unread.isdisjoint(owners))
                or not self._recalled.keys() >= owners
                or names_changed_code(finding.content, news)
            )
            if finding.dismissal == "refuted":
                is_doubted = held.was_cleared and has_changed
            else:
                is_open = not finding.dismissal and not finding.pre_existing
                is_due = not held.is_verified and self._standards.needs_verdict(finding)
                is_doubted = is_due or (is_stale and is_open)
            if is_doubted:
                opened = replace(finding, dismissal=None, reason=None)
                self.doubted.append(replace(held, finding=opened, was_cleared=is_stale))
            else:
                self.held.append(held)

    def _earlier_findings(self, path: str, moved: MovedCode) -> Iterable[HeldFinding]:
        """Whatever the effort and the rules were: a new look is no reason to drop one."""
        change = self._files[path].change
        names = filter(None, (path, change.old_path))
        reviews = list(chain(*map(self._shelf.reviews, names)))
        if not reviews:
            renamed = self._shelf.reviews(change.content_hash)
            reviews = [one for one in renamed if not self._revision.change.tree.blob(one.path)]
        if not any(one.findings for one in reviews) or not (source := self._revision.source(path)):
            return ()
        closest, used = self._nearest(path, reviews), self._recalled.get(path)
        kin = [review for one in (closest, used) if one for review in reversed(one.reviews)]
        kin = kin or [one for one in reviews if shares_an_edit(one, source)][:1]
        held = list(held_findings(source, kin, reviews, self._revision, moved))
        standing = {one.finding.content for one in held}
        earlier = (
            one.finding for review in kin[:1] for one in review.findings if one.finding.path == path
        )
        self.lapsed += [f for f in earlier if not f.dismissal and f.content not in standing]
        return held

    def _findings_by_owner(
        self, conclusions: Sequence[Conclusion]
    ) -> Mapping[str, list[HeldFinding]]:
        by_owner: dict[str, list[HeldFinding]] = defaultdict(list)
        doubted = {held.finding.fingerprint: held for held in self.doubted}
        spoken_of = set()
        for conclusion in conclusions:
            for finding in conclusion.findings:
                earlier = doubted.get(finding.fingerprint)
                is_verified = finding.fingerprint in conclusion.verified
                # One that was due for a verdict and got none is due again next time.
                is_overdue = earlier and earlier.was_cleared and not is_verified
                held = HeldFinding(
                    finding,
                    "" if is_overdue else context_of(finding, self._revision),
                    is_verified,
                    bool(earlier and earlier.was_cleared),
                )
                spoken_of.add(finding.fingerprint)
                owners = self._owners[finding.fingerprint] | (
                    {finding.path or ""} & self._files.keys()
                )
                is_at_home = finding.path in owners and (
                    finding.in_diff or finding.placement == "file"
                )
                for path in owners if is_at_home or earlier else owners.union(conclusion.paths):
                    by_owner[path].append(held)
        for held in self.held:
            if not (held.finding.dismissal and held.finding.fingerprint in spoken_of):
                for path in self._owners[held.finding.fingerprint]:
                    by_owner[path].append(held)
        return by_owner

    def _bare_review(self, path: str) -> FileReview:
        state, found = state_of(self._files[path].change), self._recalled.get(path)
        if found and found.reviews[0].state == state and found.reviews[0].edits[0].text is not None:
            return found.reviews[0]
        if path in self._prepared:
            return self._prepared[path]
        source = self._revision.source(path)
        assert source
        return self._describe(source)

    def _describe(self, source: SourceFile) -> FileReview:
        return FileReview(
            path=source.path,
            state=state_of(source.change),
            shape=self._shape(source.path),
            effort=None,
            old=digest_of(base_lines(source)),
            new=digest_of(source.lines),
            content=source.change.content_hash,
            edits=reviewed_edits(source),
            sittings=(),
            findings=(),
        )
