"""Users' regular expressions, run under a time limit."""

from typing import TYPE_CHECKING

from reviewlint.core.errors import UserError
from reviewlint.core.limits import REGEX_SECONDS

if TYPE_CHECKING:
    from regex import Match


def check_regex(expression: str, where: str) -> None:
    import regex

    try:
        regex.compile(expression)
    except regex.error as error:
        raise UserError(
            f"{where}: {expression!r} is not a valid regular expression ({error}). Correct it."
        ) from None


def group_count(expression: str) -> int:
    import regex

    return regex.compile(expression).groups


def find_matches(expression: str, text: str) -> "list[Match[str]]":
    """Where `expression` matches, with ^ and $ at each line. Raises TimeoutError."""
    import regex

    found = regex.finditer(expression, text, regex.MULTILINE, timeout=REGEX_SECONDS)
    return [match for match in found if match.end() > match.start()]
