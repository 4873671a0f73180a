"""The one way in. The commands, the hooks, the Action and the Python API all call these.

Each imports its own machinery, since imports are most of a small run's time.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from reviewlint.core.errors import UserError
from reviewlint.core.report import Finding, Report
from reviewlint.engines.registry import BUILTIN
from reviewlint.git.selection import Change
from reviewlint.report.store import ReportStore
from reviewlint.review.events import Subscriber
from reviewlint.review.materials import open_materials
from reviewlint.review.planning import Plan, make_plan
from reviewlint.review.request import ReviewRequest

if TYPE_CHECKING:
    from reviewlint.review.preview import Preview


class Reviewed(NamedTuple):
    plan: Plan
    report: Report


def review(
    request: ReviewRequest, notify: Subscriber = lambda event: None, report_id: str | None = None
) -> Reviewed:
    """Review, and keep the report."""
    from reviewlint.review.pipeline import ReviewRun

    report_id = report_id or ReportStore.new_id()
    with open_materials(request) as materials:
        _refuse_empty_checkout(materials.change)
        plan = make_plan(request, materials)
        report = ReviewRun(plan, materials, notify).run(request.started)
    try:
        request.store.keep(report_id, report)
    except OSError as error:
        note = f"This report is not kept in the git directory: {error.strerror}."
        report = replace(report, notes=(*report.notes, note))
    return Reviewed(plan, report)


def preview(request: ReviewRequest) -> tuple[Plan, "Preview"]:
    from reviewlint.review.preview import preview_of

    with open_materials(request, previewing=True) as materials:
        plan = make_plan(request, materials, previewing=True)
        return plan, preview_of(plan, materials)


def explain(
    request: ReviewRequest,
    report: Report,
    text: str,
    finding: Finding | None,
    tell: Callable[[str], None],
) -> str:
    """Answer a question about a report. Raises EngineError."""
    from reviewlint.llm.session import ModelSession
    from reviewlint.review.explaining import answer_about, notes_on_drift

    with open_materials(request) as materials:
        settings = materials.policy.settings
        if settings.engine.lower() == BUILTIN:
            raise UserError("only a model can answer. Pass --engine, or run `reviewlint init`.")
        with ModelSession(settings, request.project, request.started) as models:
            asker = models.asker()
            for line in (f"Asking engine {asker.description}.", *notes_on_drift(report, materials)):
                tell(line)
            return answer_about(report, materials, asker, text, finding)


def _refuse_empty_checkout(change: Change) -> None:
    in_ci = change.workspace.project.environment.get("CI").lower() not in ("", "0", "false")
    is_empty = change.snapshot.edited_submodules.issuperset(file.path for file in change.files)
    if in_ci and change.selection.mode == "worktree" and is_empty:
        raise UserError(
            "CI is set and the working tree has no change, so nothing would be reviewed. "
            "Name the commits with --from, as in `--from origin/main`."
        )
