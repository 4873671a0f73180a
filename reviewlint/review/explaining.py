"""Answer a question about a report, with the context that its review had."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from reviewlint.core.errors import UserError
from reviewlint.core.globs import matches
from reviewlint.core.report import Finding, Report
from reviewlint.core.secrets import mask
from reviewlint.core.text import digest, shown_path
from reviewlint.findings.comparison import edited_files
from reviewlint.git.repository import Project
from reviewlint.llm.asking import Question
from reviewlint.report.store import ReportStore
from reviewlint.review import prompts
from reviewlint.review.materials import Materials
from reviewlint.review.prompts import as_data, section, sections
from reviewlint.review.questions import Questions
from reviewlint.review.replies import EXPLANATION, Explanation
from reviewlint.review.request import ReviewRequest
from reviewlint.review.verification import evidence_for


def request_behind(report: Report, project: Project, flags: Mapping[str, object]) -> ReviewRequest:
    """The report's selection, held to the commits that it read. The engine is the user's choice."""
    manifest, selection = report.manifest, report.manifest.selection
    if manifest.head:
        selection = replace(selection, to_rev=manifest.head, from_rev=manifest.policy)
    withheld = {file.path for file in report.files if file.status == "skipped"}
    globs = [glob for glob in manifest.exclude if not glob.startswith("!")]
    read = {file.path for file in report.files} - withheld
    return ReviewRequest(
        project=project,
        store=ReportStore(project),
        selection=selection,
        settings={
            **flags,
            "profile": "plan" if manifest.profile == "plan" else "default",
            "baseline": "",
        },
        outputs=manifest.outputs,
        # Whatever the review was told to leave out stays out, as context too.
        left_out=(lambda path: path in withheld or (path not in read and matches(globs, path)),),
    )


def notes_on_drift(report: Report, materials: Materials) -> Iterator[str]:
    """How what the model will see differs from what the review saw."""
    reviewed = report.manifest.content
    now = {file.path: file.content_hash for file in materials.change.files}
    for path in filter(reviewed.__contains__, edited_files(reviewed, now)):
        yield f"note: {shown_path(path)} is no longer as it was reviewed."
    if digest(materials.policy.background, {}) != report.manifest.background_hash:
        yield "note: the review had other background; pass it with --background."


def question_about(
    report: Report, materials: Materials, text: str, finding: Finding | None
) -> Question[Explanation]:
    questions, files = Questions(materials), materials.revision.files
    groups = questions.groups(files[path] for path in files if path in report.manifest.content)
    if finding:
        group = next((g for g in groups for part in g if part.file.path == finding.path), ())
        group = group or (groups[0] if groups else ())
        about = evidence_for(questions, group, [finding], (), "Finding")
    else:
        code = questions.code(tuple(part for group in groups for part in group), 1)
        found = prompts.finding_lines(report.findings)
        about = sections(questions.intent, code, section("Findings", found))
    asked = section("Question", as_data(mask(text)))
    prompt = sections("Answer the question at the end.", about, asked)
    question = Question(EXPLANATION, prompts.EXPLANATION, prompt)
    if question.tokens > materials.policy.settings.max_tokens:
        raise UserError(
            "this review is too large to ask about. Name a finding, or raise --max-tokens."
        )
    return question
