"""Find credentials in text, and mask them without moving a line. Best effort, by shape.

Every byte of a scan passes through here. So each search starts with a literal, is compiled only
once that literal is seen, and either has a bound or resumes after the text that it has read.
"""

import re

from reviewlint.core.secrets.issued import tokens, url_passwords
from reviewlint.core.secrets.keys import KEY_MARK, private_keys
from reviewlint.core.secrets.named import assignments
from reviewlint.core.secrets.shapes import MASK, Secret

__all__ = ["KEY_MARK", "MASK", "Secret", "find_secrets", "mask", "mask_values", "mask_versions"]

# A shorter value may as well be an ordinary word elsewhere.
_UNMISTAKABLE_LENGTH = 12
_VALUES_FOLLOWED = 300
_SUREST_FIRST = ("private-key", "token", "url-password", "assignment", "possible")
# A line of .netrc or .pgpass.
_LOGIN_LINE = (
    r"(?m)^(?:[ \t]*+(?:(?:machine|login) \S++ ++){0,2}password ++(?![=:$])"
    r"|[\w.*-]++:(?:\d++|\*):[\w*-]++:[\w*-]++:)(\S++)"
)


def find_secrets(text: str, *, secret_file: bool = False) -> list[Secret]:
    """Secrets in order of position. In a secret file, any value of a secret name counts."""
    found = [*private_keys(text), *tokens(text), *url_passwords(text, secret_file)]
    found += assignments(text, secret_file)
    if secret_file:
        logins = re.finditer(_LOGIN_LINE, text)
        found += [Secret(*login.span(1), "assignment", "credential") for login in logins]
    kept: list[Secret] = []
    for secret in sorted(found):
        if kept and secret.start < kept[-1].end:
            last = kept.pop()
            surer = min(last, secret, key=lambda one: _SUREST_FIRST.index(one.kind))
            kept.append(surer._replace(start=last.start, end=max(last.end, secret.end)))
        else:
            kept.append(secret)
    return kept


def mask(text: str) -> str:
    return _replace(text, find_secrets(text))


def mask_versions(*texts: str) -> list[str]:
    """Mask versions of one file. A value that is a secret in one is masked in all of them."""
    found = [find_secrets(text) for text in texts]
    values = (text[s.start : s.end] for text, some in zip(texts, found, strict=True) for s in some)
    known = [value for value in dict.fromkeys(values) if len(value) >= _UNMISTAKABLE_LENGTH]
    masked = list(map(_replace, texts, found))
    for value in known[:_VALUES_FOLLOWED]:
        masked = [text.replace(value, MASK) for text in masked]
    return masked


def mask_values(text: str) -> str:
    """For a secret file, in which any value may be one: keep only the names."""
    name = r"(?:export )?[ \t\"]*+[\w.-]{1,60}+\"? ?[=:] ?(?=[^=\r\n])"
    return re.sub(rf"(?m)^({name})?.*[^\r\n]", rf"\1{MASK}", text)


def _replace(text: str, secrets: list[Secret]) -> str:
    parts, position = [], 0
    for secret in secrets:
        parts += [text[position : secret.start], MASK]
        position = secret.end
    return "".join([*parts, text[position:]])
