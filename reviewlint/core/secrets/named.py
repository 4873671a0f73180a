"""Values given to a name that suggests a secret. Names are searched for in lower case."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal

from reviewlint.core.secrets.shapes import (
    GUTTER,
    STAND_IN,
    Secret,
    is_template,
    line_before,
    looks_random,
)

_NAME_WORDS = ("pass", "pwd", "secret", "token", "key", "credential", "auth")
_NAME = r"(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|credentials?|auth)"
_NAME_SUFFIX = r"(?:[_.-]?(?:base|b64|base64|data|value|prod|production|staging|dev|test|\d\d?))?"
_OPERATOR = (
    # In XML, the value is the element's text or its next attribute; in YAML it may be a line down.
    r"(?:(?P<element>>(?:<!\[cdata\[)?)|(?P<attribute>[\"'] {1,9}value=)"
    rf"|(?P<below>(?:[\"']?\r?\n{GUTTER}? {{1,40}}value:|: [|>]-?\r?\n{GUTTER}?) {{1,40}}+)"
    rf"|(?: =(?: \()?\r?\n{GUTTER}?[ \t]{{1,40}}+(?=[\"']))"
    r"|(?:\\?[\"'])?(?:\[\d{0,4}\]|\])?(?:(?:: ?&?| )str(?:ing)?\??(?= ?=))?"
    r"(?P<sign>[ \t]{0,40}+(?::=|=>|\?=|=(?![=~])|:(?![:/]))[ \t]{0,40}+)"
    r"|(?P<argument>(?:[\"'], ?|\()(?=[\"']))|(?P<space> {1,40}+))"
)
# Without a sign, only a directive or an option gives a value; anything else is prose.
_SPACED_NAME = r"(?:#define |ENV |(?<![\w-])--)[\w-]*$"
_VALUE = (
    r"[bruL@]?(?P<quote>\"\"\"|'''|\\\"|[\"'`])(?P<quoted>(?:(?!(?P=quote))\\?+.)*+)(?P=quote)"
    r"|(?P<bare>(?:[^\s\"'`\\;&<]++|[;&](?!(?:amp;)?[\w ]{1,30}=|\s|[\"']|$)|<(?!/))++)"
)
_KEY_QUALIFIER = (
    r"(?:api|access|secret|private|signing|encryption|master|license|auth|app|account)[_.-]?$"
)
_PUBLIC_QUALIFIER = r"(?:pub|public|publickey|publishable|cache|site|primary|foreign)[_.-]?$"
# A keyword, a type, a version, or the path or URL where the secret is kept.
_NOT_A_SECRET = (
    r"(?i:none|null|true|false|undefined|required|optional|(?:u?int|bytes)\d+)$"
    r"|[\^~<>=v]*\d+\.\d+\.\d|[~.]{0,2}/[a-z_.-]+(?:/|$)|\w+://"
)
_LINE_OF_NAME = rf"{GUTTER}?[ \t]*+(?:- |export )?[\w.-]*+"
_MENTIONS_SECRET = "(?i)" + "|".join(_NAME_WORDS)
_Strength = Literal["password", "token", "weak"]


def assignments(text: str, secret_file: bool) -> Iterator[Secret]:
    # Lowered as ASCII, so that offsets hold.
    lowered = text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()
    for word in _NAME_WORDS:
        position = 0
        while (start := lowered.find(word, position)) >= 0:
            if not (name := _name_pattern().match(lowered, start)):
                position = start + len(word)
                continue
            position = name.end()
            if name["space"] and not _is_spaced_name(text, name):
                continue
            if value := re.compile(_VALUE).match(text, position):
                position = max(position, value.end("bare"))
                if secret := _assigned_secret(word, name, value, secret_file):
                    yield secret


@cache
def _name_pattern() -> re.Pattern[str]:
    return re.compile(rf"(?P<name>{_NAME}{_NAME_SUFFIX}){_OPERATOR}")


def _is_spaced_name(text: str, name: re.Match[str]) -> bool:
    before = text[max(0, name.start() - 40) : name.start()]
    possible = "--" in before or "#define" in before or "ENV" in before
    return possible and bool(re.search(_SPACED_NAME, before))


def _assigned_secret(
    word: str, name: re.Match[str], match: re.Match[str], secret_file: bool
) -> Secret | None:
    text, bare = match.string, bool(match["bare"])
    start, end = match.span("bare" if bare else "quoted")
    if end - start < 4 or (bare and name["sign"] == ":"):
        return None
    before = line_before(text, name.start())
    written = text[name.start() : name.end("name")]
    strength = _strength(word, written, before, secret_file)
    if strength is None or (strength == "weak" and name["argument"]):
        return None

    literal = not bare or _is_setting(name, written, before, text)
    if name["element"]:
        literal, end = True, _element_end(text, start, before) or start
    elif not literal:
        end = start + len(text[start:end].rstrip(",.:)]}>"))
    value = text[start : min(end, start + 200)]
    if len(value) < 4 or re.match(_NOT_A_SECRET, value) or is_template(value):
        return None
    if text[match.start()] == "r" and not bare and re.search(r"[|\[\\]", value):
        return None  # a regular expression

    if looks_random(value) and (literal or not _is_code(value)):
        reported = strength != "weak" and not name["argument"]
    elif strength == "weak" or _is_label(value, before + written):
        return None
    elif secret_file:
        reported = strength == "password" or not value.isdigit()
    elif (
        _literal_is_secret(value, name, strength)
        if literal
        else _bare_is_secret(value, name, strength, after=text[end : end + 2])
    ):
        reported = False
    else:
        return None
    if bare and strength == "password" and re.fullmatch(_LINE_OF_NAME, before):
        end = _phrase_end(text, end)
    reported = reported and not re.search(STAND_IN, value)
    return Secret(start, end, "assignment" if reported else "possible", "credential")


def _strength(word: str, name: str, before: str, secret_file: bool) -> _Strength | None:
    """How surely the name means a secret. Under a weak one, only a random value is masked."""
    before = before[-20:].lower()
    if word in ("key", "token") and re.search(_PUBLIC_QUALIFIER, before):
        return None
    if word == "key":
        qualified = re.search(_KEY_QUALIFIER, before) or (secret_file and before.endswith("_"))
        return "token" if qualified else "weak"
    if word == "auth":
        return "token" if secret_file and before.endswith(("_", '"')) else "weak"
    if word == "pass" and not name.lower().startswith(("passw", "passphrase")):
        if re.search(r"(?:db|sql|smtp|mail|admin|user)[_.-]?$", before):
            return "password"
        if before[-1:].isalpha():
            return None  # "bypass", "firstPass"
        return "password" if name.isupper() else "token"
    return "password" if word in ("pass", "pwd", "secret") else "token"


def _is_setting(name: re.Match[str], written: str, before: str, text: str) -> bool:
    """Whether an unquoted value is text, as in a shell, an ini file or a connection string."""
    sign = name["sign"] or ""
    if sign == "=" and written.isupper() and not re.search(r"[(,]", before):
        return True
    if sign == "=" and re.search(r"[;&][\w ]{0,20}$|(?<![\w-])-[-D][\w.-]*$", before):
        return True
    if sign.strip() != "=" or not re.fullmatch(_LINE_OF_NAME, before):
        return bool(name["below"])
    above = text[max(0, name.start() - 400) : name.start()]
    return "]" in above and bool(re.search(rf"(?m)^{GUTTER}?\[[a-z][\w .:-]*\]\r?$", above))


def _element_end(text: str, start: int, before: str) -> int | None:
    if not re.search(r"<[\w:.-]*$", before):
        return None
    content = re.compile(r"[^<\n]+?(?=</|\]\]>)").match(text, start)
    return content.end() if content else None


def _phrase_end(text: str, end: int) -> int:
    """An unquoted password may go on in further words, to the end of its line."""
    words = re.compile(r"(?m)(?: [\w!@$%*+-]{1,40}+){1,12}+(?=\r?$)").match(text, end)
    return words.end() if words else end


def _is_label(value: str, name: str) -> bool:
    """The name of a field or a setting, or a message about one, rather than its value."""
    letters, in_name = (re.sub(r"[\W_]", "", part.lower()) for part in (value, name))
    worded = re.fullmatch(r"[A-Za-z_-]*[ .:/][A-Za-z_ .,:/!?'-]*", value)
    return bool(re.search(_MENTIONS_SECRET, value) and (worded or letters in in_name))


def _literal_is_secret(value: str, name: re.Match[str], strength: _Strength) -> bool:
    # Between two string literals, what looks like a third is code.
    if len(value) < 6 or re.search(r"^[\s,)+]|[\s,(+]$", value):
        return False
    has_digit = bool(re.search(r"\d", value))
    if name["argument"]:  # as likely the next item in a list of fields
        return has_digit and strength == "password" and not re.search(r"(?i)pass|\s", value)
    if not (has_digit or value.isascii()):
        return False  # a translation
    if " " in value:
        return strength == "password" and bool(re.search(r"^[a-z]+( [a-z]+){2,}$|\w\d", value))
    unlike_a_name = has_digit or re.search(r"secret|[a-z]{16}|[A-Z]{16}", value)
    return strength == "password" or (len(value) >= 8 and bool(unlike_a_name))


def _bare_is_secret(value: str, name: re.Match[str], strength: _Strength, after: str) -> bool:
    """Unquoted, the value may as well be a variable or a type."""
    if len(value) < 6 or not re.search(r"[A-Za-z0-9]{2}", value):
        return False
    if value.isdigit():
        return strength == "password"
    has_digit = bool(re.search(r"\d", value))
    ends_line = after[:1] in ("", "\n", "\r") or after == " #"
    password_line = strength == "password" and ends_line
    if not re.fullmatch(r"\w+", value):
        return (has_digit or password_line) and not _is_code(value)
    if after[:1] in (",", ")") or re.fullmatch(r"(?i)\w*(?:pass\w*|token|key)\d", value):
        return False
    spaced = (name["sign"] or " ").startswith(" ")  # as code is, and YAML is not
    if "_" in value:
        return password_line and not spaced and bool(re.search(r"\d\d", value))
    if has_digit:
        return ends_line or not spaced
    return password_line and not spaced and value.islower() and len(value) > 8


def _is_code(value: str) -> bool:
    """A name, perhaps called, indexed or followed by a member; or a bracket or a regex."""
    start = re.match(
        r"[*&!@$:<+-]*+([A-Za-z_]\w*+)(?:\$\d$|\$\w++[.(\[]|[.(\[<?,]|->|::|!\(|$)", value
    )
    return not looks_random(start[1], 12) if start else bool(re.match(r"[(\[{]|/.*[\^\[(]", value))
