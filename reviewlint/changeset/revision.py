"""The version under review, as later stages read it: filtered and masked."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property, lru_cache

from reviewlint.changeset.filter import ChangedFile, Filter
from reviewlint.changeset.skips import is_secret_file
from reviewlint.core.change import Blob, FileChange, moved_files
from reviewlint.core.errors import UserError
from reviewlint.core.secrets import mask, mask_values, mask_versions
from reviewlint.core.source import SourceFile
from reviewlint.core.text import split_lines
from reviewlint.git.selection import Change
from reviewlint.git.trees import GitTree
from reviewlint.git.versions import Version, read_ahead
from reviewlint.syntax.embedded import readable

_SOURCES_KEPT = 256


class Revision:
    def __init__(self, change: Change, file_filter: Filter, files: Iterable[ChangedFile]) -> None:
        self.change = change
        self.files = {file.path: file for file in files}
        self._filter = file_filter
        self.source = lru_cache(_SOURCES_KEPT)(self._source)
        self._old_source = lru_cache(_SOURCES_KEPT)(self._read_old_source)
        self._withholds = cache(self._read_withholds)

    def source_with_suppressions(self, path: str) -> SourceFile | None:
        """None for a file that is known to have none, which spares reading it again."""
        file = self.files.get(path)
        return None if file and not file.may_have_suppressions else self.source(path)

    def masked(self, change: FileChange, new: Version, old: Version | None = None) -> SourceFile:
        """The same as `source` gives, for a caller that has read the file already."""
        return masked_source(change, new.text, (old or self.version(_old_side(change))).text)

    def read_each(self, paths: Iterable[str]) -> Iterator[SourceFile]:
        """Changed files, as `source` gives them, while git reads ahead."""
        changes = [self.files[path].change for path in paths]
        sides = [side for change in changes for side in (change.new, _old_side(change))]
        versions = read_ahead(self.change.workspace, sides)
        return map(self.masked, changes, versions, versions)

    def version(self, blob: Blob | None) -> Version:
        return Version(self.change.workspace, blob)

    def tree(self, *, old: bool) -> GitTree:
        return self._base_tree if old else self.change.tree

    def visible(self, path: str, *, old: bool = False) -> SourceFile | None:
        """A file that a model may see: a selected one, or a tracked one that passes the filter."""
        if not old and path in self.files and self.files[path].is_selected:
            return self.source(path)
        blob = self.tree(old=old).blob(path)
        if blob is None or path in self.change.snapshot.untracked or self._withholds(blob):
            return None
        return self._old_source(blob) if old else self.source(path)

    def expect(self, paths: Iterable[str]) -> None:
        """Before `visible` is asked about many files."""
        self._filter.attributes.prepare(paths)

    @cached_property
    def _base_tree(self) -> GitTree:
        return GitTree(self.change.workspace, self.change.base or self.change.workspace.empty_tree)

    def _read_withholds(self, blob: Blob) -> bool:
        try:
            return self._filter.withholds(blob, self.version(blob))
        except UserError:  # a missing object, or broken rules that may exclude this file
            return True

    def _read_old_source(self, blob: Blob) -> SourceFile | None:
        """A secret that only the new version shows to be one is masked here too."""
        moved = next((f for f in self.change.all_files if f.old_path == blob.path), None)
        new = self.change.tree.blob(moved.path if moved else blob.path)
        if new and new != blob and self._withholds(new):
            return None
        texts = (self.version(one).text for one in (blob, new if new != blob else None))
        return masked_source(FileChange(blob.path, blob, blob), *texts)

    def renames(self, earlier_content: Mapping[str, str]) -> dict[str, str]:
        """Old paths to new: git's renames, and files of an earlier run that have moved since."""
        renames = {file.old_path: file.path for file in self.change.all_files if file.old_path}
        gone = {p: oid for p, oid in earlier_content.items() if not self.change.tree.blob(p)}
        now = {file.path: file.content_hash for file in self.change.files}
        return moved_files(gone, now, earlier_content) | renames

    def _source(self, path: str) -> SourceFile | None:
        """Any file, for the report. One that the change leaves alone has no edits."""
        if path in self.files:
            change = self.files[path].change
        elif blob := self.change.tree.blob(path):
            change = FileChange(path, blob, blob)
        else:
            return None
        return self.masked(change, self.version(change.new))


def _old_side(change: FileChange) -> Blob | None:
    return change.old if any(edit.old_count for edit in change.edits) else None


def masked_source(change: FileChange, new: str, old: str = "") -> SourceFile:
    """Code is found again by its masked text, so every reader must mask it in this one way."""
    if not is_secret_file(change.path):
        new, old = mask_versions(readable(change.path, new), readable(change.path, old))
        return SourceFile(change, split_lines(new), lambda: split_lines(old), crlf="\r\n" in new)
    # Nothing in a secret file is quoted, except a suppression comment on a line of its own.
    lines = [
        mask(line) if line.startswith("# reviewlint:") else mask_values(line)
        for line in split_lines(new)
    ]
    return SourceFile(change, lines)
