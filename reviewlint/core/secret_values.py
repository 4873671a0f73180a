"""The values behind masks, by which two findings that read alike are told apart."""

from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from reviewlint.core.secrets import Secret, find_secrets
from reviewlint.core.secrets.shapes import SecretKind, looks_random
from reviewlint.core.text import digest

# Of a shorter value, a digest might let someone try out guesses.
_UNGUESSABLE_LENGTH = 32


class SecretValue(NamedTuple):
    """Lines and columns count from 1; the end column is exclusive."""

    start_line: int
    start_column: int
    end_line: int
    end_column: int
    kind: SecretKind
    label: str
    digest: str
    is_guessable: bool


def secret_values(text: str, *, secret_file: bool) -> list[SecretValue]:
    """A private key is one value, however many lines it takes."""
    secrets: list[tuple[Secret, str]] = []
    for secret in find_secrets(text, secret_file=secret_file):
        part = text[secret.start : secret.end]
        continues = secret.kind == "possible" and secret.label == "private key"
        if continues and secrets and secrets[-1][0].kind == "private-key":
            first, parts = secrets.pop()
            secrets.append((first._replace(end=secret.end), parts + part))
        else:
            secrets.append((secret, part))
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))] if secrets else []
    values = []
    for secret, value in secrets:
        first_line, last_line = (bisect_right(starts, at) for at in (secret.start, secret.end - 1))
        is_issued = secret.kind in ("private-key", "token")
        values.append(
            SecretValue(
                first_line,
                secret.start - starts[first_line - 1] + 1,
                last_line,
                secret.end - starts[last_line - 1] + 1,
                secret.kind,
                secret.label,
                digest(value),
                not (is_issued or looks_random(value, _UNGUESSABLE_LENGTH)),
            )
        )
    return values
