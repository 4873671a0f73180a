"""The options of a request that some server refuses. A run learns which, and leaves those out."""

import re
from collections import Counter
from collections.abc import Mapping

SCHEMA = "schema"
REASONING = "reasoning"
# After so many requests that got through only without something, no other tries it.
_PROOF = 2


class Extras:
    def __init__(self, blames: Mapping[str, str]) -> None:
        """For each option, the words by which an error blames it. The first that fits counts."""
        self._blames = blames
        self._refused: set[str] = set()
        # By request: what it goes without, after errors that blamed nothing.
        self._tried_without: dict[str, frozenset[str]] = {}
        self._successes: Counter[frozenset[str]] = Counter()

    def for_request(self, request_id: str) -> frozenset[str]:
        return frozenset(self._blames) - self._refused - self._tried_without.get(request_id, set())

    def blamed(self, sent: frozenset[str], error: str) -> str | None:
        return next(
            (n for n, words in self._blames.items() if n in sent and re.search(words, error, re.I)),
            None,
        )

    def refuse(self, name: str) -> None:
        self._refused.add(name)

    def try_plainer(self, request_id: str, sent: frozenset[str], kept: frozenset[str]) -> bool:
        """After an error that blames nothing. The schema goes last, and for this request alone."""
        if self._successes[frozenset()] or not (spare := sent - kept):
            return False
        without = self._tried_without.get(request_id, frozenset())
        self._tried_without[request_id] = without | (spare - {SCHEMA} or spare)
        return True

    def confirm(self, request_id: str) -> None:
        without = self._tried_without.pop(request_id, frozenset())
        self._successes[without] += 1
        if self._successes[without] >= _PROOF and not self._successes[frozenset()]:
            self._refused |= without
