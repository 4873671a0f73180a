"""Signs that a change is behind a finding on lines which it did not touch."""

import re
from collections.abc import Sequence

from reviewlint.core.source import SourceFile, per_source
from reviewlint.syntax.languages import language_of
from reviewlint.syntax.outline import outline

# In prose: a code span, or a name that no ordinary word is spelt like.
_NAME = r"`([^`\n]{3,})`|\b(\w+_\w+|[a-z]+[A-Z]\w+|\w+(?=\())"


def is_in_edited_function(source: SourceFile, line: int) -> bool:
    return any(
        # Lines that were removed from a function's end lay just past its last one.
        edit.new_start < lines.stop + _was_inside(source, edit.old_start, lines, edit.old_count)
        and edit.added.stop > lines.start
        for lines in (_functions(source) if source.change.edits else ())
        if line in lines
        for edit in source.change.edits
    )


def names_changed_code(prose: str, sources: Sequence[SourceFile]) -> bool:
    names = {"".join(groups) for groups in re.findall(_NAME, prose)}
    return any(
        name in line
        for source in (sources if names else ())
        for edit in source.change.edits
        for lines, numbers in ((source.lines, edit.added), (source.old_lines, edit.removed))
        for line in lines[numbers.start - 1 : numbers.stop - 1]
        for name in names
    )


def _was_inside(source: SourceFile, old_start: int, function: range, removed: int) -> bool:
    if not removed or old_start > len(source.old_lines):
        return False
    return _depth(source.old_lines[old_start - 1]) > _depth(source.lines[function.start - 1])


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


@per_source
def _functions(source: SourceFile) -> list[range]:
    """Without a grammar, each line at the margin starts one."""
    if definitions := outline(source):
        return [one.lines for one in definitions if one.is_callable]
    if language_of(source.path):
        return []
    starts = [n for n, line in enumerate(source.lines, 1) if re.match(r"\w", line)]
    return list(map(range, starts, [*starts[1:], len(source.lines) + 1]))
