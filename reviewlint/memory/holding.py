"""Hold a verdict: a finding stands until its code changes, or verification refutes it."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewlint.changeset.revision import Revision
from reviewlint.context.enclosing import function_around
from reviewlint.core.report import Finding
from reviewlint.core.source import SourceFile
from reviewlint.core.text import digest
from reviewlint.findings.following import MovedCode
from reviewlint.findings.relocating import relocated, with_present_evidence
from reviewlint.memory.entries import FileReview, HeldFinding

# Outside any function, a guard may still stand this far from what it guards.
_MARGIN = 20


def context_of(finding: Finding, revision: Revision) -> str:
    places = [(one.path, one.start_line, one.end_line) for one in finding.evidence]
    if finding.path and finding.placement == "line":
        places.append((finding.path, finding.start_line, finding.end_line))
    texts = []
    for path, start, end in places:
        if source := revision.source(path):
            lines = function_around(source, range(start, end + 1), _MARGIN)
            texts.append(source.quote(lines.start, lines.stop - 1))
    return digest(*texts)


def is_on_added_lines(finding: Finding, revision: Revision) -> bool:
    file = revision.files.get(finding.path or "")
    is_placed = finding.placement == "line" and not finding.removed
    return bool(
        file and is_placed and file.change.added_within(finding.start_line, finding.end_line)
    )


def held_findings(
    source: SourceFile,
    kin: Sequence[FileReview],
    others: Sequence[FileReview],
    revision: Revision,
    moved: MovedCode,
) -> Iterator[HeldFinding]:
    """At their present lines. `kin` are earlier states of this very change, the latest first.

    Of any other review, a finding counts only if this change adds its code.
    """
    known: set[str] = set()
    for review in (*kin, *others):
        unedited = review.content == source.change.content_hash
        present = []
        for held in review.findings:
            finding = with_present_evidence(held.finding, {}, moved, revision.visible)
            if finding.path:
                is_own = finding.path in (review.path, source.path)
                home = source if is_own else revision.source(finding.path)
                is_as_it_was = home is source and unedited
                if not (found := relocated(finding, home, moved, unedited=is_as_it_was)):
                    continue
                finding = found
            counts = review in kin or is_on_added_lines(finding, revision)
            if counts and finding.fingerprint not in known:
                present.append(replace(held, finding=finding))
        known.update(held.finding.fingerprint for held in present)
        yield from present
