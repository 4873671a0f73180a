"""`reviewlint check`."""

from typing import Any

import click

from reviewlint.cli.jobs import change_selection, make_job
from reviewlint.cli.options import detach_options, review_options, selection_options
from reviewlint.cli.running import run_job
from reviewlint.git.repository import discover


@click.command("check")
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@selection_options
@review_options
@detach_options
def command(paths: tuple[str, ...], **options: Any) -> int:
    """Review a change, and gate on it.

    By default that is the working tree, untracked files included. PATHS narrow it.
    """
    repository = discover()
    selection = change_selection(repository.root, paths, options)
    return run_job(make_job(repository, selection, options), options)
