"""Show what a review is doing, and what it has found so far."""

import shutil
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from reviewlint.cli.terminal import is_terminal, write
from reviewlint.core.text import count, dollars, one_line
from reviewlint.review.events import Event, FileChecked, GroupFinished, Started, Subscriber, Waiting

_REDRAW_SECONDS = 0.1
_LOG_SECONDS = 15.0


@contextmanager
def progress_line() -> Iterator[Subscriber]:
    """One line that is redrawn on a terminal. A log gets a line now and then on a long run."""
    live = is_terminal(sys.stderr)
    due = time.monotonic() + (0 if live else _LOG_SECONDS)

    def show(event: Event) -> None:
        nonlocal due
        if isinstance(event, GroupFinished):
            for finding in event.blocking if live else ():
                from reviewlint.report.frames import finding_line

                write(sys.stderr, f"\r{finding_line(finding)}\x1b[K\n")
        elif time.monotonic() >= due:
            due = time.monotonic() + (_REDRAW_SECONDS if live else _LOG_SECONDS)
            text = f"Reviewing: {'; '.join(_state_of(event))}"
            # A line that wraps could not be redrawn.
            width = max(20, shutil.get_terminal_size().columns - 1)
            write(sys.stderr, f"\r{one_line(text, width)}\x1b[K" if live else f"{text}\n")

    try:
        yield show
    finally:
        if live:
            write(sys.stderr, "\r\x1b[K")


def _state_of(event: Started | FileChecked | Waiting) -> Iterator[str]:
    if isinstance(event, Started):
        event = FileChecked(0, len(event.plan.files))
    if isinstance(event, FileChecked):
        yield f"{event.done:,} of {count(event.total, 'file')} done"
        return
    yield f"{event.done:,} of {count(event.total, 'group')} done"
    if event.pause >= 0.5:
        yield f"waiting {event.pause:.0f} s on a rate limit"
    elif activities := sorted(Counter(event.activities).items()):
        yield ", ".join(name + f" ({number})" * (number > 1) for name, number in activities)
    if event.lookups:
        yield count(event.lookups, "look-up")
    if event.cost:
        yield f"{dollars(event.cost)} so far"
