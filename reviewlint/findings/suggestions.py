"""Turn a model's replacement for its quote into a replacement for whole source lines."""

import re

from reviewlint.core.text import printable


def fit_suggestion(suggestion: str, quote: str, existing: str, *, whole_lines: bool) -> str | None:
    """None if it cannot be fitted, or changes nothing."""
    suggestion = printable(suggestion)
    if not suggestion.strip():
        return None
    if whole_lines:
        fitted = _reindented(suggestion, quote, existing)
    elif existing.count(quote.strip()) == 1:
        before, _, after = existing.partition(quote.strip())
        code = suggestion.strip()
        spells_out_line = code.startswith(before.strip()) and code.endswith(after.strip())
        if spells_out_line and (before.strip() or not quote.strip().endswith(after.strip())):
            fitted = _reindented(suggestion, quote, existing)
        else:
            fitted = before + code + after
    else:
        return None
    return None if fitted == existing else fitted


def _reindented(suggestion: str, quote: str, existing: str) -> str:
    wanted, given = _indent(existing), _indent(suggestion)
    if given == wanted or (given and _indent(quote) == wanted):
        return suggestion  # right already, or the indentation is the fix
    first, *rest = suggestion.split("\n")
    if not given and _only_first_line_was_trimmed(first, rest, wanted):
        return wanted + suggestion
    return "\n".join(
        wanted + line.removeprefix(given) if line.strip() else "" for line in (first, *rest)
    )


def _only_first_line_was_trimmed(first: str, rest: list[str], indent: str) -> bool:
    code = [line for line in rest if line.strip()]
    if not code or not all(line.startswith(indent) for line in code):
        return False
    opens_block = first.rstrip().endswith((":", "{", "(", "["))
    return not opens_block or _indent(code[0]) != indent


def _indent(code: str) -> str:
    return re.split(r"[^ \t]", code, maxsplit=1)[0]
