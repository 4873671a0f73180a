"""`reviewlint action`: the steps of action.yml. Only `verdict` fails, so that the rest all run."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click
import msgspec

from reviewlint.action.checkout import with_checkout_trusted
from reviewlint.action.event import WorkflowEvent, read_event
from reviewlint.action.event_review import review_event
from reviewlint.action.inputs import Inputs, take_inputs
from reviewlint.action.ranges import range_of
from reviewlint.action.state import ActionState
from reviewlint.action.step import SUMMARY_BYTES, Step
from reviewlint.cli.commands import check, scan
from reviewlint.cli.exit_codes import CANNOT_RUN, PASSED, exit_code_of
from reviewlint.cli.output import write_output
from reviewlint.cli.pull_requests import connect_to_github
from reviewlint.cli.running import change_request, scan_request
from reviewlint.cli.terminal import emit, say
from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError
from reviewlint.core.files import write_atomically
from reviewlint.core.report import Report
from reviewlint.core.secrets import mask
from reviewlint.forge.github.pull_request import PullRequest
from reviewlint.forge.overruling import Overrulings, read_overrulings
from reviewlint.forge.protocol import Forbidden
from reviewlint.forge.publishing import Publication
from reviewlint.git.repository import find_project
from reviewlint.report import annotations, markdown, summary
from reviewlint.report.formats import Style, render
from reviewlint.report.markup import prose
from reviewlint.report.store import ReportStore

_FILES = {"json": "json", "sarif": "sarif", "markdown": "md"}
# Options that the Action sets itself, or that would leave it without a whole report.
_RESERVED = {
    *("staged", "commit", "from_rev", "to_rev", "worktree", "config_from", "previous", "resume"),
    *("shard", "detach", "preview", "format", "output", "pr", "forge", "repo"),
}


@click.group("action", hidden=True)
@click.pass_context
def command(context: click.Context) -> None:
    """The steps of the GitHub Action."""
    context.obj = Step(Environment.of_process())


@command.command()
@click.pass_obj
def prepare(step: Step) -> int:
    """Fetch the event's commits, and name the cache."""
    with _failure_shown(step):
        event, inputs, environment, state = _given(step)
        project = find_project(environment)
        if not inputs.scan:
            commits = range_of(event, project, inputs.github_token)
            write_atomically(state.range_file, msgspec.json.encode(commits))
        elif event.pull_request or event.merge_group:
            raise UserError(
                "a scan takes its policy from the checkout, which this event's change can edit. "
                "Use `scan` on push, schedule or workflow_dispatch."
            )
        overrulings = Overrulings()
        if inputs.comments and event.pull_request:
            overrulings = read_overrulings(
                lambda: connect_to_github(environment, inputs.github_token)
            )
        write_atomically(state.overrulings_file, msgspec.json.encode(overrulings))
        step.set_outputs(
            ready=True, root=project.root, cache=inputs.cache, key=state.name, kept=state.kept
        )
    return PASSED


@command.command()
@click.pass_obj
def review(step: Step) -> int:
    """Review once, and write everything that needs no token."""
    with _failure_shown(step):
        event, inputs, environment, state = _given(step)
        options = _options(inputs)
        request = (scan_request if inputs.scan else change_request)(environment, options)
        report, fell_back, lacks_key = review_event(event, inputs, state, request)
        style = Style(label=inputs.label)
        for name, path in options["also"]:
            write_output(render(report, name, style), path)
        for name, extension in _FILES.items():
            write_atomically(state.report_file(extension), render(report, name, style).encode())
        emit(render(report, "github"))
        say(summary.last_line(report))
        step.add_summary(markdown.document(report, SUMMARY_BYTES))
        # An upload closes every alert that it lacks, so it must cover all that the last one did.
        is_whole = report.status == "complete" and not fell_back
        has_own_alerts = inputs.scan or event.name == "pull_request"
        step.set_outputs(
            **_counts(report),
            **{f"{name}_file": state.report_file(ext) for name, ext in _FILES.items()},
            status=report.verdict,
            exit_code=CANNOT_RUN if lacks_key else exit_code_of(report),
            comment=inputs.comments and event.pull_request is not None,
            upload=inputs.upload_sarif and is_whole and has_own_alerts,
        )
    return PASSED


@command.command()
@click.pass_obj
def comment(step: Step) -> int:
    """Publish the report. A failure is a warning, since the verdict is the review's."""
    _, inputs, environment, state = _given(step)
    try:
        report = ReportStore(project := find_project(environment)).load(
            str(state.report_file("json"))
        )
        pull = connect_to_github(environment, inputs.github_token)
        publication = Publication(report, pull, project, inputs.label)
        say(publication.run())
        warnings = publication.warnings
    except Forbidden as error:
        warnings = [f"{PullRequest.cannot_comment} {error}"]
    except UserError as error:
        warnings = [f"Publishing stopped: {error}"]
    for warning in warnings:
        emit(annotations.command("warning", warning, title="reviewlint: comments"))
        step.add_summary(f"{prose(warning)}\n\n")
    return PASSED


@command.command()
@click.option("--exit-code", envvar="INPUT_EXIT_CODE", type=int, default=CANNOT_RUN)
def verdict(exit_code: int) -> int:
    """End with the review's exit code. No code means that there was no review."""
    say("reviewlint did not pass: see the job summary." if exit_code else "reviewlint passed.")
    return exit_code


def _given(step: Step) -> tuple[WorkflowEvent, Inputs, Environment, ActionState]:
    inputs, environment = take_inputs(step.environment)
    event = read_event(environment)
    return event, inputs, with_checkout_trusted(environment), ActionState(event, inputs, step)


def _options(inputs: Inputs) -> dict[str, Any]:
    """`args` is a command line of `check` or `scan`, and wins over the other inputs."""
    parser = scan.command if inputs.scan else check.command
    given: dict[str, Any] = {"default_map": inputs.settings, "help_option_names": []}
    options = parser.make_context(parser.name, inputs.arguments, **given).params
    for option in parser.params:
        if option.name in _RESERVED and options.get(option.name):
            raise UserError(f"the Action does not take {option.opts[-1]}. Remove it from `args`.")
    return options


@contextmanager
def _failure_shown(step: Step) -> Iterator[None]:
    try:
        yield
    except (UserError, click.ClickException) as error:
        message = mask(str(error) if isinstance(error, UserError) else error.format_message())
        emit(annotations.command("error", message, title="reviewlint could not run"))
        step.add_summary(f"## reviewlint: Could not run\n\n{prose(message)}\n")


def _counts(report: Report) -> dict[str, int]:
    return {
        "findings": len(summary.new_findings(report)),
        "blocking": sum(finding.gates for finding in report.findings),
        "files_reviewed": sum(file.status == "reviewed" for file in report.files),
        "files_failed": len(report.failed_files),
    }
