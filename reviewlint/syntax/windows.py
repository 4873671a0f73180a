"""Search a file in time that grows with its size, even if one block has thousands of statements.

A rule that looks at a match's siblings visits them all, for every match. So a very wide block is
searched in windows, each parsed with the text around the block and the statements just before it.
"""

from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from ast_grep_py import SgNode

from reviewlint.syntax.search import Span, parse, search

WIDEST_BLOCK = 1000
_STATEMENTS = 250
_STATEMENTS_BEFORE = 100
# The text around the block is parsed again for each window, which pays only if it is short.
_LINES_AROUND = 1000


class _Window(NamedTuple):
    root: SgNode
    # The line numbers, in the file, of the window's lines, and those whose matches it reports.
    lines: list[int]
    own: range


class Searchable:
    def __init__(self, text: str, language: str) -> None:
        self._root = parse(text, language)
        is_long = text.count("\n") > WIDEST_BLOCK
        self._windows = list(_windows(self._root, text.split("\n"), language)) if is_long else []

    def search(self, config: Any, names: Collection[str] = ()) -> list[Span]:
        if not self._windows:
            return search(self._root, config, names)
        return [
            span._replace(start_line=lines[span.start_line - 1], end_line=lines[span.end_line - 1])
            for root, lines, own in self._windows
            for span in search(root, config, names)
            if lines[span.start_line - 1] in own
        ]


def _windows(root: SgNode, rows: list[str], language: str) -> Iterator[_Window]:
    starts = _statement_starts(root)
    if len(starts) <= WIDEST_BLOCK or starts[0] + len(rows) - starts[-1] > _LINES_AROUND:
        return
    last = len(starts) - 1
    for first in range(0, last, _STATEMENTS):
        stop = min(first + _STATEMENTS, last)
        inside = range(starts[max(0, first - _STATEMENTS_BEFORE)], starts[stop])
        lines = [*range(1, starts[0]), *inside, *range(starts[last], len(rows) + 1)]
        own = range(starts[first] if first else 1, starts[stop] if stop < last else len(rows) + 1)
        yield _Window(parse("\n".join(rows[line - 1] for line in lines), language), lines, own)


def _statement_starts(node: SgNode) -> list[int]:
    """The lines on which a statement starts afresh, in the block that holds most of the file."""
    while 0 < len(children := node.named_children()) <= WIDEST_BLOCK:
        node = max(children, key=lambda child: child.range().end.line - child.range().start.line)
    places = [child.range() for child in children]
    return [
        place.start.line + 1
        for before, place in pairwise(places)
        if before.end.line < place.start.line
    ]
