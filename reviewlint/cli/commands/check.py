"""`reviewlint check`."""

from typing import Any

import click

from reviewlint.cli.options import change_options, detach_options
from reviewlint.cli.running import change_request, run_request
from reviewlint.core.environment import Environment


@click.command("check")
@change_options
@detach_options
def command(**options: Any) -> int:
    """Review a change, and gate on it.

    By default that is the working tree, untracked files included. PATHS narrow it.
    """
    return run_request(change_request(Environment.of_process(), options), options)
