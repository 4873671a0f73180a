"""`reviewlint engines`: which engines work here."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from reviewlint.engines.status import EngineStatus


@click.command("engines")
@click.option("--models", is_flag=True, help="Also list each engine's models.")
def command(models: bool) -> None:
    """Show which engines work here, and their models."""
    from reviewlint.config.layers import combine, environment_layer, user_layer
    from reviewlint.engines.base import EngineOptions
    from reviewlint.engines.probe import probe_engines

    settings = combine(environment_layer(), user_layer())
    options = EngineOptions(
        name=settings.engine,
        model=settings.model,
        base_url=settings.base_url,
        api_key_env=settings.api_key_env,
        command=settings.command,
    )
    for status in probe_engines(options, models=models):
        click.echo("\n".join(_describe(status, chosen=status.name == settings.engine)))


def _describe(status: "EngineStatus", *, chosen: bool) -> list[str]:
    state = click.style(f"{status.state:<14}", fg="green" if status.usable else "yellow")
    heading = f"{'*' if chosen else ' '} {status.name:<10} {state} {status.detail}"
    notes = [f"sends code to: {status.destination}"] if status.usable else []
    return [heading, *(f"{'':<28}{note}" for note in (*notes, *status.models))]
