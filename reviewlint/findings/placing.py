"""Put a finding on source lines, and give it an identity that comes from them."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from reviewlint.core.directives import bare
from reviewlint.core.levels import FailOn, rank, reaches
from reviewlint.core.report import Finding
from reviewlint.core.source import SourceFile
from reviewlint.core.text import digest
from reviewlint.findings.whereabouts import surroundings_of

UNKNOWN_RULE = "review/"
_HAS_WORDS = re.compile(r"\w\w")


def family(finding: Finding) -> str:
    """The rule, but one for all of a model's own findings, whose category is a matter of mood."""
    return UNKNOWN_RULE if finding.rule_id.startswith(UNKNOWN_RULE) else finding.rule_id


def on_lines(finding: Finding, source: SourceFile, start: int, end: int) -> Finding:
    code = source.quote(start, end)
    # The longest added line stands for the span, which a model may draw a little wider next time.
    key_line = max(
        range(start, end + 1),
        key=lambda n: (bool(source.change.added_within(n, n)), len(bare(source.lines[n - 1]))),
    )
    key = bare(source.quote(key_line, key_line))
    occurrence = bisect_left(source.copies_of(key), key_line)
    hunk = source.hunk_at(start, end)
    return replace(
        finding,
        path=source.path,
        placement="line",
        start_line=start,
        end_line=end,
        existing_code=code,
        copies=len(source.copies_of(code)),
        repeated_lines=tuple(
            offset
            for offset, line in enumerate(code.split("\n"))
            if len(source.copies_of(line)) > 1
        ),
        surroundings=surroundings_of(source, start, end),
        in_diff=start in hunk and end in hunk,
        fingerprint=digest(family(finding), source.path, key, occurrence),
    )


def on_removed_code(finding: Finding, source: SourceFile, code: str, near: int) -> Finding:
    """On the surviving line nearest to `near`, or on the file if none survives."""
    line = min(near, len(source.lines))
    numbers = sorted(range(line - 5, line + 6), key=lambda number: (abs(number - line), -number))
    nearby = (source.quote(number, number) for number in numbers if number > 0)
    key = max((text.strip() for text in code.split("\n")), key=len)
    return replace(
        finding,
        path=source.path,
        placement="line" if line else "file",
        start_line=line,
        end_line=line,
        existing_code=code,
        suggestion_code=None,
        removed=True,
        next_to=finding.next_to or next(filter(_HAS_WORDS.search, nearby), None),
        copies=len(source.copies_of(code)),
        in_diff=bool(line and source.hunk_at(line, line)),
        fingerprint=digest(family(finding), source.path, "removed", key),
    )


def without_lines(finding: Finding, path: str | None) -> Finding:
    """With no code to go by, only its words tell such a finding from another."""
    return replace(
        finding,
        path=path,
        placement="file" if path else "general",
        start_line=0,
        end_line=0,
        existing_code=None,
        suggestion_code=None,
        fingerprint=digest(family(finding), path, " ".join(finding.content.lower().split())),
    )


def finalized(findings: Iterable[Finding], fail_on: FailOn) -> tuple[Finding, ...]:
    """In report order, with unique fingerprints, priorities and the gate applied."""
    seen: Counter[str] = Counter()
    result = []
    for finding in sorted(findings, key=_position):
        base = finding.fingerprint.partition("-")[0]
        seen[base] += 1
        exempt = finding.pre_existing or finding.dismissal or finding.baseline_state == "unchanged"
        gates = not exempt and reaches(finding.severity, fail_on)
        result.append(
            replace(
                finding,
                fingerprint=base if seen[base] == 1 else f"{base}-{seen[base]}",
                priority=f"P{rank(finding.severity)}",
                gates=gates,
                advice=finding.advice if gates else None,
            )
        )
    return tuple(sorted(result, key=lambda finding: rank(finding.severity)))


def _position(finding: Finding) -> tuple[object, ...]:
    place = (finding.path is None, finding.path, finding.start_line, finding.start_column or 0)
    return (*place, rank(finding.severity), finding.rule_id, finding.content)
