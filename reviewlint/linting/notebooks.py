"""Where in a notebook's JSON the lines of its code stand."""

import keyword
import re
from collections.abc import Sequence

import msgspec


class _Cell(msgspec.Struct):
    cell_type: str
    source: list[str]
    metadata: dict[str, object] = {}


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def code_lines(lines: Sequence[str]) -> list[int]:
    """The file's line for each line of the code cells in a row, which is how ruff counts.

    The list stops at a cell that ruff may have left out, and is empty unless the file has
    Jupyter's layout, with a line for each line.
    """
    try:
        cells = msgspec.json.decode("\n".join(lines), type=_Notebook).cells
    except (ValueError, RecursionError):
        return []
    starts = [n for n, line in enumerate(lines, 1) if re.fullmatch(r'\s*"source": \[(\],?)?', line)]
    numbers: list[int] = []
    for cell, start in zip(cells, starts, strict=True) if len(cells) == len(starts) else ():
        if cell.cell_type != "code":
            continue
        rows = "".join(cell.source).split("\n")
        if "vscode" in cell.metadata or _may_be_magic(rows) or len(rows) > len(cell.source) + 1:
            break
        numbers += range(start + 1, start + 1 + len(rows))
    return numbers


def _may_be_magic(rows: Sequence[str]) -> bool:
    """A cell such as `%%bash`, or `pip install x`, is not Python."""
    first = next(filter(str.strip, rows), "")
    command = re.match(r"\s*(\w+)(?:\s*$|\s+[^\s=(])", first)
    is_command = bool(command and not keyword.iskeyword(command[1]))
    return is_command or any(row.lstrip().startswith("%%") for row in rows)
