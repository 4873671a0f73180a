"""`reviewlint preview`."""

from typing import Any

import click

from reviewlint.cli.jobs import change_selection, make_job
from reviewlint.cli.options import review_options, selection_options
from reviewlint.cli.previewing import show_preview
from reviewlint.git.repository import discover


@click.command("preview")
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@selection_options
@review_options
def command(paths: tuple[str, ...], **options: Any) -> int:
    """Show what `check` would review, and ask no model.

    It lists files, skip reasons, groups, rules and estimated tokens, as text or JSON.
    """
    repository = discover()
    selection = change_selection(repository.root, paths, options)
    return show_preview(make_job(repository, selection, {**options, "preview": True}), options)
