"""Passwords in URLs, which are as grave as their host is real."""

import re
from collections.abc import Iterator

from reviewlint.core.secrets.harmless import is_stand_in
from reviewlint.core.secrets.randomness import is_scrambled
from reviewlint.core.secrets.shapes import Secret, SecretKind, is_template, looks_random

_IN_AUTHORITY = r"://[^\s/:'\"]{0,100}+:(?P<password>[^\s/'\"]{3,200})@(?P<host>[\w.-]*)"
_IN_QUERY = r"://(?P<host>[\w.-]++)[^\s'\"]{0,200}?[?&;]password=(?P<password>[^\s'\"&;<`]{3,200}+)"
# Go's MySQL driver takes one without a scheme.
_IN_DSN = r":(?P<password>[^\s/:'\"]{3,200})@tcp\((?P<host>[\w.-]*)"
URL_MARKS = {"://": _IN_AUTHORITY, "@tcp(": _IN_DSN, "password=": _IN_QUERY}
_RESERVED_HOST = (
    r"(?:^|\.)(?:localhost|example(?:\.(?:com|org|net))?|test|invalid|docker\.internal)\.?$"
    r"|^(?:127\.|0\.0\.0\.0$)"
)


def url_passwords(
    text: str, lowered: str, present: set[str], secret_file: bool
) -> Iterator[Secret]:
    for mark in filter(present.__contains__, URL_MARKS):
        for match in re.finditer(URL_MARKS[mark], lowered):
            password = text[slice(*match.span("password"))]
            if not is_template(password) and not re.fullmatch(r"pass(?:word)?|pwd", password):
                kind = _kind(password, match["host"], secret_file)
                yield Secret(*match.span("password"), kind, "URL password")


def _kind(password: str, host: str, secret_file: bool) -> SecretKind:
    reserved = re.search(_RESERVED_HOST, host)
    if is_stand_in(password):
        return "possible"
    is_random = looks_random(password) or (len(password) >= 10 and is_scrambled(password))
    is_random = is_random and not re.search(r"(?i)p[a@4]ssw|secret", password)
    # A name without a dot is a container's, or stands for one that the reader fills in.
    if not reserved and (secret_file or (is_random and "." in host)):
        return "url-password"
    return "assignment" if is_random or looks_random(password, 10) else "possible"
