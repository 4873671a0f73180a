"""Answer a question about a report, with the context that its review had."""

from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from reviewlint.core.errors import UserError
from reviewlint.core.globs import matches
from reviewlint.core.report import Finding, Report
from reviewlint.core.secrets import mask
from reviewlint.core.text import digest, shown_path
from reviewlint.git.repository import Repository
from reviewlint.report.summary import engine_name
from reviewlint.review import prompts
from reviewlint.review.asking import Question
from reviewlint.review.contract import EXPLANATION
from reviewlint.review.earlier import edited_files
from reviewlint.review.engines import Engines
from reviewlint.review.planning import Job, Plan
from reviewlint.review.prompts import as_data, section, sections
from reviewlint.review.questions import Questions
from reviewlint.review.verification import evidence_for


def job_behind(report: Report, source: Repository | Path, flags: Mapping[str, object]) -> Job:
    """The report's selection, held to the commits that it read. The engine is the user's choice."""
    manifest, selection = report.manifest, report.manifest.selection
    if manifest.head:
        selection = replace(selection, to_rev=manifest.head, from_rev=manifest.policy)
    withheld = {file.path for file in report.files if file.status == "skipped"}
    globs = [glob for glob in manifest.exclude if not glob.startswith("!")]
    read = {file.path for file in report.files} - withheld
    return Job(
        source=source,
        selection=selection,
        flags={
            **flags,
            "profile": "plan" if manifest.profile == "plan" else "default",
            "baseline": "",
        },
        outputs=manifest.outputs,
        # Whatever the review was told to leave out stays out, as context too.
        left_out=lambda path: path in withheld or (path not in read and matches(globs, path)),
    )


class Explainer:
    def __init__(self, plan: Plan, report: Report) -> None:
        if not plan.has_model:
            raise UserError("only a model can answer. Pass --engine, or run `reviewlint init`.")
        self._plan = plan
        self._report = report
        self.engines = Engines(plan.settings, plan.change.workspace.own_repository)
        self._asker = self.engines.asker()
        self._edited = [
            path
            for path in edited_files(report.manifest.content, plan.manifest.content)
            if path in report.manifest.content
        ]
        self.notes = [
            f"Asking {engine_name(replace(plan.manifest, host=self._asker.engine.host))}.",
            *(
                f"note: {shown_path(path)} is no longer as it was reviewed."
                for path in self._edited
            ),
        ]
        if digest(plan.policy.background, {}) != report.manifest.background_hash:
            self.notes.append("note: the review had other background; pass it with --background.")

    def answer(self, text: str, finding: Finding | None) -> str:
        """Raises EngineError."""
        questions = Questions(self._plan)
        reviewed = [file for file in self._plan.files if file.path in self._report.manifest.content]
        groups = questions.groups(reviewed)
        if finding:
            group = next((g for g in groups for part in g if part.file.path == finding.path), ())
            about = evidence_for(
                questions, group or (groups[0] if groups else ()), [finding], (), "Finding"
            )
        else:
            group = tuple(part for group in groups for part in group)
            found = prompts.finding_lines(self._report.findings)
            about = sections(questions.intent, questions.code(group, 1), section("Findings", found))
        prompt = sections(
            "Answer the question at the end.", about, section("Question", as_data(mask(text)))
        )
        question = Question(EXPLANATION, prompts.EXPLANATION, prompt)
        if question.tokens > self._plan.settings.max_tokens:
            raise UserError(
                "this review is too large to ask about. Name a finding, or raise --max-tokens."
            )
        try:
            return self._asker.ask(question).answer
        finally:
            self.engines.close()
