"""A review's plan as data, with no model asked."""

from typing import Literal

from msgspec import Struct

from reviewlint.core.report import DesignReview
from reviewlint.plan.groups import shard_of_each_file
from reviewlint.review.planning import Plan
from reviewlint.review.questions import Questions


class PreviewFile(Struct, frozen=True):
    path: str
    status: Literal["selected", "skipped", "failed"]
    reason: str | None
    added: int
    removed: int


class PreviewGroup(Struct, frozen=True):
    files: tuple[str, ...]
    rules: tuple[str, ...]
    estimated_tokens: int


class Preview(Struct, frozen=True, omit_defaults=True):
    engine: str
    files: list[PreviewFile]
    groups: list[PreviewGroup]
    estimated_tokens: int
    budget: int
    notes: list[str]
    design_review: DesignReview | None = None


def preview_of(plan: Plan) -> Preview:
    questions = Questions(plan)
    files, groups = plan.files, questions.groups()
    if plan.job.shard:
        index, shards = plan.job.shard
        shard_of = shard_of_each_file(groups if plan.has_model else [], plan.revision.files, shards)
        files = [file for file in files if shard_of[file.path] == index]
        kept = [group for group in groups if shard_of[group[0].file.path] == index]
        groups = kept if plan.has_model else questions.groups(files)
    asked = [questions.for_round(group, 1) for group in groups]
    design_review = None
    if plan.routes_design:
        from reviewlint.review.design import decide

        design_review = decide(plan, None)
    return Preview(
        engine=plan.engine,
        files=[
            PreviewFile(
                file.path,
                "skipped" if file.skip else "failed" if file.failure else "selected",
                file.skip or file.failure,
                sum(edit.new_count for edit in file.change.edits),
                sum(edit.old_count for edit in file.change.edits),
            )
            for file in files
        ],
        groups=[PreviewGroup(q.paths, q.rules, q.tokens) for q in asked],
        estimated_tokens=sum(question.tokens for question in asked),
        budget=plan.settings.budget,
        notes=plan.notes,
        design_review=design_review,
    )
