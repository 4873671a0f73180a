"""Which of many literal words a text holds, in one pass rather than one for each."""

from functools import cache
from typing import Any

from reviewlint.core.limits import MIB

# Below this, searching for each word costs less than loading RE2.
_LONG_TEXT = 1000


def words_in(text: str, words: tuple[str, ...]) -> set[str]:
    if len(text) < _LONG_TEXT or not words:
        return set(filter(text.__contains__, words))
    return {words[index] for index in _searcher(words).Match(_encoded(text)) or ()}


@cache
def _searcher(words: tuple[str, ...]) -> Any:
    import re2

    options = re2.Options()
    options.literal, options.max_mem = True, 64 * MIB
    options.encoding = re2.Options.Encoding.LATIN1  # byte for byte
    searcher = re2.Set.SearchSet(options)
    for word in words:
        searcher.Add(_encoded(word))
    searcher.Compile()
    return searcher


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
