"""Run a planned review: the model's groups in the background, the static rules meanwhile."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from reviewlint.core.errors import UserError
from reviewlint.core.report import Report
from reviewlint.core.text import named_files
from reviewlint.plan.past_versions import remember_secrets
from reviewlint.review.assembly import Results, assemble
from reviewlint.review.caveats import may_be_misread, notes_on_suppressions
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
        sources, misread = plan.revision.source, []
        for done, (file, version) in enumerate(files_with_versions(results.files, plan.revision)):
            progress("files", done, len(results.files))
            try:
                results.findings += static_findings(file, version, sources, plan.policy.rules)
            except StaticFailure as failure:
                results.fail(file.path, str(failure))
            results.notes += notes_on_suppressions(file, version, plan.rule_names)
            misread += [file.path] if may_be_misread(file, version) else []
            results.checked.add(file.path)
        if misread:
            results.notes.append(
                f"Not valid UTF-8, which can hide a finding: {named_files(misread)}. Save as UTF-8."
            )
        if plan.change.selection.mode == "range":
            from reviewlint.review.past_secrets import PastSecrets

            past = PastSecrets(plan, results.covers)
            try:
                results.findings += past.findings()
            except UserError as error:
                results.errors.append(f"not every commit was searched for secrets: {error}")
            results.notes += past.notes
        elif not plan.change.head:
            secrets = (finding for finding in results.findings if finding.source == "secret")
            for path in {f.path for f in secrets if f.path and not f.value_digests}:
                remember_secrets(plan.change.workspace, path, plan.manifest.content[path])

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
            settled = earlier.settled_findings(plan.job.resume)
            results.findings += [finding for finding in settled if not finding.commit]
        for finding in (f for f in earlier.open_findings(plan) if results.covers(f.path)):
            # What was said of a file that must not be sent stands unverified.
            is_withheld = finding.path and plan.policy.any_version_excludes(finding.path)
            (results.findings if is_withheld else results.carried).append(finding)
