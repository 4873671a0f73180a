"""Answer a question about a report, with the context that its review had."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from reviewlint.changeset.groups import paths_of
from reviewlint.context.lookup import Finder
from reviewlint.core.errors import UserError
from reviewlint.core.globs import matches
from reviewlint.core.report import Finding, Report
from reviewlint.core.secrets import mask
from reviewlint.core.text import as_data, digest, shown_path
from reviewlint.engines.base import EngineError, Failure
from reviewlint.findings.comparison import edited_files
from reviewlint.git.repository import Project
from reviewlint.llm.asking import Asker, Question
from reviewlint.report.store import ReportStore
from reviewlint.review import prompts
from reviewlint.review.conversation import Conversation
from reviewlint.review.materials import Materials
from reviewlint.review.prompts import section, sections
from reviewlint.review.questions import DEPTHS, Questions
from reviewlint.review.replies import EXPLANATION
from reviewlint.review.request import ReviewRequest
from reviewlint.review.verification import case_for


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


def answer_about(
    report: Report, materials: Materials, asker: Asker, text: str, finding: Finding | None
) -> str:
    """Raises EngineError."""
    questions, files = Questions(materials), materials.revision.files
    groups = questions.groups(files[path] for path in files if path in report.manifest.content)
    origins = (
        [finding.path] if finding and finding.path else [p for g in groups for p in paths_of(g)]
    )
    finder, limit = Finder(materials.corpus, origins), materials.policy.settings.max_tokens
    if finding:
        group = next((g for g in groups for part in g if part.file.path == finding.path), ())
        group = group or (groups[0] if groups else ())
        about = case_for(questions, group, [finding], finder, "Finding")
    else:
        code = questions.code(tuple(part for group in groups for part in group), finder)
        found = prompts.finding_lines(report.findings)
        named = (
            questions.files_named_in(groups[0])
            if groups and materials.policy.reviews_proposals
            else []
        )
        code = sections(code, finder.answers(named, limit // 4, asker.ledger.deadline))
        about = sections(questions.intent, code, section("Findings", found))
    asked = section("Question", as_data(mask(text)))
    prompt = sections("Answer the question at the end.", about, asked)
    question = Question(EXPLANATION, prompts.EXPLANATION, prompt)
    if question.tokens > limit:
        raise UserError(
            "this review is too large to ask about. Name a finding, or raise --max-tokens."
        )
    replies = Conversation(asker, question, finder, DEPTHS["medium"], limit)
    if not (answers := [reply.answer for reply in replies if reply.answer]):
        raise EngineError(Failure.INVALID, "the model only kept asking for more code")
    return answers[-1]
