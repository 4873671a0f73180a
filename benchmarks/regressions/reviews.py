"""A run's review of one case: reviewlint driven through its handoff engine, or an agent's."""

import os
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import msgspec
from click import ClickException

from benchmarks.regressions.build import borrow_history
from benchmarks.regressions.cases import Case, digest
from benchmarks.regressions.work import Run, Work, load, save


class Finding(msgspec.Struct, frozen=True, kw_only=True):
    path: str | None = None
    start_line: int | None = None
    severity: Literal["critical", "high", "medium", "low"]
    title: str | None = None
    content: str
    gates: bool = False

    @property
    def place(self) -> str:
        return ":".join(str(part) for part in (self.path, self.start_line) if part) or "general"

    @property
    def text(self) -> str:
        """One paragraph, since its layout could show which reviewer wrote it."""
        title = f"{self.title.rstrip('. ')}." if self.title else ""
        return " ".join(f"{title} {self.content}".split())

    @property
    def id(self) -> str:
        return digest(self.place, self.text)


class Pending(msgspec.Struct, frozen=True):
    id: str
    file: str
    paths: tuple[str, ...] = ()


class Usage(msgspec.Struct, frozen=True):
    input_tokens: int = 0


class Report(msgspec.Struct, frozen=True):
    """The part of reviewlint's JSON report that is measured."""

    status: str
    findings: tuple[Finding, ...] = ()
    dismissed: tuple[Finding, ...] = ()
    usage: Usage = Usage()
    pending: tuple[Pending, ...] = ()


@dataclass(frozen=True)
class Review:
    work: Work
    run: Run
    case: Case
    is_first_push: bool = False

    def pushes(self) -> list["Review"]:
        """In their order. They share a repository, and so a cache."""
        if self.run.pushes and not self.is_first_push:
            return [replace(self, is_first_push=True), self]
        return [self]

    def finished(self) -> Report | None:
        report = load(self._file("report.json"), Report)
        return report if report and report.status == "complete" else None

    def answered(self) -> dict[str, str]:
        """The text of each answered request, by id, oldest first."""
        return load(self._file("requests.json"), dict[str, str]) or {}

    def advance(self) -> Report:
        if report := self.finished():
            return report
        head = self.work.first_commit(self.case) if self.is_first_push else self.case.head
        span = ("--from", self.case.base, "--to", head)
        done = self._call(
            "check", *span, "--engine", "handoff", "--format", "json", *self.run.arguments
        )
        try:
            report = msgspec.json.decode(done.stdout, type=Report)
        except msgspec.DecodeError as error:
            raise self._failure(f"no usable report ({error})", done) from None
        # All of it, for whoever studies a miss.
        save(self._file("report.json"), msgspec.Raw(done.stdout))
        if report.status != "complete" and not report.pending:
            raise self._failure("the review is incomplete", done)
        return report

    def submit(self, request_id: str, answer: bytes) -> None:
        report = load(self._file("report.json"), Report)
        files = {request.id: request.file for request in report.pending} if report else {}
        if request_id not in files:
            raise ClickException(f"no request `{request_id}` awaits an answer. See `next`.")
        text = Path(files[request_id]).read_text(encoding="utf-8")
        if (done := self._call("submit", request_id, stdin=answer)).returncode:
            raise self._failure("the answer was refused", done)
        save(self._file("requests.json"), self.answered() | {request_id: text})

    def record(self, findings: list[Finding]) -> None:
        gated = (
            msgspec.structs.replace(finding, gates=finding.severity in ("critical", "high"))
            for finding in findings
        )
        save(self._file("report.json"), Report("complete", tuple(gated)))

    def without_paths(self, text: str) -> str:
        for place in (self._repository, self.work.repository(self.case), self.work.root):
            text = text.replace(str(place), ".")
        return text

    @property
    def _repository(self) -> Path:
        return self.work.review_file(self.run, self.case, "repository")

    def _file(self, name: str) -> Path:
        return self.work.review_file(self.run, self.case, "first-" * self.is_first_push + name)

    def _call(self, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        # Not a worktree: those share caches, and an agent could read the answers kept in them.
        repository = self._repository
        if not (repository / ".git/refs/heads/main").exists():
            borrow_history(self.work.repository(self.case), self.case.head, repository)
        with tempfile.TemporaryDirectory() as home:
            return subprocess.run(
                [str(self.run.command), *arguments],
                cwd=repository,
                env={"PATH": os.environ["PATH"], "HOME": home},
                input=stdin,
                capture_output=True,
            )

    def _failure(self, what: str, done: subprocess.CompletedProcess[bytes]) -> ClickException:
        return ClickException(self.without_paths(f"{what}: {done.stderr.decode(errors='replace')}"))
