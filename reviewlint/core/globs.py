"""Path patterns: .gitignore syntax with `{a,b}` braces."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from reviewlint.core.errors import UserError
from reviewlint.core.limits import BRACE_EXPANSIONS, GLOB_WILDCARDS

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def matches(globs: Sequence[str], path: str, *, ignore_case: bool = False) -> bool:
    """pathspec is slow to import and to compile, so a path first has to hold a glob's text."""
    key = tuple(map(str.lower, globs) if ignore_case else globs)
    path = path.lower() if ignore_case else path
    return (
        bool(key) and any(map(path.__contains__, _literals(key))) and _compile(key).match_file(path)
    )


def check_globs(globs: Sequence[str], where: str) -> None:
    """Raise an error that names `where` if a pattern is invalid."""
    try:
        for line in _expanded(tuple(globs)):
            if re.search(r"[\[\\!]", line):  # nothing else can be malformed
                _compile((line,))
    except UserError as error:
        raise UserError(f"{where}: {error}") from None


@cache
def _expanded(globs: tuple[str, ...]) -> list[str]:
    return [line for glob in globs for line in _expand(glob)]


def _expand(glob: str) -> list[str]:
    wildcards = max(glob.count("**"), *(len(re.findall(r"\*+", part)) for part in glob.split("/")))
    if wildcards > GLOB_WILDCARDS:
        raise UserError(f"the glob {glob!r} has over {GLOB_WILDCARDS} wildcards. Simplify it.")
    rooted = re.sub(r"^(!?)\./", r"\1/", glob.strip())
    if "{" not in rooted:
        return [rooted]
    import bracex

    try:
        return bracex.expand(rooted, keep_escapes=True, limit=BRACE_EXPANSIONS)
    except (bracex.ExpansionLimitException, RecursionError):
        raise UserError(
            f"the glob {glob!r} expands to over {BRACE_EXPANSIONS} patterns. Use a wildcard."
        ) from None


@cache
def _literals(globs: tuple[str, ...]) -> set[str]:
    """For each glob, the longest text that every path which it matches holds."""
    return {max(re.split(r"\[.*\]|[*?/\\!]", line), key=len) for line in _expanded(globs)}


@cache
def _compile(globs: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(_expanded(globs), backend="simple")
    except (ValueError, re.error) as error:
        raise UserError(f"{' '.join(globs)!r} is not a valid glob ({error}). Correct it.") from None
