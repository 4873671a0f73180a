"""One look-up's pass over the files that it may see."""

import time
from collections.abc import Callable, Iterator, Sequence

import re2

from reviewlint.context.corpus import Corpus
from reviewlint.core.source import SourceFile
from reviewlint.core.text import count, decode

_EXPECTED = 200


class Sweep:
    def __init__(self, corpus: Corpus, paths: Sequence[str], *, old: bool, until: float) -> None:
        """`until` is the monotonic time at which to give up."""
        self._corpus = corpus
        self._paths = paths
        self._old = old
        self._until = until
        self._unread = 0
        self._timed_out = False

    @property
    def caveat(self) -> str:
        """Why absence proves nothing, if it does not."""
        if self._timed_out:
            return " Time ran out before every file was searched: give a path."
        return (
            f" {count(self._unread, 'file')} missing from this clone could not be searched."
            if self._unread
            else ""
        )

    def raw_hits(self, holds: Callable[[bytes], object]) -> Iterator[list[tuple[str, bytes]]]:
        """Batches of files that may have a match. They must go through `visible`."""
        self._unread = 0
        for batch in self._corpus.contents(self._paths, old=self._old):
            self._unread += sum(data is None for _, data in batch)
            yield [(path, data) for path, data in batch if data and holds(data)]
            if self._is_late():
                return

    def visible(self, paths: Sequence[str]) -> Iterator[SourceFile]:
        revision = self._corpus.revision
        for at, path in enumerate(paths):
            if not at % _EXPECTED:
                revision.expect(paths[at : at + _EXPECTED])
            if self._is_late():
                return
            if source := revision.visible(path, old=self._old):
                yield source

    def sources(self, holds: Callable[[bytes], object]) -> Iterator[SourceFile]:
        for batch in self.raw_hits(holds):
            yield from self.visible([path for path, _ in batch])

    def _is_late(self) -> bool:
        self._timed_out = time.monotonic() > self._until
        return self._timed_out


def compiled(expression: str) -> Callable[[bytes], object]:
    """With RE2, whose time is linear whatever a model writes. Raises ValueError."""
    options = re2.Options()
    options.log_errors = False
    try:
        search: Callable[[bytes], object] = re2.compile(
            f"(?m){expression}".encode(), options
        ).search
    except re2.error as error:
        raise ValueError(decode(error.args[0])) from None
    return search
