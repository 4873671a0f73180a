"""Both versions of each changed file, with the edits between them, one file at a time."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby

from msgspec.structs import replace

from reviewlint.core.change import Blob, Edit, FileChange
from reviewlint.core.limits import FILE_BYTES
from reviewlint.core.text import decode, split_lines
from reviewlint.git.diff import Patch, patches_between
from reviewlint.git.selection import Change
from reviewlint.git.workspace import Workspace

_BINARY_FORMATS = frozenset(
    """
    png jpg jpeg gif webp avif ico bmp tif tiff psd pdf woff woff2 ttf otf eot mp3 mp4 wav ogg
    mov webm zip gz tgz bz2 xz zst 7z jar whl mo pyc class so dll dylib exe wasm npy parquet
    """.split()
)


def has_binary_name(path: str) -> bool:
    """Such a file is not worth comparing line by line. Its content still decides what it is."""
    return "." in path and path.rpartition(".")[2].lower() in _BINARY_FORMATS


class Version:
    """A file's content, read only if needed. A missing side, a link or a submodule is empty."""

    def __init__(self, workspace: Workspace, blob: Blob | None) -> None:
        self.workspace = workspace
        self._oid = blob.oid if blob and blob.kind == "file" else None

    @cached_property
    def data(self) -> bytes:
        return self.workspace.objects.read(self._oid) if self._oid else b""

    @cached_property
    def text(self) -> str:
        return decode(self.data)

    @cached_property
    def lines(self) -> list[str]:
        # To git, a lone byte order mark is a line.
        return split_lines(self.text) or [""] * bool(self.data)

    @property
    def line_count(self) -> int:
        return self.text.count("\n") + (self.text[-1:] not in ("", "\n"))

    @property
    def is_oversize(self) -> bool:
        return len(self.data) > FILE_BYTES

    @property
    def is_utf16(self) -> bool:
        return self.data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))

    @property
    def is_wide_text(self) -> bool:
        """A NUL beside most characters, as in UTF-16 without a byte order mark."""
        head = self.text[:2000]
        return head.count("\0") > max(8, len(head) / 3)

    @property
    def has_undecodable_bytes(self) -> bool:
        replaced = "\ufffd" in self.text and not self.is_utf16
        return replaced and self.text.count("\ufffd") > self.data.count("\ufffd".encode())

    @property
    def is_falsely_utf16(self) -> bool:
        """Mostly ASCII bytes, which decode as nonsense although a shell would run them."""
        if not self.is_utf16 or len(self.data) < 16:
            return False
        ascii_lines = re.findall(rb"(?m)^[\t -~]{8,}\r?$", self.data)
        return sum(map(len, ascii_lines)) > len(self.data) / 2 and b" " in self.data


class FileDiff:
    def __init__(
        self,
        file: FileChange,
        old: Version,
        new: Version,
        patch: Patch | None,
        recoded: bool = False,
    ) -> None:
        """Without a patch, the whole file is replaced. A `recoded` one is of UTF-8 copies."""
        self.file, self.old, self.new = file, old, new
        self._patch = patch
        self._removed = b"".join(patch.removed) if patch else b""
        # Then the old version is text, in the encoding of the new one, and need not be read.
        self.patch_suffices = patch is not None and not (
            recoded
            or new.is_utf16
            or b"\0" in self._removed
            or any(e.old_start == 1 for e in patch.edits[:1])
        )

    @cached_property
    def edits(self) -> list[Edit]:
        if self._patch:
            return self._patch.edits
        whole = Edit(1, self.old.line_count, 1, self.new.line_count)
        return [whole] if whole.old_count or whole.new_count else []

    @cached_property
    def removed(self) -> list[str]:
        if not self.patch_suffices:
            return self.removed_from(self.old.lines)
        # After an LF, bytes in the middle of a file cannot be taken for a byte order mark.
        return split_lines(decode(b"\n" + self._removed))[1:]

    def removed_from(self, old_lines: list[str]) -> list[str]:
        """The removed lines of all edits, in order."""
        return [old_lines[line - 1] for edit in self.edits for line in edit.removed]

    def as_added(self) -> "FileDiff":
        return FileDiff(
            replace(self.file, old=None), Version(self.old.workspace, None), self.new, None
        )

    def narrow_to(self, added: set[int], removed: set[str]) -> None:
        """In a merge, keep only the lines that are added or removed against another parent too."""
        kept = []
        for edit in self.edits:
            runs = [list(run) for is_new, run in groupby(edit.added, added.__contains__) if is_new]
            if not runs and any(self.old.lines[line - 1] in removed for line in edit.removed):
                kept.append(Edit(edit.old_start, edit.old_count, edit.new_start, 0))
            for number, run in enumerate(runs):
                kept.append(Edit(edit.old_start, 0 if number else edit.old_count, run[0], len(run)))
        self.edits = kept
        self.removed = self.removed_from(self.old.lines)


def read_diffs(change: Change, files: Sequence[FileChange]) -> Iterator[FileDiff]:
    """In no particular order."""
    incoming = [
        {
            diff.file.path: ({n for edit in diff.edits for n in edit.added}, set(diff.removed))
            for diff in _diffs(change.workspace, [other[file.path] for file in files])
        }
        for other in change.against_incoming
    ]
    for diff in _diffs(change.workspace, files):
        for against_parent in incoming:
            diff.narrow_to(*against_parent[diff.file.path])
        yield diff


def _diffs(workspace: Workspace, files: Sequence[FileChange]) -> Iterator[FileDiff]:
    pairs = {
        file.path: (file.old.oid, file.new.oid)
        for file in files
        if file.old
        and file.new
        and file.old.kind == file.new.kind == "file"
        and (file.old.oid == file.new.oid or not has_binary_name(file.path))
    }
    new_versions = read_ahead(workspace, [file.new for file in files])
    sizes = workspace.objects.sizes(oid for pair in pairs.values() for oid in pair)
    pairs = {
        path: (old, new)
        for path, (old, new) in pairs.items()
        if max(sizes[old], sizes[new]) <= FILE_BYTES or old == new
    }
    patches = patches_between(workspace, list(pairs.values()))
    wide: list[tuple[FileChange, tuple[str, str]]] = []
    for file, new in zip(files, new_versions, strict=True):
        patch = next(patches) if file.path in pairs else None
        diff = FileDiff(file, Version(workspace, file.old), new, patch)
        if patch and diff.edits and not diff.patch_suffices and (new.is_utf16 or diff.old.is_utf16):
            # git cannot count the lines of UTF-16, so it compares UTF-8 copies afterwards.
            wide.append((file, (_as_utf8(diff.old), _as_utf8(new))))
        else:
            yield diff
    patches = patches_between(workspace, [pair for _, pair in wide])
    for (file, _), patch in zip(wide, patches, strict=True):
        yield FileDiff(
            file, Version(workspace, file.old), Version(workspace, file.new), patch, True
        )


def _as_utf8(version: Version) -> str:
    return version.workspace.store("".join(f"{line}\n" for line in version.lines).encode())


def read_ahead(workspace: Workspace, blobs: Sequence[Blob | None]) -> Iterator[Version]:
    contents = workspace.objects.read_each([b.oid for b in blobs if b and b.kind == "file"])

    def filled(blob: Blob | None) -> Version:
        version = Version(workspace, blob)
        version.data = next(contents) if blob and blob.kind == "file" else b""
        return version

    return map(filled, blobs)
