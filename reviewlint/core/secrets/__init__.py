"""Find credentials in text, and mask them without moving a line. Best effort, by shape.

Every byte of a scan passes through here. So each search starts with a literal, is compiled only
once that literal is seen, and either has a bound or resumes after the text that it has read.
"""

import re
from collections.abc import Iterator

from reviewlint.core.literals import words_in
from reviewlint.core.secrets.command_lines import COMMAND_STARTS, command_passwords
from reviewlint.core.secrets.harmless import decoded, is_stand_in
from reviewlint.core.secrets.issued import TOKEN_STARTS, tokens
from reviewlint.core.secrets.keys import KEY_LABEL, KEY_MARK, private_keys
from reviewlint.core.secrets.kubernetes import has_manifest, manifest_values
from reviewlint.core.secrets.named import named_secrets
from reviewlint.core.secrets.names import NAME_WORDS, lower_case
from reviewlint.core.secrets.randomness import RANDOM, is_scrambled, random_literals
from reviewlint.core.secrets.shapes import CONTEXT_LINES, MASK, Secret, SecretKind
from reviewlint.core.secrets.urls import URL_MARKS, url_passwords

__all__ = [
    "CONTEXT_LINES",
    "KEY_MARK",
    "MASK",
    "Secret",
    "find_secrets",
    "mask",
    "mask_values",
    "mask_versions",
    "needs_whole_text",
]

# One pass over the lowered text tells which searches are worth running.
_TELLTALES = (KEY_LABEL, *TOKEN_STARTS, *URL_MARKS, *NAME_WORDS, *COMMAND_STARTS)
# A shorter value may as well be an ordinary word elsewhere.
_UNMISTAKABLE_LENGTH = 12
_VALUES_FOLLOWED = 300
_SUREST_FIRST = ("private-key", "token", "url-password", "assignment", "possible")
_WRAP_WIDTHS = range(40, 129)
_LINE_JOINT = r"(?:[\s\"'+]|\\n?){1,80}+"
# A line of .netrc or .pgpass.
_LOGIN_LINE = (
    r"(?m)^(?:[ \t]*+(?:(?:machine|login) \S++ ++){0,2}password ++(?![=:$])"
    r"|[\w.*-]++:(?:\d++|\*):[\w*-]++:[\w*-]++:)(\S++)"
)


def find_secrets(text: str, *, secret_file: bool = False) -> list[Secret]:
    """Secrets in order of position. In a secret file, any value of a secret name counts."""
    if not text:
        return []
    lowered = lower_case(text)
    present = words_in(lowered, _TELLTALES)
    manifest = list(manifest_values(text)) if "secret" in present else []
    found = list(private_keys(text)) if KEY_LABEL in present else []
    found += tokens(text, present)
    found += url_passwords(text, lowered, present, secret_file)
    found += named_secrets(text, lowered, present, secret_file)
    found += command_passwords(text, lowered, present)
    if secret_file:
        found += _unnamed_credentials(text)
    sealed = {value.start for value, is_sealed in manifest if is_sealed}
    found = [s for s in found if s.kind != "assignment" or s.start not in sealed]
    known = _merged([*found, *(value for value, is_sealed in manifest if not is_sealed)])
    return list(_decoding(text, sorted([*known, *random_literals(text, known)]), secret_file))


def needs_whole_text(text: str) -> bool:
    """Whether what gives a secret away may be more than CONTEXT_LINES above it, or below it."""
    return KEY_MARK in text or has_manifest(text)


def mask(text: str) -> str:
    return _replace(text, find_secrets(text))


def mask_versions(*texts: str) -> list[str]:
    """Mask versions of one file. A value that is a secret in one is masked in all of them."""
    found = [find_secrets(text) for text in texts]
    values = (
        text[secret.start : secret.end]
        for text, secrets in zip(texts, found, strict=True)
        for secret in secrets
        if secret.label != RANDOM  # found wherever it stands, so it need not be followed
    )
    known = [value for value in dict.fromkeys(values) if len(value) >= _UNMISTAKABLE_LENGTH]
    masked = list(map(_replace, texts, found))
    for value in known[:_VALUES_FOLLOWED]:
        masked = [text.replace(value, MASK) for text in masked]
    return masked


def mask_values(text: str) -> str:
    """For a secret file, in which any value may be one: keep only the names."""
    name = r"(?:export )?[ \t\"]*+[\w.-]{1,60}+\"? ?[=:] ?(?=[^=\r\n])"
    return re.sub(rf"(?m)^({name})?.*[^\r\n]", rf"\1{MASK}", text)


def _unnamed_credentials(text: str) -> Iterator[Secret]:
    for login in re.finditer(_LOGIN_LINE, text):
        kind: SecretKind = "possible" if is_stand_in(login[1]) else "assignment"
        yield Secret(*login.span(1), kind, "credential")
    # A file that is nothing but a key, such as Rails's master.key.
    if (key := re.fullmatch(r"([0-9a-f]{32,128})\s*", text)) and is_scrambled(key[1]):
        yield Secret(*key.span(1), "assignment", "credential")


def _sureness(secret: Secret) -> tuple[int, bool]:
    return _SUREST_FIRST.index(secret.kind), secret.label != KEY_LABEL


def _merged(found: list[Secret]) -> list[Secret]:
    kept: list[Secret] = []
    for secret in sorted(found):
        if kept and secret.start < kept[-1].end:
            last = kept.pop()
            surer = min(last, secret, key=_sureness)
            kept.append(surer._replace(start=last.start, end=max(last.end, secret.end)))
        else:
            kept.append(secret)
    return kept


def _decoding(text: str, secrets: list[Secret], secret_file: bool) -> Iterator[Secret]:
    """Base64 is as grave as what it encodes."""
    for first, *further in _wrapped_together(text, secrets):
        plain = decoded("".join(text[line.start : line.end] for line in (first, *further)))
        inside = find_secrets(plain, secret_file=secret_file) if len(plain) >= 20 else []
        surest = min(first, *inside, key=_sureness) if inside else first
        if surest is first or surest.kind == "possible":
            yield from (first, *further)
        else:
            yield first._replace(kind=surest.kind, label=surest.label)
            yield from (line._replace(kind="possible", label=surest.label) for line in further)


def _wrapped_together(text: str, secrets: list[Secret]) -> list[list[Secret]]:
    """Groups that may be the lines of one piece of base64."""
    groups: list[list[Secret]] = []
    for secret in secrets:
        last = groups[-1][-1] if groups else None
        if (
            last
            and secret.kind == "possible"
            and last.end - last.start in _WRAP_WIDTHS
            and text[last.end - 1] != "="
            and re.compile(_LINE_JOINT).fullmatch(text, last.end, secret.start)
        ):
            groups[-1].append(secret)
        else:
            groups.append([secret])
    return groups


def _replace(text: str, secrets: list[Secret]) -> str:
    parts, position = [], 0
    for secret in secrets:
        parts += [text[position : secret.start], MASK]
        position = secret.end
    return "".join([*parts, text[position:]])
