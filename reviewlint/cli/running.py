"""Run a job from start to exit code: what `check`, `scan` and the hooks have in common."""

import os
from collections.abc import Callable
from typing import Any

from reviewlint.cli.exit_codes import INTERRUPTED, exit_code_of
from reviewlint.cli.output import write_report
from reviewlint.cli.terminal import progress_line, warn
from reviewlint.core.errors import UserError
from reviewlint.core.report import Report
from reviewlint.report.store import ReportStore
from reviewlint.review import pipeline
from reviewlint.review.planning import Job, Plan, open_plan


def run_job(job: Job, options: dict[str, Any]) -> int:
    if job.preview:
        from reviewlint.cli.previewing import show_preview

        return show_preview(job, options)
    if options.get("detach"):
        from reviewlint.cli.detaching import run_detached

        return run_detached(job, options)
    report, plan = review(job, ReportStore.new_id())
    write_report(report, plan.settings.format, plan.settings.audience, options)
    return INTERRUPTED if pipeline.INTERRUPTED in report.errors else exit_code_of(report)


def review(
    job: Job, report_id: str, on_start: Callable[[Plan, pipeline.Review], None] | None = None
) -> tuple[Report, Plan]:
    """Review, and keep the report under `report_id`."""
    with open_plan(job) as plan:
        _refuse_empty_checkout(plan)
        ready = pipeline.Review(plan)
        if on_start:
            on_start(plan, ready)
        with progress_line() as progress:
            report = ready.run(progress)
    try:
        plan.store.keep(report_id, report)
    except OSError as error:
        warn(f"note: this report is not kept in the git directory: {error.strerror}.")
    return report, plan


def _refuse_empty_checkout(plan: Plan) -> None:
    in_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
    has_change = any(file.path not in plan.change.snapshot.edited_submodules for file in plan.files)
    if in_ci and plan.job.selection.mode == "worktree" and not has_change:
        raise UserError(
            "CI is set and the working tree has no change, so nothing would be reviewed. "
            "Name the commits with --from, as in `--from origin/main`."
        )
