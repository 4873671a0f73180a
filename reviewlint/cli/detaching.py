"""--detach: run the same command again in the background, and return once it has its snapshot."""

import os
import subprocess
import sys
from typing import Any

from reviewlint.cli.exit_codes import CANNOT_RUN, PASSED
from reviewlint.cli.output import output_files, write_report
from reviewlint.cli.running import review
from reviewlint.cli.terminal import emit, say, warn
from reviewlint.core.text import decode
from reviewlint.report.json_format import as_json
from reviewlint.report.store import ReportStore
from reviewlint.review import background
from reviewlint.review.pipeline import Review
from reviewlint.review.planning import Job, Plan

# Tells the second process that it is the background one, and the id of its report.
_ID_VARIABLE = "_REVIEWLINT_DETACHED_AS"
_STARTED = "started"


def run_detached(job: Job, options: dict[str, Any]) -> int:
    if report_id := os.environ.pop(_ID_VARIABLE, None):
        return _in_background(job, options, report_id)
    report_id = ReportStore.new_id()
    child = subprocess.Popen(
        # -P keeps the working directory, which is the change under review, off the import path.
        [sys.executable, "-P", "-m", "reviewlint", *sys.argv[1:]],
        env={**os.environ, _ID_VARIABLE: report_id},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )
    assert child.stdout
    *said, last = decode(child.stdout.read()).splitlines() or [""]
    if last != _STARTED:
        warn(*said, last)
        return CANNOT_RUN
    notice = f"There is no verdict yet. For it, run `reviewlint verify {report_id} --wait`."
    if options.get("format") == "json":
        emit(as_json({"id": report_id, "status": "running"}))
        warn(notice)
    else:
        say(report_id, notice)
    return PASSED


def _in_background(job: Job, options: dict[str, Any], report_id: str) -> int:
    placeholders: list[object] = []

    def let_the_caller_go(plan: Plan, ready: Review) -> None:
        unfinished = ready.unfinished()
        # Registered first, so that nobody sees the unfinished report and takes the run for dead.
        background.register(plan.store, report_id, plan.manifest)
        plan.store.keep(report_id, unfinished)
        if output_files(options):  # an earlier verdict must not pass for this one
            write_report(unfinished, plan.settings.format, plan.settings.audience, options)
        placeholders.extend(_identities(options))
        emit(f"{_STARTED}\n")
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())

    report, plan = review(job, report_id, let_the_caller_go)
    is_still_ours = placeholders == _identities(options)
    if is_still_ours and not background.superseded_by(plan.store, report_id):
        write_report(report, plan.settings.format, plan.settings.audience, options)
    return PASSED


def _identities(options: dict[str, Any]) -> list[object]:
    """What changes when another run, in the background or not, writes one of the output files."""
    files = (file.stat() for file in output_files(options) if file.exists())
    return [(status.st_ino, status.st_mtime_ns) for status in files]
