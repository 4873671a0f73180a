"""Names that suggest a secret, and how surely. They are searched for in lower case."""

import re
from functools import cache
from typing import Literal

Strength = Literal["password", "token", "weak"]

# Each word, with the endings that it may have.
NAME_WORDS = {
    "pass": "(?:word|wd|phrase)?",
    "pw": "d?",
    "secret": "",
    "token": "",
    "key": "",
    "credential": "s?",
    "auth": "",
}
_SUFFIX = r"(?:[_.-]?(?:base64|base|b64|data|value|production|prod|staging|dev|test|\d\d?))?"
# Most names are only used or talked about, and are passed over without leaving the search.
_MAY_TAKE_A_VALUE = (
    r"[\"'\\:=>\[!?|\t-]|[)\]}]++[\s\"'|?.:=]|[(,]\s{0,60}+(?:[\"']|default)| (?![})])"
    r"|\r?\n[\d\s+]{0,60}+(?:[-|?.]|[en]?[\"']|or |value:)| \}\}"
    r"|\.(?:unwrap_or|or|getor|default|withdef|presence|\w++\(\))"
)
_KEY_QUALIFIER = (
    r"(?:api|access|secret|private|signing|encryption|master|license|auth|app|account|jwt|hmac)"
    r"[_.:-]?$"
)
_PUBLIC_QUALIFIER = r"(?:pub|public|publickey|publishable|cache|site|primary|foreign)[_.-]?$"
# These hold the name of a secret that is kept elsewhere.
_REFERENCE_QUALIFIER = r"(?:existing\w*|external|pull|tls|cert|certificate)[_.-]?$"
# A keyword, a type, a version, or the path or URL where the secret is kept.
NOT_A_SECRET = (
    r"(?i:none|null|true|false|undefined|required|optional|(?:en|dis)abled|always|never"
    r"|(?:u?int|bytes)\d+)$|[\^~<>=v]*\d+\.\d+\.\d|[~.]{0,2}/[a-z_.-]+(?:/|$)|\w+://"
)


def lower_case(text: str) -> str:
    """Lowered as ASCII, so that offsets hold."""
    return text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()


@cache
def name_search(word: str) -> re.Pattern[str]:
    """One for each word, since a search that starts with a literal is many times faster."""
    return re.compile(f"{word}{NAME_WORDS[word]}{_SUFFIX}(?={_MAY_TAKE_A_VALUE})")


def strength_of(word: str, name: str, before: str, secret_file: bool) -> Strength | None:
    """How surely the name means a secret. Under a weak one, only a random value is masked."""
    before = before[-20:].lower()
    if word in ("key", "token") and re.search(_PUBLIC_QUALIFIER, before):
        return None
    if word == "key":
        qualified = re.search(_KEY_QUALIFIER, before) or (secret_file and before.endswith("_"))
        return "token" if qualified else "weak"
    if word == "auth":
        return "token" if secret_file and before.endswith(("_", '"')) else "weak"
    if word == "secret" and re.search(_REFERENCE_QUALIFIER, before):
        return "weak"
    if word in ("pass", "pw") and not name.lower().startswith(("passw", "passphrase", "pwd")):
        if re.search(r"(?:db|sql|smtp|mail|admin|user|root|store|require)[_.-]?$", before):
            return "password"
        if before[-1:].isalpha():
            return None  # "bypass", "firstPass"
        return "password" if name.isupper() else "token"
    return "password" if word in ("pass", "pw", "secret") else "token"


def is_label(value: str, name: str) -> bool:
    """The name of a field or a setting, or a message about one, rather than its value."""
    if not re.search(r"(?i)pass|pwd|secret|token|key|credential|auth", value):
        return False
    letters, in_name = (re.sub(r"[\W_]", "", part.lower()) for part in (value, name))
    return letters in in_name or bool(re.fullmatch(r"[A-Za-z_-]*[ .:/][A-Za-z_ .,:/!?'-]*", value))
