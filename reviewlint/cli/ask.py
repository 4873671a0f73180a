"""`reviewlint ask`."""

from typing import Any

import click

from reviewlint.cli.exit_codes import INCOMPLETE, PASSED
from reviewlint.cli.jobs import chosen_findings, here, source_of, store_of
from reviewlint.cli.options import (
    background_options,
    engine_options,
    request_options,
    rule_options,
    settings_among,
)
from reviewlint.cli.terminal import say, warn
from reviewlint.engines.base import EngineError
from reviewlint.review.explaining import Explainer, job_behind
from reviewlint.review.planning import open_plan


@click.command("ask")
@click.argument("report")
@click.argument("words", nargs=-1, required=True, metavar="[FINGERPRINT] QUESTION")
@engine_options
@rule_options
@background_options
@request_options
def command(report: str, words: tuple[str, ...], **options: Any) -> int:
    """Put a question about a finding, a plan or a whole review to the engine."""
    *fingerprint, question = words
    if len(fingerprint) > 1 or not question.strip():
        raise click.UsageError("Give one question, in quotes.")
    loaded = store_of(here()).load(report)
    source = source_of(loaded, must_be_here=True)
    chosen = chosen_findings((*loaded.findings, *loaded.dismissed), fingerprint)
    with open_plan(job_behind(loaded, source, settings_among(options))) as plan:
        explainer = Explainer(plan, loaded)
        warn(*explainer.notes)
        try:
            say(explainer.answer(question, chosen[0] if chosen else None))
        except EngineError as error:
            pending = explainer.engines.ledger.pending.values()
            warn(f"no answer: {error}", *(f"{request.id}  {request.file}" for request in pending))
            return INCOMPLETE
    return PASSED
