"""Path patterns: .gitignore syntax with `{a,b}` braces."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from reviewlint.core.errors import UserError
from reviewlint.core.limits import BRACE_EXPANSIONS, GLOB_WILDCARDS

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def matches(globs: Sequence[str], path: str) -> bool:
    return bool(globs) and _compile(tuple(globs)).match_file(path)


def check_globs(globs: Sequence[str], where: str) -> None:
    """Raise an error that names `where` if a pattern is invalid."""
    try:
        if globs:
            _compile(tuple(globs))
    except UserError as error:
        raise UserError(f"{where}: {error}") from None


@cache
def _compile(globs: tuple[str, ...]) -> "GitIgnoreSpec":
    import bracex
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec([], backend="simple")
    for glob in globs:
        if any(len(re.findall(r"\*+", part)) > GLOB_WILDCARDS for part in glob.split("/")) or (
            glob.count("**") > GLOB_WILDCARDS
        ):
            raise UserError(f"the glob {glob!r} has over {GLOB_WILDCARDS} wildcards. Simplify it.")
        rooted = re.sub(r"^(!?)\./", r"\1/", glob.strip())
        try:
            lines = bracex.expand(rooted, keep_escapes=True, limit=BRACE_EXPANSIONS)
            spec += GitIgnoreSpec.from_lines(lines, backend="simple")
        except (bracex.ExpansionLimitException, RecursionError):
            raise UserError(
                f"the glob {glob!r} expands to over {BRACE_EXPANSIONS} patterns. Use a wildcard."
            ) from None
        except (ValueError, re.error) as error:
            raise UserError(f"{glob!r} is not a valid glob ({error}). Correct it.") from None
    return spec
