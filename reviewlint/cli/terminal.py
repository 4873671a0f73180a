"""Standard output and standard error."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TextIO

from reviewlint.core.text import inert

if TYPE_CHECKING:
    from reviewlint.review.pipeline import Progress

_REDRAW_SECONDS = 0.1
_LOG_SECONDS = 15.0


def emit(text: str) -> None:
    """Results, as UTF-8 whatever the locale. `text` must be safe to print already."""
    _write(sys.stdout, text)


def say(*lines: str) -> None:
    """Lines of results that may hold untrusted text."""
    emit("".join(f"{inert(line)}\n" for line in lines))


def show_patch(patch: str) -> None:
    """Keeps the CR of a CRLF, without which the patch would not apply."""
    emit("\r\n".join(map(inert, patch.split("\r\n"))))


def warn(*lines: str) -> None:
    with suppress(OSError):
        _write(sys.stderr, "".join(f"{inert(line)}\n" for line in lines))


def wants_color() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or _is_terminal(sys.stdout)


@contextmanager
def progress_line() -> Iterator["Progress"]:
    """One line that is redrawn on a terminal. A log gets a line now and then on a long run."""
    live = _is_terminal(sys.stderr)
    due = time.monotonic() + (0 if live else _LOG_SECONDS)

    def show(what: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + (_REDRAW_SECONDS if live else _LOG_SECONDS)
            text = f"Reviewing: {done:,} of {total:,} {what} done"
            _write(sys.stderr, f"\r{text}\x1b[K" if live else f"{text}\n")

    try:
        yield show
    finally:
        if live:
            _write(sys.stderr, "\r\x1b[K")


def _is_terminal(stream: TextIO | None) -> bool:
    return bool(stream and stream.isatty() and os.environ.get("TERM") != "dumb")


def _write(stream: TextIO | None, text: str) -> None:
    if stream is None:
        return
    try:
        stream.buffer.write(text.encode(errors="backslashreplace"))
        stream.buffer.flush()
    except OSError as error:
        # Python would try to flush again at exit, and change the exit code.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError):  # a reader that left does not alter a verdict
            raise
