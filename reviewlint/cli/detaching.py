"""--detach: run the same command again in the background, and return once it has its snapshot."""

import os
import subprocess
import sys
from typing import Any

from reviewlint import api
from reviewlint.cli.exit_codes import CANNOT_RUN, PASSED
from reviewlint.cli.output import output_files, write_report
from reviewlint.cli.terminal import emit, say, warn
from reviewlint.core.text import decode
from reviewlint.history import detached
from reviewlint.report.json_format import as_json
from reviewlint.report.store import ReportStore
from reviewlint.review.events import Event, Started
from reviewlint.review.request import ReviewRequest

# Tells the second process that it is the background one, and the id of its report.
_ID_VARIABLE = "_REVIEWLINT_DETACHED_AS"
_STARTED = "started"


def run_detached(request: ReviewRequest, options: dict[str, Any]) -> int:
    if report_id := request.project.environment.get(_ID_VARIABLE):
        return _in_background(request, options, report_id)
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
    word, _, chosen_format = last.partition(" ")
    if word != _STARTED:
        warn(*said, last)
        return CANNOT_RUN
    notice = f"There is no verdict yet. For it, run `reviewlint verify {report_id} --wait`."
    if chosen_format == "json":
        emit(as_json({"id": report_id, "status": "running"}))
        warn(notice)
    else:
        say(report_id, notice)
    return PASSED


def _in_background(request: ReviewRequest, options: dict[str, Any], report_id: str) -> int:
    placeholders: list[object] = []

    def let_the_caller_go(event: Event) -> None:
        if not isinstance(event, Started):
            return
        plan, unfinished = event.plan, event.unfinished()
        # Registered first, so that nobody sees the unfinished report and takes the run for dead.
        detached.register(request.store, report_id, plan.manifest)
        request.store.keep(report_id, unfinished)
        if output_files(options):  # an earlier verdict must not pass for this one
            write_report(unfinished, plan.settings.format, plan.settings.audience, options)
        placeholders.extend(_identities(options))
        emit(f"{_STARTED} {plan.settings.format}\n")
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())

    plan, report = api.review(request, let_the_caller_go, report_id)
    is_still_ours = placeholders == _identities(options)
    if is_still_ours and not detached.superseded_by(request.store, report_id):
        write_report(report, plan.settings.format, plan.settings.audience, options)
    return PASSED


def _identities(options: dict[str, Any]) -> list[object]:
    """What changes when another run, in the background or not, writes one of the output files."""
    files = (file.stat() for file in output_files(options) if file.exists())
    return [(status.st_ino, status.st_mtime_ns) for status in files]
