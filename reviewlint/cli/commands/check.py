"""`reviewlint check`."""

from typing import Any

import click
from msgspec.structs import replace

from reviewlint.cli.help_pages import GroupedCommand, examples
from reviewlint.cli.options import change_options, detach_options
from reviewlint.cli.pull_requests import (
    connect,
    gitlab_token,
    implies_merge_request,
    repository_options,
    request_in_job,
)
from reviewlint.cli.running import run_request
from reviewlint.core.environment import Environment


@click.command(
    "check",
    cls=GroupedCommand,
    epilog=examples(
        "check --staged",
        "check --from origin/main --worktree",
        "check --from origin/main --also sarif=review.sarif",
    ),
)
@change_options
@detach_options
@click.option(
    "--pr",
    type=click.IntRange(min=1),
    metavar="NUMBER",
    help="Honour the dismissals in this pull request's threads.",
)
@repository_options
def command(**options: Any) -> int:
    """Review a change, and gate on it.

    By default that is the working tree, untracked files included, and in a GitLab merge request
    pipeline the merge request. PATHS narrow it.
    """
    request = request_in_job(environment := Environment.of_process(), options)
    if options["pr"] or (implies_merge_request(environment, options) and gitlab_token(environment)):
        from reviewlint.forge.overruling import read_overrulings

        pull = connect(environment, options)
        found = read_overrulings(lambda: pull)
        request = replace(request, replies=found.replies, notes=tuple(found.notes))
    elif options["forge"] or options["repo"]:
        raise click.UsageError("--forge and --repo need --pr.")
    return run_request(request, options)
