"""`reviewlint ask`."""

from typing import Any

import click

from reviewlint import api
from reviewlint.cli.exit_codes import INCOMPLETE, PASSED
from reviewlint.cli.help_pages import GroupedCommand
from reviewlint.cli.options import (
    background_options,
    engine_options,
    request_options,
    rule_options,
    settings_among,
)
from reviewlint.cli.running import here, report_and_handles
from reviewlint.cli.terminal import say, warn
from reviewlint.engines.base import EngineError
from reviewlint.findings.handles import chosen_findings
from reviewlint.history.reviewed_files import project_of
from reviewlint.review.explaining import request_behind


@click.command("ask", cls=GroupedCommand)
@click.argument("words", nargs=-1, required=True, metavar="[REPORT] [FINDING] QUESTION")
@engine_options
@rule_options
@background_options
@request_options
def command(words: tuple[str, ...], **options: Any) -> int:
    """Put a question about a finding, a plan or a whole review to the engine.

    FINDING is a handle or PATH:LINE. REPORT is the last one, unless you name another.
    """
    *named, question = words
    if not named or not question.strip():
        raise click.UsageError("Name a report or a finding, and give one question, in quotes.")
    loaded, handles = report_and_handles(project := here(), named)
    if len(handles) > 1:
        raise click.UsageError("Give one question, in quotes.")
    project = project_of(loaded, project, must_be_here=True)
    chosen = chosen_findings((*loaded.findings, *loaded.dismissed), handles, project.path_of)
    request = request_behind(loaded, project, settings_among(options))
    try:
        say(api.explain(request, loaded, question, chosen[0] if chosen else None, warn))
    except EngineError as error:
        pending = filter(None, [error.pending])
        warn(f"no answer: {error}", *(f"{one.id}  {one.file}" for one in pending))
        return INCOMPLETE
    return PASSED
