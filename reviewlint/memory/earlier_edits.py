"""The reviewed edits that a later push builds on: those that share its rarest names."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from reviewlint.changeset.filter import ChangedFile
from reviewlint.changeset.groups import Group
from reviewlint.changeset.rows import Hunk, Hunks, lines_shown, rendered
from reviewlint.context.corpus import is_prose, is_test
from reviewlint.core.text import estimate_tokens

# Spelt as no ordinary word is.
_NAME = re.compile(r"\b(?:[A-Za-z]\w*_\w+|_\w{3,}|[A-Za-z][a-z0-9]+[A-Z]\w+)|(?<=[.>])[a-z]{6,}\b")
_HEADER_TOKENS = 30


class EarlierEdits:
    def __init__(self, files: Iterable[ChangedFile], unread: Iterable[ChangedFile]) -> None:
        self._files = files
        self._unread = {file.path: file for file in unread}

    def related_to(self, group: Group, tokens: int) -> list[tuple[ChangedFile, Hunks]]:
        hunks, holders = self._index
        scores: dict[int, float] = defaultdict(float)
        own = (hunk for part in (group if hunks else ()) for hunk in part.hunks)
        for name in sorted({name for hunk in own for name in _names_in(hunk)}):
            for at in holders.get(name, ()):
                scores[at] += 1 / len(holders[name])
        chosen: dict[str, list[int]] = defaultdict(list)
        for at in sorted(scores, key=lambda at: -scores[at]):
            if (size := estimate_tokens(rendered([hunks[at][1]])) + _HEADER_TOKENS) <= tokens:
                tokens -= size
                chosen[hunks[at][0].path].append(at)
        return [
            (hunks[ats[0]][0], tuple(hunks[at][1] for at in sorted(ats))) for ats in chosen.values()
        ]

    @cached_property
    def _index(self) -> tuple[list[tuple[ChangedFile, Hunk]], dict[str, list[int]]]:
        hunks = []
        for file in (
            one for one in self._files if not is_test(one.path) and not is_prose(one.path)
        ):
            unread = self._unread.get(file.path)
            shown = {n for hunk in (unread.hunks if unread else ()) for n in lines_shown(hunk)}
            if not unread or unread.since:
                hunks += [
                    (file, hunk) for hunk in file.hunks if shown.isdisjoint(lines_shown(hunk))
                ]
        holders = defaultdict(list)
        for at, (_, hunk) in enumerate(hunks):
            for name in _names_in(hunk):
                holders[name].append(at)
        return hunks, holders


def _names_in(hunk: Hunk) -> set[str]:
    return set(_NAME.findall("\n".join(row.text for row in hunk if row.sign != " ")))
