"""Run reviewlint on a case, and keep the report and the cost of each variant."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from benchmarks.quality.build import repository_of
from reviewlint.core.errors import UserError
from reviewlint.core.files import write_atomically
from reviewlint.core.report import PendingRequest, Report

# Each asks what the one before it asked, and more. In this order and over one cache, the three
# together cost no request beyond those of the last.
VARIANTS = {
    "round-1": ("--effort", "low", "--no-filter"),
    "unverified": ("--no-filter",),
    "full": (),
}


class Reviewed(Struct):
    """One case in one run."""

    options: tuple[str, ...]
    # Complete ones only.
    reports: dict[str, Report] = {}
    # The input tokens spent on each variant's own requests, over all attempts.
    paid: dict[str, int] = {}

    @property
    def is_complete(self) -> bool:
        return self.reports.keys() == VARIANTS.keys()

    def input_tokens(self, variant: str) -> int:
        """With no cache. A report counts nothing for a hit, so add up what was paid earlier."""
        usage, names = self.reports[variant].usage, list(VARIANTS)
        if not usage.cache_hits:
            return usage.input_tokens
        return sum(self.paid[name] for name in names[: names.index(variant) + 1])


def review_case(
    work: Path, run: str, name: str, options: tuple[str, ...]
) -> Sequence[PendingRequest]:
    """Go as far as the engine allows, and return the handoff requests that await answers."""
    file = _record_file(work, run, name)
    reviewed = _load(file)
    if reviewed.reports and reviewed.options != options:
        raise UserError(f"run `{run}` began with {list(reviewed.options)}. Name another --run.")
    if reviewed.is_complete:
        return ()
    # Earlier variants are replayed, so that all three come from one version of reviewlint.
    reviewed.options, reviewed.reports = options, {}
    cache = ("--cache-dir", str(file.parent / "cache" / name))
    for variant, ablation in VARIANTS.items():
        report = _check(repository_of(work, name), *options, *ablation, *cache)
        problem = _why_incomplete(report)
        reviewed.paid[variant] = reviewed.paid.get(variant, 0) + report.usage.input_tokens
        if not problem:
            reviewed.reports[variant] = report
        write_atomically(file, msgspec.json.format(msgspec.json.encode(reviewed)))
        if report.pending:
            return report.pending
        if problem:
            raise UserError(f"the review is incomplete: {problem}")
    return ()


def completed_review(work: Path, run: str, name: str) -> Reviewed:
    reviewed = _load(_record_file(work, run, name))
    if not reviewed.is_complete:
        raise UserError(f"run `{run}` has no complete review of {name}. Run `review`.")
    return reviewed


def _check(repository: Path, *options: str) -> Report:
    command = [sys.executable, "-m", "reviewlint", "check", "--from", "base", "--to", "head"]
    done = subprocess.run(
        [*command, *options, "--format", "json"],
        cwd=repository,
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    try:
        return msgspec.json.decode(done.stdout, type=Report)
    except msgspec.DecodeError:
        said = done.stderr.decode(errors="replace").strip()
        raise UserError(f"reviewlint exited {done.returncode} with no report: {said}") from None


def _why_incomplete(report: Report) -> str | None:
    if report.status == "incomplete":
        reasons = [*report.errors, *(file.reason for file in report.failed_files)]
        return next(filter(None, reasons), "no reason was given")
    # reviewlint lets the candidates stand, which would pass off one variant as another.
    return next((note for note in report.notes if note.startswith("Verification failed")), None)


def _record_file(work: Path, run: str, name: str) -> Path:
    return work / "runs" / run / f"{name}.json"


def _load(file: Path) -> Reviewed:
    return msgspec.json.decode(file.read_bytes(), type=Reviewed) if file.exists() else Reviewed(())
