"""Reviews that run in the background: which process runs one, and which supersedes which."""

from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from reviewlint.core.files import write_atomically
from reviewlint.core.report import Manifest
from reviewlint.core.text import digest
from reviewlint.report.store import ReportStore

if TYPE_CHECKING:
    from psutil import Process

_SUFFIX = ".run"


class _Run(msgspec.Struct, frozen=True):
    pid: int
    # With the pid, this tells the process from a later one that got the same number.
    started: float
    subject: str


def register(store: ReportStore, report_id: str, manifest: Manifest) -> None:
    """Record that this process runs the review, and stop older ones of the same subject."""
    import psutil

    process = psutil.Process()
    run = _Run(process.pid, process.create_time(), _subject(manifest))
    write_atomically(store.file_beside(report_id, _SUFFIX), msgspec.json.encode(run))
    for other_id in _same_subject(store, report_id):
        if other_id < report_id and (older := _process(store, other_id)):
            with suppress(psutil.Error):
                older.terminate()


def is_running(store: ReportStore, report_id: str) -> bool:
    return _process(store, report_id) is not None


def superseded_by(store: ReportStore, report_id: str) -> str | None:
    return max(
        (other for other in _same_subject(store, report_id) if other > report_id), default=None
    )


def _subject(manifest: Manifest) -> str:
    """What stays the same from one revision to the next. For a commit, that is its parent."""
    selection = manifest.selection
    start = manifest.base if selection.mode == "commit" else (selection.from_rev, selection.to_rev)
    return digest(
        selection.mode, selection.worktree, selection.paths, start, manifest.profile, manifest.shard
    )


def _same_subject(store: ReportStore, report_id: str) -> list[str]:
    own = _read(store, report_id)
    runs = {other: _read(store, other) for other in store.ids() if own}
    return [other for other, run in runs.items() if run and own and run.subject == own.subject]


def _read(store: ReportStore, report_id: str) -> _Run | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(store.file_beside(report_id, _SUFFIX).read_bytes(), type=_Run)
    return None


def _process(store: ReportStore, report_id: str) -> "Process | None":
    import psutil

    with suppress(psutil.Error):
        if run := _read(store, report_id):
            process = psutil.Process(run.pid)
            is_same = abs(process.create_time() - run.started) < 1
            return process if is_same and process.status() != psutil.STATUS_ZOMBIE else None
    return None
