"""What the team has already answered about some files, so that it is not asked again."""

from collections.abc import Iterable, Iterator

from reviewlint.changeset.revision import Revision
from reviewlint.core.secrets import mask
from reviewlint.core.text import as_data, lines_within, one_line, shown_path
from reviewlint.findings.suppression import directives_in
from reviewlint.policy.dismissals import Dismissals
from reviewlint.review.prompts import section

_MOST_BYTES = 2000
_PART_LENGTH = 200


def precedents(paths: Iterable[str], dismissals: Dismissals, revision: Revision, size: int) -> str:
    """Only merged ones, since a change must not tell its own reviewer what to overlook."""
    lines = (line for path in paths for line in _precedents_in(path, dismissals, revision))
    title = (
        "Findings that the team has dismissed in these files: repeat one only if its reason fails"
    )
    return section(title, lines_within("\n".join(lines), min(size, _MOST_BYTES)))


def _precedents_in(path: str, dismissals: Dismissals, revision: Revision) -> Iterator[str]:
    file = revision.files.get(path)
    change = file.change if file else None
    for known in dismissals.merged_for((change and change.old_path) or path):
        if known.source == "model" and known.reason:
            yield _line(path, known.finding, known.reason)
    if file and file.is_selected and change and change.old:
        source = revision.source_with_suppressions(path)
        for one in directives_in(source.lines if source else []):
            if source and one.reason and not change.added_within(one.line, one.line):
                code = source.quote(one.line + one.stands_alone, one.line + one.stands_alone)
                yield _line(path, f"{', '.join(sorted(one.names))}: {code}", one.reason)


def _line(path: str, finding: str, reason: str) -> str:
    shown = (as_data(one_line(mask(text), _PART_LENGTH)) for text in (finding, reason))
    return f"- {shown_path(path)}: {' was dismissed because '.join(shown)}"
