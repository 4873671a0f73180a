"""A review's plan as data, with no model asked."""

import time
from contextlib import suppress
from typing import Literal

from msgspec import Struct

from reviewlint.conventions.places import ConventionFile
from reviewlint.core.errors import UserError
from reviewlint.core.report import DesignReview, Reuse
from reviewlint.engines.base import Reply
from reviewlint.llm.prices import Price
from reviewlint.llm.session import ModelSession
from reviewlint.review.design_routing import route_design
from reviewlint.review.materials import Materials
from reviewlint.review.planning import Plan, notes_on_conventions
from reviewlint.review.questions import Questions
from reviewlint.review.reading import Reading


class PreviewFile(Struct, frozen=True):
    path: str
    status: Literal["selected", "skipped", "failed"]
    reason: str | None
    added: int
    removed: int
    reused: Reuse | None = None


class PreviewGroup(Struct, frozen=True):
    files: tuple[str, ...]
    rules: tuple[str, ...]
    estimated_tokens: int
    conventions: tuple[ConventionFile, ...] = ()


class Preview(Struct, frozen=True, omit_defaults=True):
    engine: str
    files: list[PreviewFile]
    groups: list[PreviewGroup]
    estimated_tokens: int
    budget: int
    notes: list[str]
    design_review: DesignReview | None = None
    # Of the first round's input, in US dollars.
    estimated_cost: float | None = None


def preview_of(plan: Plan, materials: Materials) -> Preview:
    questions, groups, reuse = Questions(materials), plan.groups, dict[str, Reuse]()
    price = Price(plan.manifest.model, None)
    if plan.has_model:
        project = materials.change.workspace.project
        # Without a key there is no engine, and so nothing that it remembers.
        with suppress(UserError), ModelSession(plan.settings, project, time.monotonic()) as models:
            reading = Reading(plan, questions, models, models.asker(), plan.manifest.profile)
            price = models.asker().price
            groups, reuse = tuple(reading.groups), reading.memory.reuse
    asked = [questions.opening(group).question for group in groups]
    costs = [price.of(Reply("", question.tokens)) for question in asked]
    return Preview(
        engine=plan.manifest.engine,
        files=[
            PreviewFile(
                file.path,
                "skipped" if file.skip else "failed" if file.failure else "selected",
                file.skip or file.failure,
                sum(edit.new_count for edit in file.change.edits),
                sum(edit.old_count for edit in file.change.edits),
                reuse.get(file.path),
            )
            for file in plan.files
        ],
        groups=[
            PreviewGroup(
                q.paths, q.rules, q.tokens, materials.policy.conventions.briefing(q.paths).files
            )
            for q in asked
        ],
        estimated_tokens=sum(question.tokens for question in asked),
        estimated_cost=sum(filter(None, costs)) or None,
        budget=plan.settings.budget,
        notes=[*materials.notes, *notes_on_conventions(materials.policy, groups)],
        design_review=route_design(materials, None) if materials.routes_design else None,
    )
