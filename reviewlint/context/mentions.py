"""The lines that use a name or match an expression, the most telling first."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from reviewlint.context.corpus import is_prose, is_test
from reviewlint.context.definitions import Name
from reviewlint.context.sweep import Sweep, compiled
from reviewlint.core.directives import without_comment
from reviewlint.core.source import SourceFile

# Past these, a query is too broad for more matches to be of use.
_MOST_LINES = 400
_MOST_FILES = 80
_COMMENT = re.compile(r"""\s*(?://|/\*|\*(?:\s|/|$)|#(?![a-z\[])|<!--|-- |"{3}|'{3})""")
_IMPORT = re.compile(r"\s*(?:import|from|use|using|pub use|#include|export \{)[\s<]")


class Use(NamedTuple):
    source: SourceFile
    line: int


def find_lines(sweep: Sweep, holds: Callable[[bytes], object]) -> tuple[list[Use], bool]:
    """In the sweep's order, and whether that is all of them. Matched after masking."""
    uses: list[Use] = []
    files = 0
    for source in sweep.sources(holds):
        found = [Use(source, n) for n, line in enumerate(source.lines, 1) if holds(line.encode())]
        if found and (len(uses) >= _MOST_LINES or files >= _MOST_FILES):
            return uses, False
        uses += found
        files += bool(found)
    return uses, True


def find_references(sweep: Sweep, name: Name) -> tuple[list[Use], bool]:
    """Writers and calls first; tests, imports and comments last."""
    word, is_word = name.word.encode(), compiled(name.expression)
    uses, is_all = find_lines(sweep, lambda data: word in data and is_word(data))
    acts = re.compile(
        rf"{name.expression}\s*(?:\[[^\]]*\]\s*)?"
        r"(?:[-+*/|&^?:]*=(?![=>])|\+\+|--|[!?]?(?:<[\w, ]*>)?\(|\.\w+\()"
    )
    owner = (name.owner or "").lower()
    knows_owner = cache(lambda source: owner in "\n".join([source.path, *source.lines]).lower())

    def rank(use: Use) -> tuple[bool, ...]:
        path, text = use.source.path, use.source.quote(use.line, use.line)
        in_code = name.word in without_comment(text.strip()) and not _COMMENT.match(text)
        return (
            not in_code or is_prose(path),
            bool(_IMPORT.match(text)),
            is_test(path),
            not knows_owner(use.source),
            not acts.search(text),
        )

    return sorted(uses, key=rank), is_all
