"""`reviewlint action`: the steps of action.yml. Only `verdict` fails, so that the rest all run."""

from collections.abc import Iterator
from contextlib import contextmanager

import click
import msgspec

from reviewlint.cli.action_review import review_event
from reviewlint.cli.exit_codes import CANNOT_RUN, PASSED
from reviewlint.cli.jobs import here, root_of, store_of
from reviewlint.cli.terminal import emit, say
from reviewlint.core.errors import UserError
from reviewlint.core.files import write_atomically
from reviewlint.core.report import Report
from reviewlint.core.secrets import mask
from reviewlint.git.repository import discover
from reviewlint.github import runner
from reviewlint.github.client import Client, Forbidden
from reviewlint.github.event import read_event
from reviewlint.github.inputs import read_inputs, take_secret
from reviewlint.github.publishing import READ_ONLY, Publication
from reviewlint.github.pull_request import PullRequest
from reviewlint.github.ranges import range_of
from reviewlint.github.state import State
from reviewlint.report import annotations, markdown, summary
from reviewlint.report.formats import render
from reviewlint.report.markup import prose

_FILES = {"json": "json", "sarif": "sarif", "markdown": "md"}


@click.group("action", hidden=True)
def command() -> None:
    """The steps of the GitHub Action."""


@command.command()
def prepare() -> int:
    """Fetch the event's commits, and name the cache."""
    with _failure_shown():
        event, inputs = read_event(), read_inputs()
        state = State(event, inputs)
        if not inputs.scan:
            commits = range_of(event, discover(), take_secret("github_token"))
            write_atomically(state.range_file, msgspec.json.encode(commits))
        elif event.pull_request or event.merge_group:
            raise UserError(
                "a scan takes its policy from the checkout, which this event's change can edit. "
                "Use `scan` on push, schedule or workflow_dispatch."
            )
        runner.set_outputs(
            ready=True, root=root_of(here()), cache=inputs.cache, key=state.name, kept=state.kept
        )
    return PASSED


@command.command()
def review() -> int:
    """Review once, and write everything that needs no token."""
    with _failure_shown():
        event, inputs = read_event(), read_inputs()
        state = State(event, inputs)
        report, exit_code, fell_back = review_event(event, inputs, state)
        for name, extension in _FILES.items():
            write_atomically(state.report_file(extension), render(report, name).encode())
        emit(render(report, "github"))
        say(summary.last_line(report))
        runner.add_summary(markdown.document(report, runner.SUMMARY_BYTES))
        # An upload closes every alert that it lacks, so it must cover all that the last one did.
        is_whole = report.status == "complete" and not fell_back
        has_own_alerts = inputs.scan or event.name == "pull_request"
        runner.set_outputs(
            **_counts(report),
            **{f"{name}_file": state.report_file(ext) for name, ext in _FILES.items()},
            status=report.verdict,
            exit_code=exit_code,
            comment=inputs.comments and event.pull_request is not None,
            upload=inputs.upload_sarif and is_whole and has_own_alerts,
        )
    return PASSED


@command.command()
def comment() -> int:
    """Publish the report. A failure is a warning, since the verdict is the review's."""
    event, inputs, source = read_event(), read_inputs(), here()
    assert event.pull_request
    try:
        report = store_of(source).load(str(State(event, inputs).report_file("json")))
        client = Client(take_secret("github_token"))
        pull = PullRequest(client, runner.variable("GITHUB_REPOSITORY"), event.pull_request.number)
        publication = Publication(report, pull, source, inputs.label)
        say(publication.run())
        warnings = publication.warnings
    except Forbidden as error:
        warnings = [f"{READ_ONLY} {error}"]
    except UserError as error:
        warnings = [f"Publishing stopped: {error}"]
    for warning in warnings:
        emit(annotations.command("warning", warning, title="reviewlint: comments"))
        runner.add_summary(f"{prose(warning)}\n\n")
    return PASSED


@command.command()
@click.option("--exit-code", envvar="INPUT_EXIT_CODE", type=int, default=CANNOT_RUN)
def verdict(exit_code: int) -> int:
    """End with the review's exit code. No code means that there was no review."""
    say("reviewlint did not pass: see the job summary." if exit_code else "reviewlint passed.")
    return exit_code


@contextmanager
def _failure_shown() -> Iterator[None]:
    try:
        yield
    except (UserError, click.ClickException) as error:
        message = mask(str(error) if isinstance(error, UserError) else error.format_message())
        emit(annotations.command("error", message, title="reviewlint could not run"))
        runner.add_summary(f"## reviewlint: Could not run\n\n{prose(message)}\n")


def _counts(report: Report) -> dict[str, int]:
    return {
        "findings": len(summary.news(report)),
        "blocking": sum(finding.gates for finding in report.findings),
        "files_reviewed": sum(file.status == "reviewed" for file in report.files),
        "files_failed": len(report.failed_files),
    }
