"""A source of policy files: a directory on disk, a commit or the index."""

import os
import posixpath
from functools import cache
from pathlib import Path
from typing import Protocol

from reviewlint.core.errors import UserError, blaming
from reviewlint.core.limits import MIB, POLICY_FILE_BYTES


class Tree(Protocol):
    def read(self, path: str, limit: int = POLICY_FILE_BYTES) -> bytes | None:
        """The file at a relative POSIX path, or None. A link or an oversize file is an error."""

    def name(self, path: str) -> str:
        """How messages refer to the file."""

    def entries(self, directory: str) -> frozenset[str]:
        """The names in a directory, which is "" or ends in "/". Empty if there is none."""

    def link_target(self, path: str) -> str | None:
        """None unless it is a symbolic link."""


class DiskTree:
    def __init__(self, root: Path, *, here: Path | None = None, follow_links: bool = False) -> None:
        """`follow_links` is for the user's own config, which dotfile managers link into place."""
        self.root = root.resolve()
        self._here = here
        self._follow_links = follow_links
        self._listed: dict[str, frozenset[str]] = {}
        self._is_linked = cache(lambda inside: (self.root / inside).resolve() != self.root / inside)

    def name(self, path: str) -> str:
        return path if self.root == self._here else str(self.root / path)

    def entries(self, directory: str) -> frozenset[str]:
        if directory not in self._listed:
            place = os.path.join(self.root, directory)
            self._listed[directory] = frozenset(os.listdir(place) if os.path.isdir(place) else ())
        return self._listed[directory]

    def read(self, path: str, limit: int = POLICY_FILE_BYTES) -> bytes | None:
        file = os.path.join(self.root, path)  # pathlib would take most of the time
        if not os.path.isfile(file):
            return None
        if not self._follow_links and (os.path.islink(file) or self._is_linked(directory_of(path))):
            raise linked_file(self.name(path))
        if os.path.getsize(file) > limit:
            raise oversize_file(self.name(path), limit)
        with open(file, "rb") as opened:
            return opened.read()

    def link_target(self, path: str) -> str | None:
        file = os.path.join(self.root, path)
        return os.readlink(file) if os.path.islink(file) else None


def linked_file(name: str) -> UserError:
    return UserError(f"{name} is behind a symbolic link, which is never followed. Copy the file.")


def oversize_file(name: str, limit: int) -> UserError:
    return UserError(f"{name} is over the limit of {limit // MIB} MiB. Shorten it.")


def path_inside(directory: str, reference: str, where: str) -> str:
    """A file that a rule or a setting refers to must lie inside its own layer's tree."""
    path = posixpath.normpath(posixpath.join(directory, reference.replace("\\", "/")))
    if path.split("/")[0] in ("", "..") or ":" in path or ".git" in path.lower().split("/"):
        raise UserError(f"{where}: {reference} is outside this layer's directory. Move it inside.")
    return path


def read_required(tree: Tree, path: str, where: str, limit: int = POLICY_FILE_BYTES) -> bytes:
    with blaming(path):
        if (data := tree.read(path, limit)) is None:
            raise UserError(
                f"{where}: {tree.name(path)} does not exist. Create it or fix the path."
            )
    return data


def directory_of(path: str) -> str:
    """For `a/b/c`: `a/b/`."""
    return path[: path.rfind("/") + 1]


def directories_above(path: str) -> list[str]:
    """For `a/b/c`: ``, `a/` and `a/b/`."""
    return ["", *(path[: at + 1] for at, letter in enumerate(path) if letter == "/")]
