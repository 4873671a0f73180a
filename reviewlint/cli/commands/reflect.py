"""`reviewlint reflect`."""

import time
from pathlib import Path
from typing import Any

import click

from reviewlint.cli.exit_codes import INCOMPLETE, PASSED
from reviewlint.cli.options import (
    choice,
    engine_options,
    request_options,
    rule_options,
    settings_among,
)
from reviewlint.cli.running import here
from reviewlint.cli.terminal import emit, warn
from reviewlint.core.errors import UserError
from reviewlint.core.files import write_atomically
from reviewlint.core.text import shown_path
from reviewlint.llm.session import ModelSession
from reviewlint.policy.trust import checkout_policy
from reviewlint.reflect.document import markdown
from reviewlint.reflect.drafts import DRAFTS_FILE
from reviewlint.reflect.gathering import Wanted
from reviewlint.reflect.reflection import Reflector
from reviewlint.reflect.result import ReflectionResult
from reviewlint.reflect.transcripts import AmbiguousTitle
from reviewlint.report.json_format import as_json
from reviewlint.report.text_format import HOW_TO_ANSWER

_FILES = ("reflection.md", DRAFTS_FILE, "manifest.json")


@click.command("reflect")
@click.argument("reports", nargs=-1, metavar="[REPORT]...")
@click.option(
    "--transcripts",
    "latest",
    type=click.IntRange(min=1),
    metavar="N",
    help="Also read the latest N transcripts of Claude Code, Codex and OpenCode.",
)
@click.option(
    "--transcript", "named", multiple=True, metavar="ID|TITLE", help="Also read this transcript."
)
@click.option("--all-projects", is_flag=True, help="Take transcripts from other projects too.")
@click.option(
    "--out-dir",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where the report, the drafted rules and the manifest go. "
    "[default: with an engine, in the git directory]",
)
@click.option("-f", "--format", "form", type=choice("markdown", "json"), help="[default: markdown]")
@engine_options
@rule_options
@request_options
def command(reports: tuple[str, ...], out_dir: Path | None, **options: Any) -> int:
    """Learn from past reviews and coding agents' transcripts, and draft rules.

    By default it reads every kept report. Without an engine it only counts. It adopts nothing.
    """
    wanted = Wanted(
        reports=reports,
        latest_transcripts=options["latest"] or 0,
        transcripts=options["named"],
        all_projects=options["all_projects"],
    )
    if wanted.all_projects and not (wanted.latest_transcripts or wanted.transcripts):
        raise click.UsageError("--all-projects needs --transcripts or --transcript.")
    if taken := [name for name in _FILES if out_dir and (out_dir / name).exists()]:
        raise UserError(f"{out_dir} already holds {taken[0]}. Name another --out-dir.")
    started, project, enter = time.monotonic(), here(), click.get_current_context().with_resource
    policy = enter(checkout_policy(project, settings_among(options)))
    models = enter(ModelSession(policy.settings, project, started))
    reflector = Reflector(project, policy, models)
    if reflector.has_model and out_dir is None:
        if project.state_dir is None:
            raise UserError("outside a repository, name a place for the results with --out-dir.")
        out_dir = project.state_dir / "reflection"
    try:
        result = reflector.reflect(wanted)
    except AmbiguousTitle as error:
        warn(*(f"{listed.id}  {listed.date}  {listed.title}" for listed in error.candidates))
        raise
    if pending := models.ledger.pending.values():
        warn(
            *(f"{request.id}  {shown_path(request.file)}" for request in pending),
            HOW_TO_ANSWER,
        )
        return INCOMPLETE
    emit(as_json(result) if options["form"] == "json" else markdown(result))
    warn(*(f"incomplete: {error}" for error in result.errors))
    if out_dir and (result.observations or not result.errors):
        _keep(result, out_dir)
    return INCOMPLETE if result.errors else PASSED


def _keep(result: ReflectionResult, directory: Path) -> None:
    """Always all three, so that no file of an earlier run passes for this one's."""
    texts = (markdown(result), result.rule_file, as_json(result.manifest))
    for name, text in zip(_FILES, texts, strict=True):
        write_atomically(directory / name, text.encode())
    warn(f"Wrote {', '.join(_FILES)} to {directory}.")
    if result.rules:
        warn(f"Try the drafts with `reviewlint scan --rule {directory / DRAFTS_FILE}`.")
