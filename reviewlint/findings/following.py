"""Find a finding's code in a later version, where only its layout or its file has changed."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from reviewlint.core.directives import bare, without_comment
from reviewlint.core.report import Finding
from reviewlint.core.source import SourceFile, Sources, per_source, quoted
from reviewlint.findings.quotes import Haystack

# Less code than this turns up in another file by chance.
_TELLING_LENGTH = 16
_FILES_TRIED = 10
# How far from its old neighbour a line may come back and still count as restored.
_NEAR = 3


def spans_of(code: str, source: SourceFile) -> list[range]:
    """Where quoted lines stand, however they were spaced, wrapped or commented since."""
    lines = [bare(line) for line in code.split("\n")]
    exact = [range(start, start + len(lines)) for start in source.copies_of(code)]
    only_code = "\n".join(map(without_comment, lines))
    if len(exact) == 1 or not only_code.strip():
        return exact
    matches = (match for match in _code_only(source).find(only_code) if match.whole_lines)
    spans = [range(match.start, match.end + 1) for match in matches]
    # The finding may be about one of its own comments, so those must still be there.
    comments = [line.removeprefix(without_comment(line)).strip() for line in lines]
    return [
        span
        for span in spans
        if all(
            comment in _text_around(source, span, len(lines)) for comment in filter(None, comments)
        )
    ] or exact


def is_restored(finding: Finding, source: SourceFile) -> bool:
    """Whether removed code is back where it was. Another copy elsewhere restores nothing."""
    starts = source.copies_of(finding.existing_code or "")
    length = (finding.existing_code or "").count("\n") + 1
    neighbours = set(source.copies_of(finding.next_to)) if finding.next_to else set()
    around = (range(start - _NEAR, start + length + _NEAR) for start in starts)
    is_in_place = not neighbours or any(not neighbours.isdisjoint(lines) for lines in around)
    return len(starts) > finding.copies and is_in_place


@per_source
def _code_only(source: SourceFile) -> Haystack:
    return Haystack([without_comment(bare(quoted([line]))) for line in source.lines])


def _text_around(source: SourceFile, span: range, margin: int) -> str:
    return source.quote(max(1, span.start - margin), span.stop + margin)


class MovedCode:
    def __init__(self, paths: Iterable[str], sources: Sources) -> None:
        """`paths` are the files that have changed since the finding was made."""
        self._paths = list(paths)
        self._sources = sources

    def file_with(self, code: str | None, other_than: str | None) -> SourceFile | None:
        lines = [bare(line) for line in (code or "").split("\n")]
        if not code or len("".join(lines)) < _TELLING_LENGTH:
            return None
        paths = [p for p in self._paths_by_line[hash(max(lines, key=len))] if p != other_than]
        sources = filter(None, map(self._sources, paths[:_FILES_TRIED]))
        return next((source for source in sources if spans_of(code, source)), None)

    @cached_property
    def _paths_by_line(self) -> dict[int, list[str]]:
        """By hash, to keep the files' text out of memory. Of a diff, only added lines count."""
        index = defaultdict(list)
        for source in filter(None, map(self._sources, self._paths)):
            added = (source.lines[n - 1] for edit in source.change.edits for n in edit.added)
            for line in set(map(bare, added if source.change.edits else source.lines)):
                index[hash(line)].append(source.path)
        return index
