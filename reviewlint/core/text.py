"""Text as reviewlint reads, measures and shows it."""

import hashlib
import json
import re
from collections.abc import Sequence

import webencodings

BYTES_PER_TOKEN = 4
# Thai, Lao, Burmese, Khmer, kana, Chinese characters and Hangul, for a character class.
UNSPACED_LETTERS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_NAMED_FILES = 10

# Whatever could move a cursor, end a line, reorder text or fail to encode. Tab and LF stay.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)


def decode(data: bytes) -> str:
    text: str = webencodings.decode(data, webencodings.UTF8)[0]
    return text


def split_lines(text: str) -> list[str]:
    """Split as git does: only LF ends a line. A CR before it is dropped."""
    lines = (text.replace("\r\n", "\n") if "\r" in text else text).split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def printable(text: str) -> str:
    """Spell out control characters, so that untrusted text stays text."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str, limit: int | None = None) -> str:
    """Untrusted text as a single printable line of at most `limit` characters."""
    line = printable(" ".join(text.split()))
    return line if limit is None or len(line) <= limit else line[: limit - 3] + "..."


def lines_within(text: str, size: int) -> str:
    """As many whole lines as fit into `size` bytes."""
    data = text.encode()
    return text if len(data) <= size else decode(data[: max(0, size)]).rpartition("\n")[0]


def shown_path(path: str) -> str:
    """A path on one line, whatever characters it holds."""
    return printable(path).replace("\n", "\\n").replace("\t", "\\t")


def inert(text: str) -> str:
    """Printable text in which no CI runner reading the log will find a command."""
    return re.sub(r"(?m)(^[^\S\n]*:(?=:)|##(?:vso)?(?=\[))", r"\1 ", printable(text))


def estimate_tokens(text: str) -> int:
    size = len(text) if text.isascii() else len(text.encode(errors="replace"))
    return -(-size // BYTES_PER_TOKEN)


def digest(*parts: object) -> str:
    """A hash of strings, numbers and tuples of them."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${max(amount, 0.0001):.4f}"


def named_files(paths: Sequence[str]) -> str:
    """The first few, and how many more."""
    more = f" and {len(paths) - _NAMED_FILES:,} more" if len(paths) > _NAMED_FILES else ""
    return ", ".join(map(shown_path, paths[:_NAMED_FILES])) + more


def as_data(value: object) -> str:
    """Untrusted text, on one line, where it can close no quote and start no section."""
    return printable(json.dumps(value, ensure_ascii=False)).replace("<", "\\u003c")
