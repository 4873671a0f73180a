"""The files of a commit, or of the private index."""

from bisect import bisect_left
from collections.abc import Container, Iterable
from functools import cached_property
from typing import Literal

from reviewlint.core.change import Blob
from reviewlint.core.limits import POLICY_FILE_BYTES
from reviewlint.core.text import decode
from reviewlint.core.tree import DiskTree, linked_file, oversize_file
from reviewlint.git.process import text_records
from reviewlint.git.workspace import Workspace

_KINDS: dict[str, Literal["link", "submodule"]] = {"120000": "link", "160000": "submodule"}


def blob_of(path: str, mode: str, oid: str) -> Blob:
    return Blob(path, oid, _KINDS.get(mode, "file"))


class GitTree:
    def __init__(self, workspace: Workspace, revision: str | None, label: str = "") -> None:
        """`revision` is a commit or tree id, or None for the index."""
        self._workspace = workspace
        self._revision = revision
        self._label = label
        self.paths_asked: set[str] = set()
        self._listed: dict[str, frozenset[str]] = {}

    @cached_property
    def _entries(self) -> dict[str, str]:
        command = ("ls-tree", "-r", "-z", self._revision) if self._revision else ("ls-files", "-sz")
        parts = (line.partition("\t") for line in text_records(self._workspace.git.run(*command)))
        return {path: details for details, _, path in parts}

    def without(self, paths: Container[str]) -> "GitTree":
        tree = GitTree(self._workspace, self._revision, self._label)
        tree._entries = {path: entry for path, entry in self._entries.items() if path not in paths}
        return tree

    def paths(self, *, files_only: bool = False) -> Iterable[str]:
        if files_only:
            return (path for path, details in self._entries.items() if details.startswith("100"))
        return self._entries.keys()

    @cached_property
    def _sorted_paths(self) -> list[str]:
        return sorted(self._entries)

    def entries(self, directory: str) -> frozenset[str]:
        if directory in self._listed:
            return self._listed[directory]
        paths, names = self._sorted_paths, []
        at = bisect_left(paths, directory)
        while at < len(paths) and paths[at].startswith(directory):
            name, slash, _ = paths[at][len(directory) :].partition("/")
            names.append(name)
            # "0" follows "/", so this steps over all that lies in a subdirectory.
            at = bisect_left(paths, f"{directory}{name}0", at) if slash else at + 1
        return self._listed.setdefault(directory, frozenset(names))

    def blob(self, path: str) -> Blob | None:
        if (details := self._entries.get(path)) is None:
            return None
        fields = details.split()
        return blob_of(path, fields[0], fields[2 if self._revision else 1])

    def link_target(self, path: str) -> str | None:
        blob = self.blob(path)
        return (
            decode(self._workspace.objects.read(blob.oid)) if blob and blob.kind == "link" else None
        )

    def name(self, path: str) -> str:
        return f"{path} (in {self._label})" if self._label else path

    def read(self, path: str, limit: int = POLICY_FILE_BYTES) -> bytes | None:
        self.paths_asked.add(path)
        blob = self.blob(path) or self.blob(path.rpartition("/")[0])
        if blob and blob.kind == "link":
            raise linked_file(self.name(path))
        if blob is None or blob.path != path or blob.kind != "file":
            return None
        content = self._workspace.objects.read(blob.oid, limit)
        if len(content) > limit:
            raise oversize_file(self.name(path), limit)
        return content


class SparseCheckout(DiskTree):
    """The files on disk, and the tracked ones that git keeps off it."""

    def __init__(self, workspace: Workspace, off_disk: Container[str]) -> None:
        super().__init__(workspace.project.root, here=workspace.project.environment.directory)
        index = GitTree(workspace, None)
        self._hidden = index.without({path for path in index.paths() if path not in off_disk})

    def entries(self, directory: str) -> frozenset[str]:
        return super().entries(directory) | self._hidden.entries(directory)

    def read(self, path: str, limit: int = POLICY_FILE_BYTES) -> bytes | None:
        on_disk = super().read(path, limit)
        return self._hidden.read(path, limit) if on_disk is None else on_disk
