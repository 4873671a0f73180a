"""Users' regular expressions, run under a time limit."""

from reviewlint.core.errors import UserError
from reviewlint.core.limits import REGEX_SECONDS


def check_regex(expression: str, where: str) -> None:
    import regex

    try:
        regex.compile(expression)
    except regex.error as error:
        raise UserError(
            f"{where}: {expression!r} is not a valid regular expression ({error}). Correct it."
        ) from None


def find_spans(expression: str, text: str) -> list[tuple[int, int]]:
    """Where `expression` matches, with ^ and $ at each line. Raises TimeoutError."""
    import regex

    found = regex.finditer(expression, text, regex.MULTILINE, timeout=REGEX_SECONDS)
    return [match.span() for match in found if match.end() > match.start()]
