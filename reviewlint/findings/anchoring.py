"""Decide where a model's finding belongs. The quote decides; its line picks among copies."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reviewlint.core.change import Edit
from reviewlint.core.report import Evidence, Finding
from reviewlint.core.source import SourceFile, Sources, per_source, quoted
from reviewlint.core.text import shown_path
from reviewlint.findings.causes import is_in_edited_function, names_changed_code
from reviewlint.findings.placing import on_lines, on_removed_code, without_lines
from reviewlint.findings.quotes import (
    Haystack,
    Match,
    distinctive_lines,
    unfenced,
    whole_readings,
)
from reviewlint.findings.suggestions import Fit, fit_suggestion

_ADDED, _REMOVED, _IN_HUNK, _ELSEWHERE = range(4)


class _Spot(NamedTuple):
    nearness: int
    distance: int
    source: SourceFile
    match: Match
    # The line of the new version that stands for the match.
    line: int


def anchor(claim: Finding, cause: str | None, sent: Sequence[str], sources: Sources) -> Finding:
    """`claim` holds the model's own path, lines and quote; `sent`, the changed files it saw."""
    path = _resolve_path(claim.path, sent, sources)
    named = sources(path) if path else None
    quote = unfenced(claim.existing_code or "")
    was_sent = list(filter(None, map(sources, sent))) if quote or cause else []
    if found := _find(quote, named, was_sent, claim.start_line):
        spot, reading = found
        unrelated = spot.nearness == _ELSEWHERE and not (
            any(_is_changed(evidence, sources) for evidence in claim.evidence)
            or _is_caused(spot, cause, was_sent)
        )
        return replace(_on_spot(claim, spot, quote, reading), pre_existing=unrelated)
    if named is None or not named.change.edits:
        return without_lines(claim, None)
    start, end = claim.start_line, max(claim.start_line, claim.end_line)
    if not quote and 0 < start <= end <= len(named.lines) and named.change.added_within(start, end):
        return on_lines(replace(claim, suggestion_code=None), named, start, end)
    return without_lines(claim, named.path)


def anchor_exhibit(
    path: str | None, line: int | None, code: str, note: str, sent: Sequence[str], sources: Sources
) -> Evidence | None:
    """None if the code is not there, since a place that was made up proves nothing."""
    named = sources(resolved) if (resolved := _resolve_path(path, sent, sources)) else None
    if not (
        found := _find(unfenced(code), named, list(filter(None, map(sources, sent))), line or 0)
    ):
        return None
    _, _, source, match, at = found[0]
    if found[0].nearness == _REMOVED:
        at = max(1, min(at, len(source.lines)))
        return Evidence(
            source.path, at, at, quoted(source.old_lines[match.start - 1 : match.end]), note, True
        )
    return Evidence(source.path, match.start, match.end, source.quote(match.start, match.end), note)


def _find(
    quote: str, named: SourceFile | None, was_sent: Sequence[SourceFile], hint: int
) -> tuple[_Spot, str | None] | None:
    """Where the quote is, and how it was read if all of it is there."""
    own = [named] if named else []
    for reading in whole_readings(quote):
        if spot := _best_spot(reading, own, hint):
            return spot, reading
    # Only a whole quote of changed code may overrule the path that the model gave.
    for reading in whole_readings(quote):
        if (spot := _best_spot(reading, was_sent, hint)) and spot.nearness != _ELSEWHERE:
            return spot, reading
    parts = filter(None, (_best_spot(line, own, hint) for line in distinctive_lines(quote)))
    nearest = min(parts, key=lambda spot: spot.nearness, default=None)
    if nearest and nearest.nearness == _ELSEWHERE and nearest.source.hunk_at(hint, hint):
        return None  # the part that could not be found may be the changed one
    return (nearest, None) if nearest else None


def _resolve_path(claimed: str | None, sent: Sequence[str], sources: Sources) -> str | None:
    if not claimed:
        return None
    tidied = claimed.strip().replace("\\", "/").removeprefix("./")
    for path in sent:
        if claimed in (path, shown_path(path)):
            return path
    if sources(tidied):
        return tidied
    # With a prefix such as "b/", or without its directories.
    alike = [path for path in sent if tidied.endswith(f"/{path}") or path.endswith(f"/{tidied}")]
    return alike[0] if len(alike) == 1 else None


def _best_spot(quote: str, sources: Sequence[SourceFile], hint: int) -> _Spot | None:
    spots = [spot for source in sources for spot in _spots(quote, source, hint)]
    in_place = (s for s in spots if s.nearness != _REMOVED and s.match.start <= hint <= s.match.end)
    if spot := next(in_place, None):
        return spot
    best = min(spots, key=lambda s: (s.nearness, not s.match.whole_lines, s.distance), default=None)
    if best and hint and not best.match.whole_lines:
        # A whole line just where the model says beats a piece of some other line.
        exact = (s for s in spots if s.match.whole_lines and s.distance < min(2, best.distance))
        return min(exact, key=lambda spot: spot.nearness, default=best)
    return best


def _spots(quote: str, source: SourceFile, hint: int) -> Iterator[_Spot]:
    any_added = False
    for match in _new_text(source).find(quote):
        if source.change.added_within(match.start, match.end):
            nearness, any_added = _ADDED, any_added or match.whole_lines
        else:
            nearness = _IN_HUNK if source.hunk_at(match.start, match.end) else _ELSEWHERE
        yield _Spot(nearness, abs(match.start - hint), source, match, match.start)
    removals = [] if any_added else [edit for edit in source.change.edits if edit.old_count]
    for match in _old_text(source).find(quote) if removals else ():
        if edit := _removal_within(removals, match):
            yield _Spot(_REMOVED, abs(edit.new_start - hint), source, match, edit.new_start)


def _removal_within(removals: Sequence[Edit], match: Match) -> Edit | None:
    index = bisect_right(removals, match.start, key=lambda edit: edit.removed.stop)
    found = index < len(removals) and removals[index].old_start <= match.end
    return removals[index] if found else None


def _on_spot(claim: Finding, spot: _Spot, quote: str, reading: str | None) -> Finding:
    source, match = spot.source, spot.match
    if spot.nearness == _REMOVED:
        code = quoted(source.old_lines[match.start - 1 : match.end])
        return on_removed_code(claim, source, code, spot.line)
    fit = Fit()
    if (proposed := claim.suggestion_code) and reading:
        fit = fit_suggestion(proposed, reading, source, match, quoted_gutters=reading != quote)
    fitted = replace(claim, suggestion_code=fit.code, suggestion_withheld=fit.withheld)
    return on_lines(fitted, source, match.start, match.end)


def _is_changed(evidence: Evidence, sources: Sources) -> bool:
    source = sources(evidence.path)
    return evidence.removed or bool(
        source and source.change.added_within(evidence.start_line, evidence.end_line)
    )


def _is_caused(spot: _Spot, cause: str | None, sent: Sequence[SourceFile]) -> bool:
    quote = unfenced(cause or "")
    readings = (*whole_readings(quote), *distinctive_lines(quote))
    quoted_spots = list(filter(None, (_best_spot(reading, sent, 0) for reading in readings)))
    if any(found.nearness in (_ADDED, _REMOVED) for found in quoted_spots):
        return True
    # A cause that is itself old code is the one evidence that the problem is older.
    if any(found.match.whole_lines and found[2:4] != spot[2:4] for found in quoted_spots):
        return False
    return is_in_edited_function(spot.source, spot.line) or names_changed_code(quote, sent)


_new_text = per_source(lambda source: Haystack(source.lines))
_old_text = per_source(lambda source: Haystack(source.old_lines))
