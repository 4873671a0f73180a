"""`reviewlint baseline`."""

from typing import Any

import click

from reviewlint import api
from reviewlint.cli.exit_codes import INCOMPLETE, INTERRUPTED, PASSED
from reviewlint.cli.help_pages import GroupedCommand
from reviewlint.cli.options import engine_options, request_options, rule_options, settings_among
from reviewlint.cli.progress import progress_line
from reviewlint.cli.running import here
from reviewlint.cli.terminal import say, warn
from reviewlint.core.report import Selection
from reviewlint.core.text import count
from reviewlint.engines.registry import BUILTIN
from reviewlint.onboarding.baselining import write_baseline
from reviewlint.report import text_format
from reviewlint.review.request import make_request


@click.command("baseline", cls=GroupedCommand)
@click.argument("paths", nargs=-1, type=click.Path())
@click.option("--prune", is_flag=True, help="Only drop the findings that are gone.")
@engine_options
@rule_options
@request_options
def command(paths: tuple[str, ...], prune: bool, **options: Any) -> int:
    """Record the findings that are there now, so that only new ones block.

    It scans the whole project, or PATHS, with the static rules. A model reads the code only if you
    pass --engine.
    """
    project, settings = here(), settings_among(options)
    if "engine" not in settings and settings.keys() & {"model", "base_url", "command"}:
        raise click.UsageError("Name the engine too, with --engine.")
    settings = {"engine": BUILTIN, **settings, "require_model": False, "baseline": ""}
    selection = Selection(mode="scan", paths=project.paths_of(paths))
    with progress_line() as progress:
        scan = api.review(make_request(project, selection, **settings), progress).report
    warn(*text_format.warnings(scan), *text_format.pending_lines(scan))
    if scan.status != "complete":
        warn("The scan did not finish, so the baseline is as it was.")
        return INTERRUPTED if scan.halted else INCOMPLETE
    path, total, added, removed, config = write_baseline(project, scan, may_add=not prune)
    say(f"{path} holds {count(total, 'finding')}: {added:,} added, {removed:,} removed.")
    say(f"{config} now names it. Commit both." if config else "Commit it.")
    return PASSED
