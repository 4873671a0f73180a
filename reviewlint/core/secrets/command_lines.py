"""Passwords that a command line or an SQL statement takes without an equals sign."""

import re
from collections.abc import Iterator
from itertools import compress

from reviewlint.core.secrets.harmless import is_stand_in
from reviewlint.core.secrets.names import NOT_A_SECRET
from reviewlint.core.secrets.shapes import CONTEXT_LINES, Secret, is_template, looks_random

# Arguments are parted by spaces and continued lines, or are the items of a list.
_GAP = r"(?:[\"']?,\s{0,60}+(?=[\"'])|[\"']?\r?\n {0,40}+- |(?: ++|\\\r?\n\t*+){1,4}+)"
# A quoted word would match both ways, and each one would double the time that a miss takes.
_ARGUMENT = r"(?:(?!\"[^\"\s,;|&]*+\"[\s,])\"[^\"\n]{0,99}+\"|[^\s,;|&]{1,200}+)"
_ARGUMENTS = rf"(?:{_GAP}{_ARGUMENT}){{0,16}}?{_GAP}[\"']?"
_QUOTED = (
    r"(?P<quote>''(?=\w)|\\?[\"']|\$\$)"
    r"(?P<quoted>(?:''(?=\w)|(?!(?P=quote))[^\n]){3,200}+)(?P=quote)"
)
_VALUE = rf"(?:{_QUOTED}|(?P<bare>\[masked\]|[^\s\"'`\\;|&<>(),=:\[-][^\s\"'`\\;|<>(),]{{2,200}}+))"
_SPACED = rf"(?:=|{_GAP})?"
_PIPED = rf" (?:-n )?{_VALUE} ?\| ?"
_FOR_PASSWORD = r"(?:sudo -s|(?:sudo )?(?:chpasswd|[^\n|]{0,200}?--(?:password-)?stdin))"
# The literal that each starts with, and the rest, in lower case.
_FORMS = (
    *(
        (name, rf"\w{{0,12}}+{_ARGUMENTS}(?P<flag>-p){_VALUE}")
        for name in ("mysql", "mariadb", "7z")
    ),
    *(
        (name, rf"\w{{0,12}}+{_ARGUMENTS}(?P<flag>{flag}){_SPACED}{_VALUE}")
        for flag, names in {
            "-p": ("sshpass", " login", '"login', "mongo", "sqlcmd", "bcp ", "zip", "ipmitool"),
            "-a": ("redis-cli", "valkey-cli"),
            "-w": ("ldap",),
            "-k": ("openssl enc", "openssl aes"),
        }.items()
        for name in names
    ),
    ("mosquitto_", rf"[ps]ub{_ARGUMENTS}(?P<flag>-p){_GAP}{_VALUE}"),
    ("smbclient", rf"{_ARGUMENTS}-u ?[\w\\/.-]++%{_VALUE}"),
    ("htpasswd -", rf"[a-z]{{0,4}}b[a-z]*+(?: [^\s|>&;]++){{1,3}} {_VALUE}(?= ?[|>)\r\n]|$)"),
    ("sqlplus ", r"(?:-\w++ )?\w++/(?P<bare>[^\s@\"']{3,200}+)"),
    ("pass:", rf"(?<=[ \"'=]pass:)(?<![,{{] pass:){_VALUE}"),
    ("echo", rf"{_PIPED}{_FOR_PASSWORD}"),
    ("requirepass ", _VALUE),
    ("masterauth ", _VALUE),
    (
        "identified ",
        rf"(?:(?:with|via) [\w'\"]++\s++)?(?:by|as|using)\s{{1,60}}+(?:password ?\(?)?{_VALUE}",
    ),
    ("set password for ", rf"\S{{1,200}}+ ?= ?(?:password ?\()?{_QUOTED}"),
)
COMMAND_STARTS = tuple(start for start, _ in _FORMS)
# Where `-p` is a port or a path, the password's flag is `-P`.
_UPPER_CASE_FLAG = ("sqlcmd", "bcp ", "zip", "ipmitool", "mosquitto_")
_OPTION = rf"(?:=|{_GAP}){_VALUE}"
_STATEMENT = rf"(?:\s{{1,60}}+[ne]?| ?= ?[ne]|(?P<sign> ?= ?|\()){_QUOTED}"
_SQL_VERB = r"(?:create|alter) (?:user|role|login|master)|set password|identified "
# What follows an option in prose or in a usage message.
_PROSE = (
    r"(?:the|and|are|for|not|can|was|via|with|when|will|must|may|flag|option|argument|parameter"
    r"|instead|requires?|string|value|text|pass|password|secret|token|[A-Z_]++)[.:]?$"
)


def command_passwords(text: str, lowered: str, present: set[str]) -> Iterator[Secret]:
    for start, rest in compress(_FORMS, map(present.__contains__, COMMAND_STARTS)):
        for match in re.finditer(re.escape(start) + rest, lowered):
            if _is_command(start, match, text) and (secret := _password(match, text)):
                yield secret


def option_password(word: str, name: re.Match[str], text: str) -> Secret | None:
    """After `--password` or SQL's `PASSWORD`. `name` is a match in the lowered `text`."""
    lowered, (start, end) = name.string, name.span()
    if word not in ("pass", "pw") and lowered[start - 1 : start] != "-":
        return None
    before = lowered[max(0, start - 40) : start]
    if "-" in before and re.search(r"(?<![\w-])(?:--[\w-]*|-(?:[a-z]*store|key|new)?)$", before):
        takes_none = re.search(r"-(?:no|ask|skip|use|with|show|prompt|reset|by)-?$", before)
        means_secret = word in ("pass", "pw") or before.endswith(("api-", "client-", "--", "auth-"))
        match = re.compile(_OPTION).match(lowered, end)
        if match and means_secret and not takes_none:
            value = text[slice(*_span(match))]
            unlike_a_name = word in ("pass", "pw") or re.fullmatch(r"[\w!@#]*\d[\w!@#]*", value)
            return _password(match, text) if unlike_a_name else None
    if name[0] == "password" and (match := re.compile(_STATEMENT).match(lowered, end)):
        if match["sign"] and not re.search(_SQL_VERB, lowered[max(0, start - 120) : start]):
            return None  # an assignment or a call, which is judged as such
        is_sentence = " " in match["quoted"] and not text[start:end].isupper()
        return None if is_sentence else _password(match, text)
    return None


def _is_command(start: str, match: re.Match[str], text: str) -> bool:
    if match[0].count("\n") > CONTEXT_LINES:
        return False
    if start == "identified " and match["bare"]:  # as often in a sentence as in Oracle's SQL
        before = match.string[max(0, match.start() - 120) : match.start()]
        return bool(re.search(r"(?:create|alter) (?:user|role)|grant |connect to", before))
    if "flag" not in match.re.groupindex:
        return True
    flag = text[slice(*match.span("flag"))]
    if text[match.start() - 1 : match.start()] in tuple("/=:") and start == "mongo":
        return False
    return flag.isupper() == (start in _UPPER_CASE_FLAG)


def _span(match: re.Match[str]) -> tuple[int, int]:
    return match.span("bare" if match.groupdict().get("bare") else "quoted")


def _password(match: re.Match[str], text: str) -> Secret | None:
    start, end = _span(match)
    value = text[start:end]
    # Between two string literals, what looks like a third is code.
    if re.match(r"[\s,)+.;\"'`]|%[sLI]$|(?:\d+:)?\d{1,5}$|pass:", value) or re.match(
        NOT_A_SECRET, value
    ):
        return None
    if is_template(value) or (match.groupdict().get("bare") and re.match(_PROSE, value)):
        return None
    reported = looks_random(value) and not is_stand_in(value)
    return Secret(start, end, "assignment" if reported else "possible", "credential")
