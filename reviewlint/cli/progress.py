"""Show how far a review has come."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from reviewlint.cli.terminal import is_terminal, write
from reviewlint.review.events import Event, FileChecked, Started, Subscriber

_REDRAW_SECONDS = 0.1
_LOG_SECONDS = 15.0


@contextmanager
def progress_line() -> Iterator[Subscriber]:
    """One line that is redrawn on a terminal. A log gets a line now and then on a long run."""
    live = is_terminal(sys.stderr)
    due = time.monotonic() + (0 if live else _LOG_SECONDS)

    def show(event: Event) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + (_REDRAW_SECONDS if live else _LOG_SECONDS)
            if isinstance(event, Started):
                event = FileChecked((), 0, len(event.plan.files))
            what = "files" if isinstance(event, FileChecked) else "groups"
            text = f"Reviewing: {event.done:,} of {event.total:,} {what} done"
            write(sys.stderr, f"\r{text}\x1b[K" if live else f"{text}\n")

    try:
        yield show
    finally:
        if live:
            write(sys.stderr, "\r\x1b[K")
