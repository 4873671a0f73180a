"""Structural search."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from ast_grep_py import SgNode, SgRoot


class Span(NamedTuple):
    """Lines and columns count from 1, in code points; the end column is exclusive."""

    start_line: int
    start_column: int
    end_line: int
    end_column: int
    # The text of the metavariables that were asked for, and of the whole match as "0".
    captures: Mapping[str, str] | None = None


class PatternError(Exception):
    """ast-grep cannot use the pattern in this language."""


def parse(text: str, language: str) -> SgNode:
    return SgRoot(text, language).root()


def search(root: SgNode, config: Any, names: Collection[str] = ()) -> list[Span]:
    """Every match of an ast-grep configuration: `rule`, `constraints` and `utils`."""
    try:
        nodes = root.find_all(config)
    except Exception as error:  # ast-grep raises plain Exception for some bad rules
        raise PatternError(" ".join(str(error).split("Stack backtrace")[0].split())) from None
    return [
        span_of(node)._replace(captures={n: _captured(node, n) for n in names}) for node in nodes
    ]


def _captured(node: SgNode, name: str) -> str:
    if one := node if name == "0" else node.get_match(name):
        return one.text()
    if not (several := node.get_multiple_matches(name)):
        return ""
    start = node.range().start.index
    return node.text()[
        several[0].range().start.index - start : several[-1].range().end.index - start
    ]


def span_of(node: SgNode) -> Span:
    place = node.range()
    return Span(
        place.start.line + 1, place.start.column + 1, place.end.line + 1, place.end.column + 1
    )


def syntax_errors(text: str, language: str) -> int:
    """How many places do not parse: stray text, and tokens that the parser had to assume."""
    root = parse(text, language)
    broken: Any = {"rule": {"any": [{"kind": "ERROR"}, {"pattern": "$$ANY", "regex": "^$"}]}}
    return len(root.find_all(broken)) if text else 0
