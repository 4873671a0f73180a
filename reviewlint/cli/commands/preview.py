"""`reviewlint preview`."""

from typing import Any

import click

from reviewlint.cli.help_pages import GroupedCommand, examples
from reviewlint.cli.options import change_options
from reviewlint.cli.previewing import show_preview
from reviewlint.cli.pull_requests import request_in_job
from reviewlint.core.environment import Environment


@click.command("preview", cls=GroupedCommand, epilog=examples("preview --from origin/main"))
@change_options
def command(**options: Any) -> int:
    """Show what `check` would review, and ask no model.

    It lists files, skip reasons, groups, rules and estimated tokens, as text or JSON.
    """
    return show_preview(request_in_job(Environment.of_process(), options), options)
