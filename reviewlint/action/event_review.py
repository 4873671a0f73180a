"""The Action's one review: `check` or `scan`, with what the event adds to it."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from reviewlint import api
from reviewlint.action.event import WorkflowEvent
from reviewlint.action.inputs import Inputs
from reviewlint.action.ranges import Range
from reviewlint.action.state import ActionState
from reviewlint.config.layers import user_settings
from reviewlint.core.errors import UserError
from reviewlint.core.report import Report
from reviewlint.engines.apis.credentials import MissingKey
from reviewlint.engines.registry import BUILTIN, ENGINES
from reviewlint.forge.overruling import Overrulings
from reviewlint.review.planning import Plan
from reviewlint.review.request import ReviewRequest

_STATIC_ONLY = {
    "engine": BUILTIN,
    "require_model": False,
    "auto_design_review": {"enabled": False},
}
_WORKFLOW_DIRECTORIES = (".github/workflows/", ".github/actions/")
_NO_MODEL = "No model reviewed this change"


class EventOutcome(NamedTuple):
    report: Report
    # The chosen engine had no key, so only the static rules ran.
    fell_back: bool
    # That is an error, which no verdict of the static rules makes up for.
    lacks_key: bool


def review_event(
    event: WorkflowEvent, inputs: Inputs, state: ActionState, request: ReviewRequest
) -> EventOutcome:
    """`request` holds what `args` asks for."""
    request, notes = _completed(event, inputs, state, request)
    request, unset = _with_key(request, inputs.api_key)
    may_go_without = inputs.without_key == "static" and event.gets_no_secrets
    try:
        if unset and may_go_without:
            raise MissingKey(f"{unset} is empty.")
        (plan, report), missing = api.review(request), None
    except MissingKey as error:
        static = replace(request, settings={**request.settings, **_STATIC_ONLY})
        (plan, report), missing = api.review(static), error
    if missing and may_go_without:
        notes.append(f"{_NO_MODEL}: this run gets no secrets, and `without-key` is `static`.")
    elif missing:
        cause = f"{_NO_MODEL}: {missing} {_key_advice(event)}"
        report = replace(report, status="incomplete", errors=(*report.errors, cause))
    report = replace(report, notes=(*_workflow_edits(plan), *notes, *report.notes))
    state.keep(report, request.previous)
    return EventOutcome(report, missing is not None, missing is not None and not may_go_without)


def _completed(
    event: WorkflowEvent, inputs: Inputs, state: ActionState, request: ReviewRequest
) -> tuple[ReviewRequest, list[str]]:
    """With the notes that its report should have."""
    notes, selection = [], request.selection
    if not inputs.scan:
        ends = msgspec.json.decode(state.range_file.read_bytes(), type=Range)
        selection = replace(selection, mode="range", from_rev=ends.base, to_rev=ends.head)
        notes += [ends.note] if ends.note else []
    try:
        request = replace(request, previous=state.previous())
    except UserError:
        notes.append("The last push's report cannot be read, so its findings are not carried over.")
    settings = {"cache_dir": str(state.replies), **request.settings, "config_from": "base"}
    overrulings = msgspec.json.decode(state.overrulings_file.read_bytes(), type=Overrulings)
    request = replace(request, description=event.description, replies=overrulings.replies)
    return replace(request, selection=selection, settings=settings), notes + overrulings.notes


def _with_key(request: ReviewRequest, key: str) -> tuple[ReviewRequest, str | None]:
    """Put `key` where the engine looks for it. Also that variable's name, if it stays empty."""
    environment = request.project.environment
    settings = user_settings(request.settings, environment)
    info = ENGINES.get(engine := settings.engine.lower())
    variable = info and (settings.api_key_env or info.key_variable)
    if key and not variable:
        keyed = (name for name, info in ENGINES.items() if info.key_variable)
        raise UserError(
            f"the {engine} engine takes no `api-key`. Name an engine that does "
            f"({', '.join(keyed)}), or set its own variable under the step's `env`."
        )
    if key and variable:
        project = replace(request.project, environment=replace(environment, keys={variable: key}))
        return replace(request, project=project), None
    has_key = (
        settings.api_key_command or settings.headers or environment.get(variable or "").strip()
    )
    has_token = engine == "anthropic" and environment.get("ANTHROPIC_AUTH_TOKEN").strip()
    return request, None if has_key or has_token else variable


def _key_advice(event: WorkflowEvent) -> str:
    if event.gets_no_secrets:
        return "Forks and Dependabot get no secrets; `without-key: static` lets them pass without."
    return "In a workflow, pass a secret as `api-key`."


def _workflow_edits(plan: Plan) -> Iterator[str]:
    edited = [path for path in plan.touched if path.startswith(_WORKFLOW_DIRECTORIES)]
    if edited and plan.manifest.base:
        yield (
            f"This change edits workflows ({', '.join(edited[:10])}), and so could alter or skip "
            "this very check. Have a code owner read those edits."
        )
