"""A source of policy files: a directory on disk, a commit or the index."""

from pathlib import Path
from typing import Protocol

from reviewlint.core.errors import UserError
from reviewlint.core.limits import MIB, POLICY_FILE_BYTES


class Tree(Protocol):
    def read(self, path: str) -> bytes | None:
        """The file at a relative POSIX path, or None. A link or an oversize file is an error."""

    def name(self, path: str) -> str:
        """How messages refer to the file."""


class DiskTree:
    def __init__(self, root: Path, *, relative_names: bool = False) -> None:
        self.root = root.resolve()
        self._relative_names = relative_names

    def name(self, path: str) -> str:
        return path if self._relative_names else str(self.root / path)

    def read(self, path: str) -> bytes | None:
        file = self.root / path
        if not file.is_file():
            return None
        if file.resolve() != file:
            raise linked_file(self.name(path))
        if file.stat().st_size > POLICY_FILE_BYTES:
            raise oversize_file(self.name(path))
        return file.read_bytes()


def linked_file(name: str) -> UserError:
    return UserError(f"{name} is behind a symbolic link, which is never followed. Copy the file.")


def oversize_file(name: str) -> UserError:
    return UserError(f"{name} is over the limit of {POLICY_FILE_BYTES // MIB} MiB. Shorten it.")
