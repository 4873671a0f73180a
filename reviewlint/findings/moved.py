"""Follow a finding's code into another file, where git sees no rename."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from reviewlint.core.comments import bare
from reviewlint.core.source import SourceFile, Sources

# Less code than this turns up in another file by chance.
_TELLING_LENGTH = 16
_FILES_TRIED = 10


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
        return next((source for source in sources if source.spans_of(code)), None)

    @cached_property
    def _paths_by_line(self) -> dict[int, list[str]]:
        """By hash, to keep the files' text out of memory. Of a diff, only added lines count."""
        index = defaultdict(list)
        for source in filter(None, map(self._sources, self._paths)):
            added = (source.lines[n - 1] for edit in source.change.edits for n in edit.added)
            for line in set(map(bare, added if source.change.edits else source.lines)):
                index[hash(line)].append(source.path)
        return index
