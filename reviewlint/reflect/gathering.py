"""Gather what a reflection reads."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from reviewlint.core.errors import UserError
from reviewlint.core.report import Finding
from reviewlint.core.text import digest
from reviewlint.core.tree import DiskTree
from reviewlint.git.repository import Project
from reviewlint.policy.dismissals import dismissals_in
from reviewlint.reflect.claude_transcripts import ClaudeTranscripts
from reviewlint.reflect.codex_transcripts import CodexTranscripts
from reviewlint.reflect.opencode_transcripts import OpenCodeTranscripts
from reviewlint.reflect.result import ReadItem
from reviewlint.reflect.tally import distinct
from reviewlint.reflect.transcripts import (
    Listed,
    Transcript,
    TranscriptSource,
    choose,
    main_checkout_of,
)
from reviewlint.report.store import ReportStore

_SOURCES = (ClaudeTranscripts, CodexTranscripts, OpenCodeTranscripts)


class Wanted(Struct, frozen=True, kw_only=True):
    # With none, every kept report.
    reports: Sequence[str]
    latest_transcripts: int
    # Ids or titles.
    transcripts: Sequence[str]
    all_projects: bool


class Gathered:
    """What the user names must be readable. Any other fault makes the reflection incomplete."""

    def __init__(self, wanted: Wanted, project: Project) -> None:
        self.errors: list[str] = []
        self.reports: list[ReadItem] = []
        dismissed = [
            replace(one.as_finding, dismissal="suppression", reason=one.reason)
            for one in dismissals_in(DiskTree(project.root, here=project.environment.directory))
        ]
        self.findings = distinct(
            [*self._read_reports(wanted.reports, ReportStore(project)), *dismissed]
        )
        self.transcripts: list[Transcript] = []
        if wanted.latest_transcripts or wanted.transcripts:
            self._read_transcripts(wanted, project)
        if not (self.reports or dismissed or self.transcripts or self.errors):
            raise UserError(
                "there is no report to learn from. Run a review first, name reports, "
                "or add --transcripts 5."
            )

    @property
    def transcript_sources(self) -> list[ReadItem]:
        return [
            ReadItem(
                transcript.listed.id,
                digest(msgspec.json.encode(transcript.turns)),
                {
                    "developer_messages": transcript.count("developer"),
                    "agent_messages": transcript.count("agent"),
                    "tool_calls": transcript.count("tool", "failed tool"),
                    "failed_tool_calls": transcript.count("failed tool"),
                },
            )
            for transcript in self.transcripts
        ]

    def _read_reports(self, named: Sequence[str], store: ReportStore) -> list[Finding]:
        findings: list[Finding] = []
        for reference in dict.fromkeys(named) or store.ids():
            try:
                report = store.load(reference)
            except UserError as error:
                if named:
                    raise
                self.errors.append(str(error))
                continue
            kept_as = store.path_of(reference).stem if store.is_id(reference) else None
            counts = {"findings": len(report.findings), "dismissed": len(report.dismissed)}
            self.reports.append(ReadItem(kept_as, digest(msgspec.json.encode(report)), counts))
            findings += [*report.dismissed, *report.findings]
        return findings

    def _read_transcripts(self, wanted: Wanted, project: Project) -> None:
        sources: dict[Listed, TranscriptSource] = {}
        faults: list[str] = []
        for kind in _SOURCES:
            source = kind(project.environment)
            try:
                sources |= dict.fromkeys(source.listing(), source)
            except UserError as error:
                faults.append(str(error))
        roots = project.root, main_checkout_of(project)
        ours = {x for x in sources if wanted.all_projects or x.belongs_to(*roots)}
        others = [listed for listed in sources if listed not in ours]
        try:
            chosen = choose(list(ours), others, wanted.latest_transcripts, wanted.transcripts)
        except UserError:
            if faults:  # what is missing may be among those that could not be listed
                raise UserError(" ".join(faults)) from None
            raise
        self.errors += faults
        for listed in chosen:
            try:
                self.transcripts.append(sources[listed].read(listed))
            except UserError as error:
                if not wanted.latest_transcripts:
                    raise
                self.errors.append(f"{listed.id}: {error}")
