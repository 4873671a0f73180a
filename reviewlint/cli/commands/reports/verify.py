"""`reviewlint verify`."""

import time

import click

from reviewlint.cli.exit_codes import INCOMPLETE, exit_code_of
from reviewlint.cli.output import write_report
from reviewlint.cli.running import here
from reviewlint.cli.terminal import say
from reviewlint.core.text import shown_path
from reviewlint.history import detached
from reviewlint.history.freshness import edited_since, without_leniency
from reviewlint.history.reviewed_files import project_of
from reviewlint.report.store import ReportStore

_POLL_SECONDS = 0.05


@click.command("verify")
@click.argument("reference", metavar="REPORT")
@click.option("--wait", is_flag=True, help="Wait for a review that is still running.")
def command(reference: str, wait: bool) -> int:
    """Exit 0 only if a review is complete, passed, and covers exactly the present content.

    Exits 1 for findings, and 3 if it is running, died, is incomplete or is stale.
    """
    store = ReportStore(project := here())
    file = store.path_of(reference)
    ids = [file.stem] if store.is_id(reference) else store.ids()
    running = _running(store, ids, wait)
    report = store.load(str(file))
    newer = detached.superseded_by(store, file.stem) if store.is_id(reference) else None
    if report.status != "complete" and (newer or report.halted == "running"):
        say(_why_unfinished(newer, running))
        return INCOMPLETE
    if edited := edited_since(report.manifest, project_of(report, project), file):
        say("Stale: these files are not as the review read them. Review again.")
        say(*(f"  - {shown_path(path)}" for path in edited))
        return INCOMPLETE
    report = without_leniency(report)
    write_report(report, "text", "human", {})
    return exit_code_of(report)


def _running(store: ReportStore, ids: list[str], wait: bool) -> bool:
    """A report named by its path may be the output of any background review."""
    while (running := any(detached.is_running(store, one) for one in ids)) and wait:
        time.sleep(_POLL_SECONDS)
    return running


def _why_unfinished(newer: str | None, running: bool) -> str:
    if newer:
        return f"Superseded: a newer revision is reviewed as {newer}. There is no verdict on this."
    if running:
        return "Running: there is no verdict yet. Pass --wait to wait for it."
    return "Died: the background review ended without a verdict. Review again."
