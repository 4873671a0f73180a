"""`reviewlint publish`."""

import click

from reviewlint.cli.exit_codes import PASSED
from reviewlint.cli.pull_requests import connect
from reviewlint.cli.running import here
from reviewlint.cli.terminal import emit, say, warn
from reviewlint.forge.protocol import Forbidden
from reviewlint.forge.publishing import Publication
from reviewlint.report.formats import render
from reviewlint.report.store import ReportStore


@click.command("publish")
@click.argument("report")
@click.option(
    "--repo",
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
def command(report: str, repo: str | None, pr: int | None, label: str) -> int:
    """Post a report to a GitHub pull request.

    The token comes from GITHUB_TOKEN or GH_TOKEN. This does not gate: `check` and `merge` do.
    """
    loaded = ReportStore(project := here()).load(report)
    pull = connect(project.environment, repo, pr)
    publication = Publication(loaded, pull, project, label)
    try:
        say(publication.run())
    except Forbidden as error:
        warn(f"note: {pull.cannot_comment} {error} The findings follow as annotations.")
        emit(render(loaded, "github"))
    warn(*(f"note: {warning}" for warning in publication.warnings))
    return PASSED
