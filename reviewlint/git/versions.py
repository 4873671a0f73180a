"""Both versions of each changed file, with the edits between them, one file at a time."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby

from reviewlint.core.change import Blob, Edit, FileChange
from reviewlint.core.limits import FILE_BYTES
from reviewlint.core.text import decode, split_lines
from reviewlint.git.change import Change
from reviewlint.git.diff import edits_between, edits_between_lines
from reviewlint.git.workspace import Workspace


class Version:
    """A file's content, read only if needed. A missing side, a link or a submodule is empty."""

    def __init__(self, workspace: Workspace, blob: Blob | None) -> None:
        self._workspace = workspace
        self._oid = blob.oid if blob and blob.kind == "file" else None

    @cached_property
    def data(self) -> bytes:
        return self._workspace.objects.read(self._oid) if self._oid else b""

    @cached_property
    def text(self) -> str:
        return decode(self.data)

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @property
    def is_oversize(self) -> bool:
        return len(self.data) > FILE_BYTES

    @property
    def is_utf16(self) -> bool:
        return self.data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))


def replacing(old: Version | None, new: Version) -> list[Edit]:
    """The one edit that replaces a whole file."""
    edit = Edit(1, len(old.lines) if old else 0, 1, len(new.lines))
    return [edit] if edit.old_count or edit.new_count else []


def read_versions(
    change: Change, files: Sequence[FileChange]
) -> Iterator[tuple[FileChange, Version, Version, list[Edit]]]:
    incoming = [
        _with_edits(change.workspace, [other[file.path] for file in files])
        for other in change.against_incoming
    ]
    for file, old, new, edits in _with_edits(change.workspace, files):
        for against_parent in incoming:
            _, theirs, _, their_edits = next(against_parent)
            edits = _new_to_both(edits, old, their_edits, theirs)
        yield file, old, new, edits


def _with_edits(
    workspace: Workspace, files: Sequence[FileChange]
) -> Iterator[tuple[FileChange, Version, Version, list[Edit]]]:
    pairs = {
        file.path: (file.old.oid, file.new.oid)
        for file in files
        if file.old and file.new and file.old.kind == file.new.kind == "file"
    }
    sizes = workspace.objects.sizes(oid for pair in pairs.values() for oid in pair)
    pairs = {
        path: (old, new)
        for path, (old, new) in pairs.items()
        if max(sizes[old], sizes[new]) <= FILE_BYTES or old == new
    }
    patches = edits_between(workspace, list(pairs.values()))
    for file in files:
        old, new = Version(workspace, file.old), Version(workspace, file.new)
        if file.path not in pairs:
            yield file, old, new, replacing(old, new)
            continue
        edits = next(patches)
        if edits and (new.is_utf16 or old.is_utf16):
            edits = edits_between_lines(old.lines, new.lines)
        yield file, old, new, edits


def _new_to_both(
    edits: list[Edit], ours: Version, their_edits: list[Edit], theirs: Version
) -> list[Edit]:
    """In a merge, what the other parent already had, or had already removed, is not the change."""
    added = {line for edit in their_edits for line in edit.added}
    removed = {theirs.lines[line - 1] for edit in their_edits for line in edit.removed}
    kept = []
    for edit in edits:
        runs = [list(run) for is_new, run in groupby(edit.added, added.__contains__) if is_new]
        if not runs and any(ours.lines[line - 1] in removed for line in edit.removed):
            kept.append(Edit(edit.old_start, edit.old_count, edit.new_start, 0))
        for number, run in enumerate(runs):
            kept.append(Edit(edit.old_start, 0 if number else edit.old_count, run[0], len(run)))
    return kept
