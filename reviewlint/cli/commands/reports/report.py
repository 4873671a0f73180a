"""`reviewlint report`."""

from typing import Any

import click

from reviewlint.cli.exit_codes import PASSED
from reviewlint.cli.options import output_options
from reviewlint.cli.output import write_report
from reviewlint.cli.running import here
from reviewlint.cli.terminal import say
from reviewlint.core.errors import UserError
from reviewlint.core.report import Manifest
from reviewlint.core.text import one_line
from reviewlint.report import summary
from reviewlint.report.store import LAST, ReportStore


@click.command("report")
@click.argument("reference", metavar="[REPORT]", default=LAST)
@click.option("--list", "listing", is_flag=True, help="List the kept reports, the newest first.")
@output_options
def command(reference: str, listing: bool, **options: Any) -> int:
    """Show a kept report again, in any format.

    REPORT is a file, a kept report's id, or `last`. This does not gate: `merge` and `verify` do.
    """
    store = ReportStore(here())
    if listing:
        say(*([_row(store, one) for one in reversed(store.ids())] or ["No report is kept here."]))
    else:
        write_report(
            store.load(reference),
            options["format"] or "text",
            options["audience"] or "human",
            options,
        )
    return PASSED


def _row(store: ReportStore, report_id: str) -> str:
    try:
        report = store.load(report_id)
    except UserError as error:
        return one_line(f"{report_id}  {error}")
    return f"{report_id}  {one_line(_subject(report.manifest), 30):<30}  {summary.headline(report)}"


def _subject(manifest: Manifest) -> str:
    if manifest.selection.mode not in ("commit", "range"):
        return " ".join([manifest.selection.mode, *manifest.selection.paths])
    return f"{(manifest.base or '')[:8]}..{(manifest.head or 'worktree')[:8]}"
