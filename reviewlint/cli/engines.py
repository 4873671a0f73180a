"""`reviewlint engines`: which engines work here."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from reviewlint.engines.status import EngineStatus


@click.command("engines")
@click.option("--models", is_flag=True, help="Also list each engine's models.")
def command(models: bool) -> None:
    """Show which engines work here, and their models. A star marks the chosen one."""
    from reviewlint.cli.terminal import say
    from reviewlint.config.layers import combine, environment_layer, user_layer
    from reviewlint.engines.probe import probe_engines
    from reviewlint.review.engines import engine_options

    options = engine_options(combine(environment_layer(), user_layer()), None)
    for status in probe_engines(options, models=models):
        say(*_describe(status, chosen=status.name == options.name))


def _describe(status: "EngineStatus", *, chosen: bool) -> list[str]:
    columns = f"{'*' if chosen else ' '} {status.name:<10} {status.state:<14} "
    notes = [f"sends code to: {status.destination}"] if status.usable else []
    return [columns + status.detail, *(" " * len(columns) + n for n in (*notes, *status.models))]
