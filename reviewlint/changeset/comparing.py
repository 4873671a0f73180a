"""The edits between two versions that git does not have."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

from reviewlint.core.change import Edit

# difflib can take quadratic time, so a longer stretch of differences counts as all new.
_LONGEST_COMPARED = 10_000


def edits_between(old: Sequence[str], new: Sequence[str]) -> tuple[Edit, ...]:
    head = _shared(old, new)
    tail = _shared(reversed(old[head:]), reversed(new[head:]))
    before, after = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(before), len(after)) > _LONGEST_COMPARED:
        return (Edit(head + 1, len(before), head + 1, len(after)),)
    return tuple(
        Edit(head + i + 1, i_stop - i, head + j + 1, j_stop - j)
        for kind, i, i_stop, j, j_stop in SequenceMatcher(None, before, after).get_opcodes()
        if kind != "equal"
    )


def _shared(one: Iterable[str], other: Iterable[str]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))
