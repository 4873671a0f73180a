"""`reviewlint verify`."""

import time

import click
from msgspec.structs import replace

from reviewlint.cli.exit_codes import INCOMPLETE, exit_code_of
from reviewlint.cli.jobs import here, root_of, source_of, store_of
from reviewlint.cli.output import write_report
from reviewlint.cli.terminal import say
from reviewlint.core.report import Report
from reviewlint.core.text import shown_path
from reviewlint.git.repository import path_within
from reviewlint.report.store import ReportStore
from reviewlint.review import background
from reviewlint.review.afterwards import edited_since
from reviewlint.review.pipeline import RUNNING

_POLL_SECONDS = 0.05


@click.command("verify")
@click.argument("reference", metavar="REPORT")
@click.option("--wait", is_flag=True, help="Wait for a review that is still running.")
def command(reference: str, wait: bool) -> int:
    """Exit 0 only if a review is complete, passed, and covers exactly the present content.

    Exits 1 for findings, and 3 if it is running, died, is incomplete or is stale.
    """
    store = store_of(here())
    file = store.path_of(reference)
    ids = [file.stem] if store.is_id(reference) else store.ids()
    running = _running(store, ids, wait)
    report = store.load(str(file))
    newer = background.superseded_by(store, file.stem) if store.is_id(reference) else None
    if report.status != "complete" and (newer or RUNNING in report.errors):
        say(_why_unfinished(newer, running))
        return INCOMPLETE
    source = source_of(report)
    # The report itself may lie in the working tree, and cannot have reviewed itself.
    own_path = path_within(root_of(source), file) or ""
    content = {path: oid for path, oid in report.manifest.content.items() if path != own_path}
    manifest = replace(
        report.manifest, content=content, outputs=(*report.manifest.outputs, own_path)
    )
    if edited := edited_since(manifest, source):
        say("Stale: these files are not as the review read them. Review again.")
        say(*(f"  - {shown_path(path)}" for path in edited))
        return INCOMPLETE
    report = _strict(report)
    write_report(report, "text", "human", {})
    return exit_code_of(report)


def _running(store: ReportStore, ids: list[str], wait: bool) -> bool:
    """A report named by its path may be the output of any background review."""
    while (running := any(background.is_running(store, one) for one in ids)) and wait:
        time.sleep(_POLL_SECONDS)
    return running


def _why_unfinished(newer: str | None, running: bool) -> str:
    if newer:
        return f"Superseded: a newer revision is reviewed as {newer}. There is no verdict on this."
    if running:
        return "Running: there is no verdict yet. Pass --wait to wait for it."
    return "Died: the background review ended without a verdict. Review again."


def _strict(report: Report) -> Report:
    """Text that went unread never verifies, whatever the review itself allowed."""
    report = replace(report, manifest=replace(report.manifest, allow_incomplete=False))
    if report.manifest.shard and report.manifest.shard[1] > 1:
        return replace(report, status="incomplete", errors=("this is one shard; `merge` them all",))
    if report.manifest.profile == "plan" and report.verdict == "passed" and not report.plan:
        return replace(report, status="incomplete", errors=("no model read a plan",))
    return report
