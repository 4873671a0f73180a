"""From a reviewing command's options to its exit code."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from reviewlint import api
from reviewlint.cli.exit_codes import INTERRUPTED, exit_code_of
from reviewlint.cli.options import settings_among
from reviewlint.cli.output import output_files, write_report
from reviewlint.cli.progress import progress_line
from reviewlint.cli.terminal import warn
from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError
from reviewlint.core.known import DISMISSALS_FILE
from reviewlint.core.report import Report, Selection
from reviewlint.core.text import named_files
from reviewlint.findings.handles import is_handle
from reviewlint.git.repository import Project, find_project
from reviewlint.report.store import LAST, ReportStore
from reviewlint.review.request import ReviewRequest, change_target, make_request, scan_target


def here() -> Project:
    return find_project(Environment.of_process())


def report_and_handles(project: Project, words: Sequence[str]) -> tuple[Report, Sequence[str]]:
    """The words may start with a report. If they do not, the last one is meant."""
    first = words[0] if words else LAST
    is_named = not is_handle(first) or project.environment.path(first).is_file()
    try:
        return ReportStore(project).load(first if is_named else LAST), words[is_named:]
    except UserError as error:
        if not is_named or first == LAST:
            raise
        raise UserError(f"{error} Name a finding by its handle, or as PATH:LINE.") from None


def request_from(project: Project, selection: Selection, options: dict[str, Any]) -> ReviewRequest:
    inputs = {name: options[name] for name in ("resume", "previous", "plan", "sarif_in", "shard")}
    settings = settings_among(options)
    return make_request(project, selection, outputs=output_files(options), **inputs, **settings)


def change_request(environment: Environment, options: dict[str, Any]) -> ReviewRequest:
    names = ("paths", "staged", "commit", "from_rev", "to_rev", "worktree")
    return request_from(*change_target(environment, *map(options.__getitem__, names)), options)


def scan_request(environment: Environment, options: dict[str, Any]) -> ReviewRequest:
    paths = options["paths"] + options["more_paths"]
    return request_from(*scan_target(environment, paths, options["profile"]), options)


def run_request(request: ReviewRequest, options: dict[str, Any]) -> int:
    if options.get("preview"):
        from reviewlint.cli.previewing import show_preview

        return show_preview(request, options)
    if options.get("detach"):
        from reviewlint.cli.detaching import run_detached

        return run_detached(request, options)
    with progress_line() as progress:
        plan, report = api.review(request, progress)
    write_report(report, plan.settings.format, plan.settings.audience, options)
    if request.selection.mode == "staged" and any(finding.gates for finding in report.findings):
        _remind_to_stage(request.project, report)
    return INTERRUPTED if report.halted else exit_code_of(report)


def _remind_to_stage(project: Project, report: Report) -> None:
    """A fix or a dismissal that is only on disk leaves the commit blocked, which puzzles people."""
    blocked = {finding.path for finding in report.findings if finding.gates and finding.path}
    unstaged = []
    with suppress(UserError, OSError):  # a file that cannot be read changes no verdict
        unstaged = project.require_repository().unstaged_among([DISMISSALS_FILE, *sorted(blocked)])
    if unstaged:
        warn(f"note: Unstaged edits to {named_files(unstaged)} do not count. `git add` them.")
