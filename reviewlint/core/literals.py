"""Which of many literal words a text holds, in one pass rather than one for each."""

from functools import cache
from typing import Any

import re2

from reviewlint.core.limits import MIB


def words_in(text: str, words: tuple[str, ...]) -> set[str]:
    if not words:
        return set()
    return {words[index] for index in _searcher(words).Match(_encoded(text)) or ()}


@cache
def _searcher(words: tuple[str, ...]) -> Any:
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
