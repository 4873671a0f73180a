"""`reviewlint engines`."""

from typing import Any

import click

from reviewlint.cli.exit_codes import FINDINGS, INCOMPLETE, PASSED
from reviewlint.cli.help_pages import GroupedCommand
from reviewlint.cli.options import engine_options, request_options, settings_among
from reviewlint.cli.terminal import emit, say, wants_color
from reviewlint.config.layers import user_settings
from reviewlint.core.environment import Environment
from reviewlint.engines.base import EngineStatus
from reviewlint.engines.registry import probe_engines
from reviewlint.git.repository import Project
from reviewlint.llm.session import engine_options as options_of
from reviewlint.report.formats import Style
from reviewlint.report.frames import paint
from reviewlint.review.trial import try_engine


@click.command("engines", cls=GroupedCommand)
@click.option("--models", is_flag=True, help="Also list each engine's models.")
@click.option("--check", is_flag=True, help="Send the chosen engine a tiny review to try it.")
@engine_options
@request_options
def command(models: bool, check: bool, **flags: Any) -> int:
    """Show which engines work here, and their models."""
    environment = Environment.of_process()
    nowhere = Project(environment.directory, None, environment)
    settings = user_settings(settings_among(flags), environment)
    if check:
        trial = try_engine(settings, nowhere)
        say(*trial.lines)
        return PASSED if trial.found_the_bug else FINDINGS if trial.was_answered else INCOMPLETE
    options = options_of(settings, nowhere)
    style = Style(color=wants_color())
    for status in probe_engines(options, models=models):
        emit(_describe(status, style, chosen=status.name == options.name))
    return PASSED


def _describe(status: EngineStatus, style: Style, *, chosen: bool) -> str:
    state = paint(f"{status.state:<14}", style, "green" if status.usable else "yellow")
    heading = f"{'*' if chosen else ' '} {status.name:<10} {state} {paint(status.detail, style)}"
    notes = [f"sends code to: {status.destination}"] if status.usable else []
    rows = [heading, *(paint(f"{'':<28}{note}", style) for note in (*notes, *status.models))]
    return "".join(f"{row}\n" for row in rows)
