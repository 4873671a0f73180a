"""`reviewlint scan`."""

from typing import Any

import click

from reviewlint.cli.jobs import make_job, scan_target
from reviewlint.cli.options import detach_options, review_options
from reviewlint.cli.running import run_job


@click.command("scan")
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@click.option(
    "--path", "more_paths", multiple=True, metavar="PATH", help="The same as an argument."
)
@review_options
@detach_options
def command(paths: tuple[str, ...], more_paths: tuple[str, ...], **options: Any) -> int:
    """Review whole files and directories, with no diff.

    By default that is the working directory. It needs no repository.
    """
    return run_job(make_job(*scan_target(paths + more_paths, options["profile"]), options), options)
