"""The net under every other search: a long random literal, whatever its name."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from operator import add
from string import ascii_letters, digits

from reviewlint.core.secrets.shapes import Secret

RANDOM = "random literal"
_LENGTH = 20
_SEPARATORS = "+/_-"
# Turns each run of base64 or base64url into one of `x`, which `find` locates faster than a regex.
_SILHOUETTE = bytes(
    ord("x" if chr(code) in ascii_letters + digits + _SEPARATORS else " ") for code in range(256)
)
# Each letter, with those that often follow it in English and in identifiers.
_FOLLOWERS = (
    "a:bcdgiklmnprstuvxy b:aeijloruy c:acehikloprtu d:abdeiorsu e:abcdeflmnpqrstvwxy f:aefilortu "
    "g:aehilnorsu h:aeiort i:abcdefglmnoprstvxz j:aeosu k:eis l:adeilostuy m:abeilmopsu "
    "n:acdefgiknopstuv o:abcdfgiklmnoprstuvw p:aehiloprstu q:lu r:acdegiklmnorstuvy "
    "s:acehiklopstuy t:acehiloprstuy u:abcegilmnprst v:aeio w:aehinor x:ceipt y:emnpst z:aeio"
)
_WORDS_ONLY = (
    r"(?:[A-Z]{0,2}[a-z]{3,15}+(?![a-z])\d?|[A-Z]?[a-z]{2}(?![a-z])|[A-Z]{2,15}+(?![A-Za-z])"
    r"|[_/-](?:[A-Za-z]?\d*+(?![^_/-])|\d*+))++"
)
_WORD = r"(?:[A-Z]?[a-z]{4,15}|[A-Z]{4,15})"
_LEADING_WORDS = rf"(?:[_/-]*+(?:(?:[a-z]{{1,3}}\d?|\d++)[_/-]++){{0,6}}{_WORD}[_/-]++)*+"
_TRAILING_WORDS = rf"(?:[_/-]{_WORD}){{1,8}}/?$"
_ID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-|(?<![^_/-])[0-9a-f]{20,}+(?![^_/-])"
_HEX = r"(?:0x)?([0-9a-f]++|[0-9A-F]++)"
_DIGEST_LENGTHS = (20, 32, 40, 56, 64, 96, 128)
_DIGEST_WORD = (
    r"sha(?![a-z])|md5|blake|hash|digest|sum(?![a-z])|integrity|etag|fingerprint|thumbprint"
    r"|commit|revert|cherry|checkout|merge|revision|(?<![a-z])(?:rev|ref|oid|tag|git|version)\b"
    r"|\b(?:object|blob|parent) \W?$"
    r"|index [0-9a-f.]*$|github\.com|/(?:blob|tree|raw|archive|compare)/|\w/[\w.-]++@$|(?:uu|gu)id"
)
_SECRET_WORD = r"hmac|kdf|(?:key|secret|token|salt|pepper|pass|auth|credential)\w{0,20}\W{0,8}$"
_INTEGRITY_PREFIX = r"(?i)(?:sha(?:1|256|384|512)[-:=]|h1:)"


def random_literals(text: str, known: list[Secret]) -> Iterator[Secret]:
    """Those that lie between the `known` secrets, which are in order."""
    silhouette = text.encode("ascii", "replace").translate(_SILHOUETTE)
    shortest, words_only = b"x" * _LENGTH, re.compile(_WORDS_ONLY).fullmatch
    worded: set[str] = set()
    starts = [0, *(secret.end for secret in known)]
    stops = [*(secret.start for secret in known), len(text)]
    for end, stop in zip(starts, stops, strict=True):
        while (start := silhouette.find(shortest, end, stop)) >= 0:
            if (end := silhouette.find(b" ", start, stop)) < 0:
                end = stop
            if (run := text[start:end]) in worded:
                continue
            if words_only(run):
                worded.add(run)
                continue
            for first, last in _random_parts(text, start, end):
                if not _is_digest(text, first, last):
                    yield Secret(first, _after_padding(text, last, stop), "possible", RANDOM)


def is_scrambled(value: str) -> bool:
    """Few of its neighbouring characters would be neighbours in words or numbers."""
    value = value[:400]
    if len(set(value)) < min(8, len(value) // 2) or re.search(
        r"cdefgh|CDEFGH|mnopqr|2345678", value
    ):
        return False  # filler, or an alphabet
    if re.fullmatch(_HEX, value):
        return not value.isdigit()
    pairs = Counter(map(_pair_kinds().get, map(add, value, value[1:])))
    natural, odd = pairs["natural"], pairs[None]
    in_one_case = value.isalpha() and (value.islower() or value.isupper())
    return odd > max(len(value) / 4, natural * (0.6 if in_one_case else 0.75))


@cache
def _pair_kinds() -> dict[str, str]:
    """Any other pair is odd. Digits and separators are at home in words and noise alike."""
    lower = [entry[0] + follower for entry in _FOLLOWERS.split() for follower in entry[2:]]
    natural = [form for pair in lower for form in (pair, pair.title(), pair.upper())]
    neutral = [first + second for first in digits for second in digits]
    for separator in _SEPARATORS:
        for other in ascii_letters + digits + _SEPARATORS:
            neutral += [separator + other, other + separator]
    return dict.fromkeys(natural, "natural") | dict.fromkeys(neutral, "neutral")


def _random_parts(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The run without the words of a path or a name around it; failing that, its segments."""
    if text[start - 1 : start + 1] in (r"\n", r"\r", r"\t"):
        start += 1
    elif text[start - 1 : start] in ("", "\n"):
        gutter = re.compile(r"\d{0,7}\+|-").match(text, start)
        start = gutter.end() if gutter else start
    if text.startswith(("sha1-", "sha256-", "sha384-", "sha512-"), start):
        return
    leading = re.compile(_LEADING_WORDS).match(text, start, end)
    start = leading.end() if leading else start
    trailing = re.compile(_TRAILING_WORDS).search(text, max(start, end - 80), end)
    end = trailing.start() if trailing else end
    run = text[start:end]
    if len(run) < _LENGTH:
        return
    # Separators in base64 come with both cases. Elsewhere they part a path, a version or a UUID.
    is_one_piece = run.isalnum() or not (run.islower() or run.isupper() or re.search(_ID, run))
    if is_one_piece and is_scrambled(run):
        yield start, end
    elif not run.isalnum():
        for segment in re.finditer(rf"[A-Za-z0-9]{{{_LENGTH},}}", run):
            if is_scrambled(segment[0]):
                yield start + segment.start(), start + segment.end()


def _is_digest(text: str, start: int, end: int) -> bool:
    """A commit id or a checksum, which only the words around it tell from a key."""
    above, _, before = text[max(0, start - 160) : start].lower().rpartition("\n")
    if re.search(rf"{_INTEGRITY_PREFIX}$", before[-8:]):
        return True
    if end - start not in _DIGEST_LENGTHS or not re.fullmatch(_HEX, text[start:end]):
        return False
    if re.match(r"\W?(?: \w++){0,4}? (?:commit|revision)\b", text[end : end + 50]):
        return True
    if not re.search("[a-z]", before):
        if re.match(r" [ *][\w.]", text[end : end + 3]):
            return True  # a line of `sha256sum`
        before = above.rpartition("\n")[2] + before
    nearest = " ".join(f"{before}.".split()[-5:]).removesuffix(".")
    return bool(re.search(_DIGEST_WORD, nearest)) and not re.search(_SECRET_WORD, before[-40:])


def _after_padding(text: str, end: int, stop: int) -> int:
    padding = re.compile(r"={1,6}+(?![\w\[$])").match(text, end, stop)
    return padding.end() if padding else end
