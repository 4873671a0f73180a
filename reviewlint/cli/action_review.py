"""The Action's one review: `check` or `scan`, with what the event adds to it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from reviewlint.cli import check, scan
from reviewlint.cli.exit_codes import CANNOT_RUN, exit_code_of
from reviewlint.cli.jobs import make_job, scan_target
from reviewlint.cli.output import write_output
from reviewlint.cli.running import review
from reviewlint.core.errors import UserError
from reviewlint.core.report import Report, Selection
from reviewlint.engines.api import MissingKey
from reviewlint.engines.registry import BUILTIN
from reviewlint.git.repository import discover, paths_within
from reviewlint.github.event import Event
from reviewlint.github.inputs import Inputs, take_secret
from reviewlint.github.keys import install_key
from reviewlint.github.ranges import Range
from reviewlint.github.state import State
from reviewlint.report.formats import render
from reviewlint.report.store import ReportStore
from reviewlint.review.planning import Job, Plan

# Options that the Action sets itself, or that would leave it without a whole report.
_RESERVED = {
    *("staged", "commit", "from_rev", "to_rev", "config_from", "previous", "resume"),
    *("shard", "detach", "preview", "format", "output"),
}
_STATIC_ONLY = {
    "engine": BUILTIN,
    "require_model": False,
    "auto_design_review": {"enabled": False},
}
_WORKFLOW_DIRECTORIES = (".github/workflows/", ".github/actions/")
_NO_MODEL = "No model reviewed this change"


class Reviewed(NamedTuple):
    report: Report
    exit_code: int
    # The chosen engine had no key, so only the static rules ran.
    fell_back: bool


def review_event(event: Event, inputs: Inputs, state: State) -> Reviewed:
    options = _options(inputs, state)
    job, notes = _job(event, inputs, state, options)
    unset = install_key(take_secret("api_key"), job.flags)
    may_go_without = inputs.without_key == "static" and event.gets_no_secrets
    try:
        if unset and may_go_without:
            raise MissingKey(f"{unset} is empty.")
        (report, plan), missing = review(job, ReportStore.new_id()), None
    except MissingKey as error:
        static_job = replace(job, flags={**job.flags, **_STATIC_ONLY})
        (report, plan), missing = review(static_job, ReportStore.new_id()), error
    exit_code = exit_code_of(report)
    if missing and may_go_without:
        notes.append(f"{_NO_MODEL}: this run gets no secrets, and `without-key` is `static`.")
    elif missing:
        cause = f"{_NO_MODEL}: {missing} {_key_advice(event)}"
        report = replace(report, status="incomplete", errors=(*report.errors, cause))
        exit_code = CANNOT_RUN
    report = replace(report, notes=(*_workflow_edits(plan), *notes, *report.notes))
    state.keep(report, job.previous)
    for name, path in options["also"]:
        write_output(render(report, name), path)
    return Reviewed(report, exit_code, missing is not None)


def _options(inputs: Inputs, state: State) -> dict[str, Any]:
    command = scan.command if inputs.scan else check.command
    context = command.make_context(command.name, inputs.arguments, help_option_names=[])
    options = dict(context.params)
    for option in command.params:
        if option.name in _RESERVED and options[option.name]:
            raise UserError(f"the Action does not take {option.opts[-1]}. Remove it from `args`.")
    cache_dir = options["cache_dir"] or str(state.replies)
    return options | {"config_from": "base", "cache_dir": cache_dir}


def _job(
    event: Event, inputs: Inputs, state: State, options: dict[str, Any]
) -> tuple[Job, list[str]]:
    """With the notes that its report should have."""
    notes = []
    if inputs.scan:
        job = make_job(
            *scan_target(options["paths"] + options["more_paths"], options["profile"]), options
        )
    else:
        repository = discover()
        commits = msgspec.json.decode(state.range_file.read_bytes(), type=Range)
        paths = paths_within(repository.root, options["paths"])
        selection = Selection(mode="range", from_rev=commits.base, to_rev=commits.head, paths=paths)
        job = make_job(repository, selection, options)
        notes += [commits.note] if commits.note else []
    try:
        job = replace(job, previous=state.previous())
    except UserError:
        notes.append("The last push's report cannot be read, so its findings are not carried over.")
    return replace(job, description=event.description), notes


def _key_advice(event: Event) -> str:
    if event.gets_no_secrets:
        return "Forks and Dependabot get no secrets; `without-key: static` lets them pass without."
    return "In a workflow, pass a secret as `api-key`."


def _workflow_edits(plan: Plan) -> Iterator[str]:
    edited = [
        path
        for file in (plan.change.all_files if plan.change.base else ())
        for path in (file.path, file.old_path)
        if path and path.startswith(_WORKFLOW_DIRECTORIES)
    ]
    if edited:
        yield (
            f"This change edits workflows ({', '.join(edited[:10])}), and so could alter or skip "
            "this very check. Have a code owner read those edits."
        )
