"""Write a report where the options say, in the formats that they name."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reviewlint.cli.terminal import emit, text_width, wants_color, warn
from reviewlint.core.errors import UserError
from reviewlint.core.files import write_atomically
from reviewlint.core.report import Report
from reviewlint.report import summary, text_format
from reviewlint.report.formats import Style, render


def output_files(options: Mapping[str, Any]) -> list[Path]:
    files = [options.get("output"), *(path for _, path in options.get("also", ()))]
    return [file for file in files if file and str(file) != "-"]


def write_report(report: Report, name: str, audience: str, options: Mapping[str, Any]) -> None:
    terse = audience == "agent"
    output = options.get("output")
    for other, path in options.get("also", ()):
        style = Style(terse=terse, width=text_width(to_stdout=str(path) == "-"))
        write_output(render(report, other, style), path)
    to_stdout = output is None or str(output) == "-"
    color = to_stdout and not terse and wants_color()
    style = Style(color, terse, text_width(to_stdout=to_stdout))
    write_output(render(report, name, style), output)
    if name != "text" or not to_stdout:
        warn(
            *text_format.warnings(report),
            *text_format.pending_lines(report),
            summary.last_line(report),
        )


def write_output(content: str, path: Path | None) -> None:
    if path is None or str(path) == "-":
        return emit(content)
    try:
        # A device or a pipe, such as /dev/stdout, can only be written to. A link to a file is
        # replaced rather than followed, since the change under review may have made it.
        is_stream = Path(os.path.abspath(path)).parts[1:2] == ("dev",) and path.is_symlink()
        if is_stream or (path.exists() and not path.is_file()):
            with path.open("ab") as stream:
                stream.write(content.encode())
        else:
            write_atomically(path, content.encode())
    except OSError as error:
        raise UserError(
            f"cannot write {path}: {error.strerror}. Put that right; `reviewlint report` "
            "writes a kept report again."
        ) from None
    return None
