"""`reviewlint publish`."""

from typing import Any

import click

from reviewlint.cli.exit_codes import PASSED
from reviewlint.cli.pull_requests import connect, repository_options
from reviewlint.cli.running import here
from reviewlint.cli.terminal import emit, say, warn
from reviewlint.forge.protocol import Forbidden
from reviewlint.forge.publishing import Publication
from reviewlint.report.formats import render
from reviewlint.report.store import ReportStore


@click.command("publish")
@click.argument("report")
@repository_options
@click.option(
    "--pr",
    type=click.IntRange(min=1),
    metavar="NUMBER",
    help="The pull or merge request. [default: the CI job's]",
)
@click.option(
    "--label", default="", metavar="NAME", help="Keeps two reviews of one pull request apart."
)
def command(report: str, label: str, **options: Any) -> int:
    """Post a report to a GitHub pull request or a GitLab merge request.

    The token comes from GITHUB_TOKEN or GH_TOKEN, or from GITLAB_TOKEN. This does not gate:
    `check` and `merge` do.
    """
    loaded = ReportStore(project := here()).load(report)
    pull = connect(project.environment, options)
    publication = Publication(loaded, pull, project, label)
    try:
        say(publication.run())
    except Forbidden as error:
        warn(f"note: {pull.cannot_comment} {error} The findings follow.")
        emit(render(loaded, pull.log_format))
    warn(*(f"note: {warning}" for warning in publication.warnings))
    return PASSED
