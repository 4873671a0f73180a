"""What surrounds a line: its function, and the definitions around that."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from reviewlint.changeset.rows import Hunks, lines_shown, widened
from reviewlint.core.source import SourceFile, per_source
from reviewlint.core.text import estimate_tokens
from reviewlint.syntax.outline import Definition, outline

_WINDOW = 20
_LONGEST_SHOWN = 150
_LONGEST_WATCHED = 1000


def definitions_at(source: SourceFile, line: int) -> list[Definition]:
    """From the outside in."""
    return _definitions_by_line(source).get(line, [])


@per_source
def _definitions_by_line(source: SourceFile) -> dict[int, list[Definition]]:
    by_line = defaultdict(list)
    for definition in outline(source):
        for number in definition.lines:
            by_line[number].append(definition)
    return by_line


def surroundings(source: SourceFile, lines: range, longest: int) -> list[range]:
    """The enclosing function; of a longer one, its signature and what is near the lines."""
    around = [
        definition
        for definition in definitions_at(source, lines.start)
        if lines.stop <= definition.lines.stop and len(definition.lines) > 3
    ]
    # A closure means little without the function that it is in.
    functions = [definition for definition in around if definition.is_callable] or around[-1:]
    if whole := next((one for one in functions if len(one.lines) <= longest), None):
        return [whole.lines]
    outer = functions[-1].lines if functions else range(1, len(source.lines) + 1)
    near = range(max(outer.start, lines.start - _WINDOW), min(outer.stop, lines.stop + _WINDOW))
    return [*(one.signature for one in functions[-1:]), near]


def function_around(source: SourceFile, lines: range, margin: int) -> range:
    """The lines with all of the functions at their two ends, or else with a margin."""
    ends = []
    for line in (lines.start, lines[-1]):
        functions = (one.lines for one in definitions_at(source, line) if one.is_callable)
        near = range(max(1, line - margin), line + margin + 1)
        ends.append(next((one for one in functions if len(one) <= _LONGEST_WATCHED), near))
    return range(min(one.start for one in ends), max(one.stop for one in ends))


def with_enclosing_functions(
    parts: Sequence[tuple[SourceFile | None, Hunks]], tokens: int
) -> list[Hunks]:
    """Each file's hunks, widened. The cheapest come first, so that the room reaches most edits."""
    shown = [set(chain(*map(lines_shown, hunks))) for _, hunks in parts]
    offers = [
        (at, source, set(chain(*surroundings(source, lines, _LONGEST_SHOWN))))
        for at, (source, hunks) in enumerate(parts)
        if source and source.change.old and source.lines
        for lines in _edited_lines(source, lines_shown(*hunks))
    ]
    wanted: list[list[range]] = [[] for _ in parts]
    for at, source, numbers in sorted(offers, key=lambda offer: len(offer[2] - shown[offer[0]])):
        fresh = numbers - shown[at]
        size = estimate_tokens("".join(f"{n} {source.quote(n, n)}\n@@" for n in fresh))
        if size <= tokens:
            tokens -= size
            shown[at] |= fresh
            wanted[at] += [range(n, n + 1) for n in fresh]
    return [
        widened(hunks, source, more) if source else hunks
        for (source, hunks), more in zip(parts, wanted, strict=True)
    ]


def _edited_lines(source: SourceFile, within: range) -> list[range]:
    """Each edit among the lines `within`; for a removal, the line that follows it."""
    return [
        range(
            max(edit.new_start, within.start),
            min(edit.new_start + (edit.new_count or 1), within.stop),
        )
        for edit in source.change.edits
        if edit.added.stop >= within.start and edit.new_start < within.stop
    ]
