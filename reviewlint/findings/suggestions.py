"""Turn a model's replacement for its quote into a replacement for whole source lines."""

import re
from typing import NamedTuple

from reviewlint.core.fixes import UNDECODED, display_loss, has_gutters, objection_to
from reviewlint.core.report import Finding
from reviewlint.core.source import SourceFile
from reviewlint.core.text import printable
from reviewlint.findings.quotes import Match, unfenced, without_gutters
from reviewlint.findings.restating import Neighbours, best_balanced, spliced
from reviewlint.syntax.embedded import is_notebook

IN_NOTEBOOK = "its code is in a notebook's cell"
_REPEATS = "it would repeat the code around it"
_PROMPT_ROW = re.compile(r"\d+[+ ]|\d*$|[-+]|@@$")


class Fit(NamedTuple):
    """Neither is set for a suggestion that changes nothing."""

    code: str | None = None
    withheld: str | None = None


def fit_suggestion(
    suggestion: str, quote: str, source: SourceFile, match: Match, *, quoted_gutters: bool
) -> Fit:
    """`quote` is the text of `match`, as the model wrote it but without gutters."""
    code, existing = unfenced(suggestion), source.quote(match.start, match.end)
    if has_gutters(code, existing, match.start):
        # Unless the quote shows that the model copies gutters, these may as well be code.
        if not quoted_gutters or not all(map(_PROMPT_ROW.match, code.split("\n"))):
            return Fit(withheld="it holds line numbers or diff marks")
        code = without_gutters(code)
    if not code.strip():
        return Fit()
    neighbours = Neighbours(source, match.start, match.end, code.count("\n") + 1)
    fitted: str | None = _without_neighbours(code, quote, existing, neighbours)
    if fitted and not match.whole_lines:
        was_cut = fitted.count("\n") < code.count("\n")
        fitted = _in_its_line(fitted if was_cut else code, quote, existing)
    return _checked(fitted, existing, source, neighbours)


def refit_suggestion(finding: Finding, source: SourceFile, start: int) -> Fit:
    """An earlier finding's suggestion, for its code at `start`, among today's neighbours."""
    code, existing = finding.suggestion_code, finding.existing_code
    if (objection := objection_to(finding)) or not code or not existing:
        return Fit(withheld=objection)
    neighbours = Neighbours(source, start, start + existing.count("\n"), code.count("\n") + 1)
    fitted = _without_neighbours(code, existing, existing, neighbours)
    is_whole = fitted.count("\n") == code.count("\n")
    return _checked(code if fitted and is_whole else fitted, existing, source, neighbours)


def _checked(code: str | None, existing: str, source: SourceFile, neighbours: Neighbours) -> Fit:
    if loss := display_loss(f"{existing}\n{code or ''}"):
        return Fit(withheld=loss)
    if code == existing:
        return Fit()
    if is_notebook(source.path):
        return Fit(withheld=IN_NOTEBOOK)
    if not code or neighbours.are_repeated_in(code.split("\n")):
        return Fit(withheld=_REPEATS)
    if not code.isascii() and UNDECODED in source.characters:
        return Fit(withheld="the file is not UTF-8, and the fix is not ASCII")
    # One may have been copied, as it is shown, from anywhere in the file.
    spelled = (printable(one) for one in source.characters if "\\" in code)
    if any(len(shown) > 1 and code.count(shown) > existing.count(shown) for shown in spelled):
        return Fit(withheld="it spells out a control character of the file")
    return Fit(code)


def _without_neighbours(code: str, quote: str, existing: str, neighbours: Neighbours) -> str:
    """Indented for its place, and without the lines above and below that it restates."""
    choices = []
    for before, after in neighbours.restated(code.split("\n")):
        # The first row shows how far the model shifted all of them.
        wanted = _indent(neighbours.above[-before] if before else existing)
        may_be_the_fix = not before and not after and _indent(quote) == wanted
        placed = code if may_be_the_fix and _indent(code) else _reindented(code, wanted)
        if (rows := neighbours.without(placed.split("\n"), before, after)) is not None:
            kept = "\n".join(rows)
            choices.append(_reindented(kept, _indent(existing)) if before and kept else kept)
    return best_balanced(choices, existing)


def _in_its_line(code: str, quote: str, existing: str) -> str | None:
    """For a quote that is only part of its lines."""
    if existing.count(part := quote.strip()) != 1:
        return None
    before, _, after = existing.partition(part)
    if before.strip() and code.strip().startswith(before.strip()):
        code = _reindented(code, _indent(existing))
    return spliced(before, part, after, code.strip())


def _reindented(suggestion: str, wanted: str) -> str:
    if (given := _indent(suggestion)) == wanted:
        return suggestion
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
