"""Passwords in URLs, which are as grave as their host is real."""

import re
from collections.abc import Iterator

from reviewlint.core.secrets.harmless import is_stand_in
from reviewlint.core.secrets.randomness import is_scrambled
from reviewlint.core.secrets.shapes import Secret, SecretKind, is_template, looks_random

_FORMS = (
    r"://[^\s/:'\"]{0,100}+:(?P<password>[^\s/'\"]{3,200})@(?P<host>[\w.-]*)",
    r"://(?P<host>[\w.-]++)[^\s'\"]{0,200}?[?&;](?:password|pwd)=(?P<password>[^\s'\"&;<`]{3,200}+)",
)
_RESERVED_HOST = (
    r"(?:^|\.)(?:localhost|example(?:\.(?:com|org|net))?|test|invalid|docker\.internal)\.?$"
    r"|^(?:127\.|0\.0\.0\.0$)"
)


def url_passwords(text: str, lowered: str, secret_file: bool) -> Iterator[Secret]:
    for form in _FORMS if "://" in text else ():
        for match in re.finditer(form, lowered):
            password = text[slice(*match.span("password"))]
            if not is_template(password) and not re.fullmatch(r"pass(?:word)?|pwd", password):
                kind = _kind(password, match["host"], secret_file)
                yield Secret(*match.span("password"), kind, "URL password")


def _kind(password: str, host: str, secret_file: bool) -> SecretKind:
    reserved = re.search(_RESERVED_HOST, host)
    if is_stand_in(password):
        return "possible"
    if looks_random(password, 10) or (len(password) >= 12 and is_scrambled(password)):
        # A name without a dot is a container's, or stands for one that the reader fills in.
        return "url-password" if "." in host and not reserved else "assignment"
    return "url-password" if secret_file and not reserved else "possible"
