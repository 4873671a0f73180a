"""Which of many literal words a text holds, in one pass rather than one for each."""

from functools import cache

from ahocorasick_rs import BytesAhoCorasick

# Every occurrence becomes an object, so a large text is searched a piece at a time.
_PIECE_BYTES = 64 * 1024


def words_in(text: str, words: tuple[str, ...]) -> set[str]:
    automaton, longest = _automaton(words)
    data = text.encode(errors="replace")
    pieces = (data[at : at + _PIECE_BYTES + longest] for at in range(0, len(data), _PIECE_BYTES))
    return {
        words[index]
        for piece in pieces
        for index, _, _ in automaton.find_matches_as_indexes(piece, overlapping=True)
    }


@cache
def _automaton(words: tuple[str, ...]) -> tuple[BytesAhoCorasick, int]:
    encoded = [word.encode(errors="replace") for word in words]
    return BytesAhoCorasick(encoded), max(map(len, encoded), default=0)
