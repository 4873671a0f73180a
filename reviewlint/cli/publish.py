"""`reviewlint publish`."""

import os

import click

from reviewlint.cli.exit_codes import PASSED
from reviewlint.cli.jobs import here, store_of
from reviewlint.cli.terminal import emit, say, warn
from reviewlint.core.errors import UserError
from reviewlint.github.client import Client, Forbidden
from reviewlint.github.event import read_event
from reviewlint.github.publishing import READ_ONLY, Publication
from reviewlint.github.pull_request import PullRequest
from reviewlint.report.formats import render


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
    source = here()
    loaded = store_of(source).load(report)
    token = os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN", "")
    pull = PullRequest(Client(token.strip()), repo, pr or _number_in_event())
    publication = Publication(loaded, pull, source, label)
    try:
        say(publication.run())
    except Forbidden as error:
        warn(f"note: {READ_ONLY} {error} The findings follow as annotations.")
        emit(render(loaded, "github"))
    warn(*(f"note: {warning}" for warning in publication.warnings))
    return PASSED


def _number_in_event() -> int:
    if pull := read_event().pull_request:
        return pull.number
    raise UserError("no pull request is named. Pass --pr NUMBER.")
