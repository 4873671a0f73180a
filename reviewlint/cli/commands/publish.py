"""`reviewlint publish`."""

import click

from reviewlint.action.event import read_event
from reviewlint.cli.exit_codes import PASSED
from reviewlint.cli.running import here
from reviewlint.cli.terminal import emit, say, warn
from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError
from reviewlint.forge.github.client import GitHubClient
from reviewlint.forge.github.pull_request import PullRequest
from reviewlint.forge.protocol import Forbidden
from reviewlint.forge.publishing import Publication
from reviewlint.report.formats import render
from reviewlint.report.store import ReportStore


@click.command("publish")
@click.argument("report")
@click.option(
    "--repo",
    envvar="GITHUB_REPOSITORY",
    default="",
    metavar="OWNER/NAME",
    help="The repository. [default: GITHUB_REPOSITORY]",
)
@click.option(
    "--pr",
    type=click.IntRange(min=1),
    metavar="NUMBER",
    help="The pull request. [default: the workflow event's]",
)
@click.option(
    "--label", default="", metavar="NAME", help="Keeps two reviews of one pull request apart."
)
def command(report: str, repo: str, pr: int | None, label: str) -> int:
    """Post a report to a GitHub pull request.

    The token comes from GITHUB_TOKEN or GH_TOKEN. This does not gate: `check` and `merge` do.
    """
    loaded = ReportStore(project := here()).load(report)
    environment = project.environment
    token = (environment.get("GITHUB_TOKEN") or environment.get("GH_TOKEN")).strip()
    pull = PullRequest(GitHubClient(token, environment), repo, pr or _number_in_event(environment))
    publication = Publication(loaded, pull, project, label)
    try:
        say(publication.run())
    except Forbidden as error:
        warn(f"note: {pull.cannot_comment} {error} The findings follow as annotations.")
        emit(render(loaded, "github"))
    warn(*(f"note: {warning}" for warning in publication.warnings))
    return PASSED


def _number_in_event(environment: Environment) -> int:
    if pull := read_event(environment).pull_request:
        return pull.number
    raise UserError("no pull request is named. Pass --pr NUMBER.")
