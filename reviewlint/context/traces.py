"""The names whose other uses a change is likeliest to affect."""

import re
from collections import Counter
from collections.abc import Iterable

from reviewlint.changeset.rows import Hunks, lines_shown
from reviewlint.context.corpus import is_test
from reviewlint.context.enclosing import definitions_at
from reviewlint.core.source import SourceFile

_NAMES = 6
_WRITTEN_FIELD = re.compile(r"(?:\.|->|@)([A-Za-z_]\w{3,})\s*(?:[-+|&]?=(?![=>])|\+\+|--)")


def names_to_trace(parts: Iterable[tuple[SourceFile | None, Hunks]]) -> list[str]:
    """Fields that changed lines write, and edited functions, the busiest first."""
    names: Counter[str] = Counter()
    for source, hunks in parts:
        if not source or not source.change.old or is_test(source.path):
            continue
        for hunk in hunks:
            line = lines_shown(hunk).start
            for row in hunk:
                line = row.number or line
                if row.sign != " ":
                    # Removed lines count double: others can only have relied on what was there.
                    weight = 2 if row.sign == "-" else 1
                    around = [d.name for d in definitions_at(source, line)[-1:] if len(d.name) > 3]
                    names.update(_WRITTEN_FIELD.findall(row.text) * 3 * weight + around * weight)
    return [name for name, _ in names.most_common() if not name.startswith("__")][:_NAMES]
