"""Run a planned review: the model's groups in the background, the static rules meanwhile."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from reviewlint.core.report import Report
from reviewlint.review.assembly import Results, assemble
from reviewlint.review.planning import Plan
from reviewlint.review.static import StaticFailure, files_with_versions, static_findings

if TYPE_CHECKING:
    from reviewlint.review.model_stage import ModelStage

INTERRUPTED = "the run was interrupted"
RUNNING = "the review has not finished"

# Told what is being counted, how many are done, and of how many.
Progress = Callable[[str, int, int], None]


class Review:
    """Creating one sends nothing. It raises UserError for whatever would keep it from running."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._model: ModelStage | None = None
        self._results = Results(plan.files)
        if plan.has_model or plan.routes_design:
            from reviewlint.review import model_stage

            self._model = model_stage.ModelStage(plan)
            self._results.host = self._model.host
        if plan.job.shard:
            self._keep_shard(*plan.job.shard)
        if plan.job.resume or plan.job.previous:
            self._take_over_earlier_findings()
        self._results.findings += [f for f in plan.foreign[0] if self._results.covers(f.path)]
        if self._model:
            self._model.check_budget()

    def unfinished(self) -> Report:
        """A report that stands in while the review runs."""
        return assemble(self._plan, self._results, RUNNING)

    def run(self, progress: Progress = lambda *_: None) -> Report:
        """Ctrl-C ends in a report too, with INTERRUPTED among its errors."""
        results, model, error = self._results, self._model, None
        started = False
        try:
            if model:
                model.start(results.carried if self._plan.has_model else ())
                started = True
            self._apply_static_rules(progress)
            if model:
                model.await_groups(lambda done, total: progress("groups", done, total))
        except KeyboardInterrupt:
            error = INTERRUPTED
        finally:
            outcomes = model.finish() if model else []
        for outcome in outcomes:
            results.findings += outcome.findings
            results.notes += outcome.notes
            for path, failure in outcome.failures.items():
                results.fail(path, str(failure), outage=failure.failure.is_outage)
        if model:
            results.usage = model.engines.ledger.usage
            results.pending = list(model.engines.ledger.pending.values())
            results.engines_asked = model.engines.ledger.engines_asked
            results.design_review = model.design_review
            if started and self._plan.has_model:
                results.carried = []  # the outcomes hold them now, verified
        if not started and error:
            results.checked.clear()
        return assemble(self._plan, results, error)

    def _apply_static_rules(self, progress: Progress) -> None:
        plan, results = self._plan, self._results
        for done, (file, version) in enumerate(files_with_versions(results.files, plan.revision)):
            progress("files", done, len(results.files))
            try:
                results.findings += static_findings(file, version, plan.revision, plan.policy.rules)
            except StaticFailure as failure:
                results.fail(file.path, str(failure))
            results.checked.add(file.path)

    def _keep_shard(self, index: int, shards: int) -> None:
        from reviewlint.plan.groups import shard_of_each_file

        plan = self._plan
        if plan.job.resume:
            paths = {file.path for file in plan.job.resume.files}
        else:
            groups = self._model.groups if self._model else []
            shard_of = shard_of_each_file(groups, (file.path for file in plan.files), shards)
            paths = {path for path, shard in shard_of.items() if shard == index}
        self._results.files = [file for file in plan.files if file.path in paths]
        self._results.covers = lambda path: (
            path in paths or (index == 1 and path not in plan.revision.files)
        )
        if self._model:
            self._model.keep_only(paths)

    def _take_over_earlier_findings(self) -> None:
        from reviewlint.review import earlier

        plan, results = self._plan, self._results
        if plan.job.resume:
            earlier.check_resumable(plan.job.resume, plan.manifest)
            results.findings += earlier.settled_findings(plan.job.resume)
        results.carried = [f for f in earlier.open_findings(plan) if results.covers(f.path)]
