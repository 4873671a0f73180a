"""Find credentials in text, and mask them without moving a line. Best effort, by shape."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

MASK = "[MASKED]"

# `possible` is masked but never reported: hiding a harmless value costs less than a false alarm.
SecretKind = Literal["private-key", "token", "url-password", "assignment", "possible"]


class Secret(NamedTuple):
    start: int
    end: int
    kind: SecretKind
    label: str


_B64 = "[A-Za-z0-9_-]"
# Each expression starts with a literal, which makes the search fast and lets it compile lazily.
_TOKENS = (
    ("GitHub token", "gh", r"gh[pousr]_[A-Za-z0-9]{30,}"),
    ("GitHub token", "github_pat_", r"github_pat_\w{30,}"),
    ("GitLab token", "glpat-", rf"glpat-{_B64}{{20,}}"),
    ("AWS access key", "AKIA", r"AKIA[A-Z0-9]{16}\b"),
    ("AWS access key", "ASIA", r"ASIA(?=[A-Z]*\d)[A-Z0-9]{16}\b"),
    ("model API key", "sk-", rf"sk-(?:(?:ant|proj|svcacct|admin|or)-{_B64}{{24,}}|[^\W_]{{32,}})"),
    ("Stripe key", "sk_live_", r"sk_live_[A-Za-z0-9]{16,}"),
    ("Stripe key", "rk_live_", r"rk_live_[A-Za-z0-9]{16,}"),
    ("Stripe webhook secret", "whsec_", r"whsec_[A-Za-z0-9]{24,}"),
    ("Slack token", "xox", r"xox[abeprs]-\d[A-Za-z0-9-]{16,}"),
    ("Slack webhook", "hooks.slack", r"hooks\.slack\.com/services/T\w+/B\w+/[A-Za-z0-9]{20,}"),
    ("Google API key", "AIza", rf"AIza{_B64}{{35}}"),
    ("Google OAuth secret", "GOCSPX-", rf"GOCSPX-{_B64}{{24,}}"),
    ("npm token", "npm_", r"npm_[A-Za-z0-9]{36,}"),
    ("PyPI token", "pypi-Ag", rf"pypi-Ag{_B64}{{48,}}"),
    ("Hugging Face token", "hf_", r"hf_[A-Za-z0-9]{34,}"),
    ("SendGrid key", "SG.", rf"SG\.{_B64}{{22}}\.{_B64}{{43}}"),
    ("DigitalOcean token", "dop_v1_", r"dop_v1_[a-f0-9]{64}"),
    ("Shopify token", "shpat_", r"shpat_[a-f0-9]{32}"),
    ("Vault token", "hvs.", rf"hvs\.{_B64}{{60,}}"),
    ("age key", "AGE-SECRET", r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    ("Azure storage key", "AccountKey=", r"AccountKey=[A-Za-z0-9+/]{86}=="),
)
_MASKED_ONLY = (
    ("eyJ", rf"eyJ(?<!{_B64}eyJ){_B64}{{8,}}+\.eyJ{_B64}{{8,}}+\.{_B64}{{8,}}"),
    ("Bearer ", r"Bearer ((?=[\w.~+/-]{0,200}\d)[\w.~+/-]{16,}=*)"),
    ("Basic ", r"Basic ((?=[A-Za-z+/]{0,200}[\d=])[A-Za-z0-9+/]{14,}=*)"),
)
_KEY_HEADER = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# Lines of base64, which source code may wrap in quotes, comments or escapes.
_KEY_BODY = r"(?:(?!-----END)[^A-Za-z0-9]|\\[nr]|[bru](?=['\"])){0,200}?([A-Za-z0-9+/]{16,}+=*)"
_KEY_FIELDS = r"(?:(?:\s|\\[nr]){1,80}(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,200})*"
_KEY_TAIL = r"(?:\s|\\[nr]|[\"',+]){1,200}?([A-Za-z0-9+/=]{1,15})(?=[^A-Za-z0-9]|$)"
_URL_PASSWORD = r"://[^\s/:@'\"]{0,100}:([^\s/'\"]{3,200})@([\w.-]*)"
_NAME_WORDS = ("pass", "pwd", "secret", "token", "key", "credential", "auth")
_SECRET_NAME = (
    r"(?:(?P<password>pass(?:word|wd|phrase)|[_.-]pass|pwd|secret)|token|credentials?|_auth"
    r"|(?:api|access|secret|private|signing|encryption|master|license|auth|app)[_.-]?key"
    r"(?:_base)?)$"
)
_ASSIGNED = (
    r"""[\w.-]{0,12}?(?P<name_end>)["'\]]{0,2}(?:: ?(?:str|string|String|&str))?"""
    r"""[ \t]{0,40}(?P<operator>:=|=>|=(?!=)|:)[ \t]{0,40}"""
    r"""(?:[bru]?(?P<quote>["'`])(?P<quoted>[^\n]{4,4096}?)(?P=quote)"""
    r"""|(?P<bare>[^\s"'`,;(){}\[\]<>]{4,4096})(?=[ \t]*(?:\r?\n|\Z|\#|\\)|;\w))"""
)
_PLACEHOLDER = (
    r"(?i)example|sample|dummy|placeholder|change.?(?:me|this|it)|redacted|your[_ -]|x{5}|\*{3}"
    r"|\.{3}|^[<\[%]|^\$[A-Za-z_]\w*$|[$#]?\{.*\}|\$\(|%\(|^(?:none|null|true|false|todo|test)$"
)
_WORDS = r"[_./:-]*(?:(?:[A-Z]?[a-z]+|[A-Z]+(?![a-z]))\d{0,3}+[_./:! -]*+)++"


def find_secrets(text: str, *, secret_file: bool = False) -> list[Secret]:
    """Secrets in order of position. In a secret file, any value of a secret name counts."""
    found = [*_private_keys(text), *_tokens(text), *_url_passwords(text, secret_file)]
    found += _assignments(text, secret_file)
    kept: list[Secret] = []
    for secret in sorted(found, key=lambda s: (s.start, s.kind in ("assignment", "possible"))):
        if not kept or secret.start >= kept[-1].end:
            kept.append(secret)
            continue
        last = kept[-1]
        surer = secret if last.kind == "possible" or secret.kind == "token" else last
        kept[-1] = surer._replace(start=last.start, end=max(last.end, secret.end))
    return kept


def mask(text: str) -> str:
    return _replace(text, find_secrets(text))


def mask_private_keys(text: str) -> str:
    """Mask the one kind of secret that spans lines, which an excerpt alone would not reveal."""
    return _replace(text, list(_private_keys(text)))


def mask_values(text: str) -> str:
    """For a secret file, in which any value may be one: keep only the names."""
    return re.sub(
        r"(?m)^((?:export )?[ \t\"]*[\w.-]{1,60}\"? ?[=:] ?(?=[^=\n]))?.+", rf"\1{MASK}", text
    )


def _replace(text: str, secrets: list[Secret]) -> str:
    parts, position = [], 0
    for secret in secrets:
        parts += [text[position : secret.start], MASK]
        position = secret.end
    return "".join([*parts, text[position:]]) if secrets else text


def _private_keys(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" not in text:
        return
    for header in re.finditer(_KEY_HEADER + _KEY_FIELDS, text):
        position = header.end()
        kind: SecretKind = "private-key"
        while line := re.compile(_KEY_BODY).match(text, position):
            yield Secret(*line.span(1), kind, "private key")
            position, kind = line.end(), "possible"
        if kind == "possible" and (tail := re.compile(_KEY_TAIL).match(text, position)):
            yield Secret(*tail.span(1), kind, "private key")


def _tokens(text: str) -> Iterator[Secret]:
    for label, prefix, expression in _TOKENS:
        for match in re.finditer(expression, text) if prefix in text else ():
            start = match.start()
            # Inside a longer word it is chance, as in "task-…" or in base64; after `\n` it is not.
            if text[start - 1 : start].isalnum() and text[start - 2 : start - 1] != "\\":
                continue
            made_up = re.search(r"(?i)example|x{8}|0{12}|your", match[0])
            yield Secret(*match.span(), "possible" if made_up else "token", label)
    for prefix, expression in _MASKED_ONLY:
        for match in re.finditer(expression, text) if prefix in text else ():
            yield Secret(*match.span(match.lastindex or 0), "possible", "token")


def _url_passwords(text: str, secret_file: bool) -> Iterator[Secret]:
    for match in re.finditer(_URL_PASSWORD, text) if "://" in text else ():
        password, host = match.groups()
        if re.search(_PLACEHOLDER, password) or re.fullmatch(r"pass(?:word)?|pwd", password):
            continue
        local = re.search(r"^localhost$|^127\.|example|\.(?:test|invalid)$", host)
        real = _looks_random(password, 10) or (secret_file and not local)
        yield Secret(*match.span(1), "url-password" if real else "possible", "password in a URL")


def _assignments(text: str, secret_file: bool) -> Iterator[Secret]:
    # Lowered as ASCII, so that offsets hold.
    lowered = text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()
    for word in _NAME_WORDS:
        position = lowered.find(word)
        while position >= 0:
            position += len(word)
            match = re.compile(_ASSIGNED).match(text, position)
            if match and (secret := _assigned_secret(lowered, match, secret_file)):
                yield secret
            position = lowered.find(word, position)


def _assigned_secret(lowered: str, match: re.Match[str], secret_file: bool) -> Secret | None:
    name_end = match.end("name_end")
    name = re.search(_SECRET_NAME, lowered[max(0, name_end - 20) : name_end])
    group = "quoted" if match["quoted"] else "bare"
    value = match[group]
    if not (name or secret_file) or re.search(_PLACEHOLDER, value[:200]):
        return None
    kind: SecretKind
    if _looks_random(value, 16) or (secret_file and name and not value.isdigit()):
        kind = "assignment"
    elif name and _may_be_secret(match, value, is_password=bool(name["password"])):
        kind = "possible"
    else:
        return None
    return Secret(*match.span(group), kind, "credential")


def _may_be_secret(match: re.Match[str], value: str, *, is_password: bool) -> bool:
    if len(value) < 6 or "://" in value:
        return False
    wordy = re.fullmatch(_WORDS, value)
    if wordy and re.search(r"(?i)pass|secret|token|key", value) and not re.search(r"\d", value):
        return False  # the name of a field or a setting
    if match["quoted"]:
        # Between two string literals, what looks like one is code.
        literal = not re.search(r"^[\s,)+]|[\s,(+]$", value)
        return literal and (is_password or not (wordy or " " in value))
    # Unquoted, it may be a variable. Digits or a shell-style `NAME=value` tell it from one.
    name_end = match.start("name_end")
    shell_style = match.start("bare") == name_end + 1 and match.string[name_end - 1].isupper()
    identifier = wordy and re.search(r"[_.]", value)
    return not identifier and bool(re.search(r"\d", value) or (is_password and shell_style))


def _looks_random(value: str, length: int) -> bool:
    if len(value) < length or len(set(value)) < 8 or re.search(r"\s|://", value):
        return False
    letter_digit_turns = len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", value))
    return letter_digit_turns >= 3 or (letter_digit_turns > 0 and not re.fullmatch(_WORDS, value))
