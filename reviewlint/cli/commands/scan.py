"""`reviewlint scan`."""

from typing import Any

import click

from reviewlint.cli.help_pages import GroupedCommand, examples
from reviewlint.cli.options import detach_options, review_options
from reviewlint.cli.running import run_request, scan_request
from reviewlint.core.environment import Environment


@click.command(
    "scan", cls=GroupedCommand, epilog=examples("scan src", "scan --profile plan PLAN.md")
)
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@click.option(
    "--path", "more_paths", multiple=True, metavar="PATH", help="The same as an argument."
)
@review_options
@detach_options
def command(**options: Any) -> int:
    """Review whole files and directories, with no diff.

    By default that is the working directory. It needs no repository.
    """
    return run_request(scan_request(Environment.of_process(), options), options)
