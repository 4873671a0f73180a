"""Where memory lies: in the cache, and in the report, for a machine that has no cache."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from reviewlint.core.text import digest
from reviewlint.llm.cache import ReplyCache
from reviewlint.memory.entries import FileReview, Sitting

Entry = TypeVar("Entry")
_REVIEWS_KEPT = 8


class Shelf:
    def __init__(self, replies: ReplyCache, reviewer: str, inherited: Mapping[str, str]) -> None:
        """`reviewer` stands for the engine, the model and the profile."""
        self._cache = replies
        self._reviewer = reviewer
        self._inherited = inherited
        self.reviews = cache(self._reviews)
        self.sitting = cache(self._sitting)
        self.for_report: dict[str, str] = {}

    def keep_sitting(self, sitting: Sitting) -> str:
        entry = msgspec.json.encode(sitting).decode()
        self._cache.put(key := digest("sitting", entry), entry)
        self.for_report[key] = entry
        return key

    def keep(self, path: str, review: FileReview) -> None:
        earlier = self.reviews(path)
        # Of one state there is one verdict, whichever review spoke last.
        others = [
            replace(one, findings=review.findings) if one.state == review.state else one
            for one in earlier
            if (one.state, one.shape) != (review.state, review.shape)
        ]
        if review not in earlier[:1]:
            self._put(path, [review, *others][:_REVIEWS_KEPT])
            if review.findings:  # so that they follow a file that is renamed
                self._put(review.content, [review])
        bare = replace(review, edits=tuple(replace(edit, text=None) for edit in review.edits))
        self.for_report[self._key(path)] = msgspec.json.encode([bare]).decode()
        for key in review.sittings:
            if key not in self.for_report and (sitting := self.sitting(key)):
                self.for_report[key] = msgspec.json.encode(sitting).decode()

    def _reviews(self, name: str) -> list[FileReview]:
        """By a path or a content id, the newest first."""
        found = self._entries(self._key(name), list[FileReview])
        reviews: dict[tuple[str, str], FileReview] = {}
        for review in (review for entry in found for review in entry):
            reviews.setdefault((review.state, review.shape), review)
        return list(reviews.values())

    def _sitting(self, key: str) -> Sitting | None:
        return next(iter(self._entries(key, Sitting)), None)

    def _entries(self, key: str, shape: type[Entry]) -> list[Entry]:
        entries = []
        for entry in filter(None, (self._cache.get(key), self._inherited.get(key))):
            with suppress(msgspec.DecodeError):
                entries.append(msgspec.json.decode(entry, type=shape))
        return entries

    def _put(self, name: str, reviews: Sequence[FileReview]) -> None:
        self._cache.put(self._key(name), msgspec.json.encode(reviews).decode())

    def _key(self, name: str) -> str:
        return digest("file", self._reviewer, name)
