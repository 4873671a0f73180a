"""Bring a pull request's comments in line with a report. Doing it twice changes nothing."""

import time
from collections.abc import Sequence
from contextlib import suppress

from reviewlint.core.errors import UserError
from reviewlint.core.report import Finding, Report
from reviewlint.core.text import count
from reviewlint.forge.bodies import CommentBodies
from reviewlint.forge.protocol import Forbidden, Forge, Outage, Thread
from reviewlint.forge.threads import Fates, MarkedThread, fates_of
from reviewlint.git.repository import Project
from reviewlint.history.reviewed_files import files_as_reviewed
from reviewlint.report import summary

# Only the worst findings get a thread: more would bury the conversation.
_INLINE_COMMENTS = 50
_RETRY_SECONDS = (1, 4)


class Publication:
    def __init__(self, report: Report, pull: Forge, project: Project, label: str) -> None:
        if report.manifest.head is None:
            raise UserError("this report is not about commits. Publish one of `check --from`.")
        if report.manifest.shard:
            raise UserError("this report is one shard. Join them all with `reviewlint merge`.")
        self._report = report
        self._head = report.manifest.head
        self._pull = pull
        self._project = project
        self._comments = CommentBodies(report, label)
        self._posted = self._resolved = self._reopened = 0
        self._summary = "unchanged"
        self._may_resolve = True
        self.warnings: list[str] = []

    def run(self) -> str:
        """Say what was done. Raises Forbidden if the token may not comment."""
        for pause in _RETRY_SECONDS:
            # A write that failed may still have been stored, so a retry reads everything again.
            with suppress(Outage):
                return self._attempt()
            time.sleep(pause)
        return self._attempt()

    def _attempt(self) -> str:
        if (head := self._pull.head()) != self._head:
            raise UserError(
                f"this report is about {self._head[:12]}, but the head of {self._pull.name} is "
                f"{head[:12]}. Publish a review of that commit, as `check --to` names it."
            )
        fates = self._fates()
        placeable = [finding for finding in summary.new_findings(self._report) if finding.in_diff]
        wanted = [f for f in placeable[:_INLINE_COMMENTS] if f.fingerprint not in fates.commented]
        posted = self._add_threads(wanted)
        self._posted += len(posted)
        self._write_summary(fates.commented | {finding.fingerprint for finding in posted}, fates)
        self._update_threads(fates)
        return (
            f"{self._pull.name}: {count(self._posted, 'new comment')}, "
            f"{len(fates.commented):,} already there, {self._resolved:,} resolved, "
            f"{self._reopened:,} reopened; summary {self._summary}."
        )

    def _fates(self) -> Fates:
        threads = [
            MarkedThread(thread, marker)
            for thread in self._pull.own_threads()
            if (marker := self._comments.marker_in(thread.opening.body))
        ]
        with files_as_reviewed(self._report, self._project) as files:
            return fates_of(threads, self._report, files)

    def _add_threads(self, findings: Sequence[Finding]) -> Sequence[Finding]:
        """The findings that got a comment."""
        if not findings:
            return []
        comments = [*map(self._comments.inline, findings)]
        posted, refusal = self._pull.add_threads(self._head, comments)
        if refusal:
            which = "Some" if posted else "The"
            self.warnings.append(f"{which} findings are in the summary comment only. {refusal}")
        return [f for f, comment in zip(findings, comments, strict=True) if comment in posted]

    def _write_summary(self, commented: set[str], fates: Fates) -> None:
        body = self._comments.summary(commented, len(fates.unsettled))
        own = self._pull.own_comments()
        if existing := next((c for c in own if self._comments.is_summary(c.body)), None):
            if existing.body.strip() != body.strip():
                self._pull.edit_comment(existing, body)
                self._summary = "updated"
        elif _has_something_to_say(self._report):
            self._pull.add_comment(body)
            self._summary = "posted"
        else:
            self._summary = "not needed"

    def _update_threads(self, fates: Fates) -> None:
        """The marker changes last, so that a run that breaks off is finished by the next."""
        for thread, finding in fates.returned:
            self._set_resolved(thread, False)
            self._pull.edit_thread(thread, self._comments.open(finding))
            self._reopened += 1
        for thread, marker in fates.resolved:
            self._set_resolved(thread, True)
            self._pull.edit_thread(thread, self._comments.resolved(marker))
            self._resolved += 1

    def _set_resolved(self, thread: Thread, resolved: bool) -> None:
        if self._may_resolve and thread.resolved != resolved:
            try:
                self._pull.set_resolved(thread, resolved)
            except Forbidden:
                self._may_resolve = False
                self.warnings.append(
                    "Comments say what is resolved, but their threads stay as they are: "
                    + self._pull.cannot_resolve
                )


def _has_something_to_say(report: Report) -> bool:
    """A change that was always clean gets no comment."""
    findings = summary.new_findings(report) or summary.newly_suppressed(report)
    notes = [note for note in report.notes if not note.startswith(summary.CONVENTIONS_CUT)]
    return bool(findings or notes or report.status == "incomplete")
