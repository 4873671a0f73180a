"""Standard output and standard error."""

import os
import sys
from contextlib import suppress
from typing import TextIO

from reviewlint.core.text import inert
from reviewlint.report.formats import DEFAULT_WIDTH

_NARROWEST = 40


def emit(text: str) -> None:
    """Results, as UTF-8 whatever the locale. `text` must be safe to print already."""
    write(sys.stdout, text)


def say(*lines: str) -> None:
    """Lines of results that may hold untrusted text."""
    emit("".join(f"{inert(line)}\n" for line in lines))


def show_patch(patch: str) -> None:
    """Keeps the CR of a CRLF, without which the patch would not apply."""
    emit("\r\n".join(map(inert, patch.split("\r\n"))))


def warn(*lines: str) -> None:
    with suppress(OSError):
        write(sys.stderr, "".join(f"{inert(line)}\n" for line in lines))


def wants_color() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or is_terminal(sys.stdout)


def text_width(*, to_stdout: bool) -> int:
    columns = 0
    with suppress(ValueError):
        columns = int(os.environ.get("COLUMNS", ""))
    if columns <= 0 and to_stdout:
        with suppress(OSError, AttributeError):  # no terminal, or no standard output at all
            columns = os.get_terminal_size(sys.stdout.fileno()).columns
    return max(columns, _NARROWEST) if columns > 0 else DEFAULT_WIDTH


def is_terminal(stream: TextIO | None) -> bool:
    return bool(stream and stream.isatty() and os.environ.get("TERM") != "dumb")


def write(stream: TextIO | None, text: str) -> None:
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
