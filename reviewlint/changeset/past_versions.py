"""Versions of files that a report names, which may be long gone from the disk."""

from contextlib import suppress
from pathlib import Path

import msgspec

from reviewlint.changeset.skips import is_secret_file
from reviewlint.core.errors import UserError
from reviewlint.core.files import write_atomically
from reviewlint.core.limits import FILE_BYTES
from reviewlint.core.secret_values import SecretValue, secret_values
from reviewlint.core.text import decode, digest
from reviewlint.core.tree import DiskTree, path_inside
from reviewlint.git.objects import is_content_of
from reviewlint.git.workspace import Workspace


def content_of(workspace: Workspace, path: str, oid: str) -> bytes | None:
    """From git's objects, or from disk if it is still there."""
    if oid.startswith("deleted:"):
        return b""
    if found := workspace.objects.find(oid):
        return found[1]
    disk = DiskTree(workspace.repository.root)
    try:
        data = disk.read(path_inside("", path, path), FILE_BYTES) or b""
    except UserError:
        return None
    return data if is_content_of(oid, data) else None


def secrets_in(workspace: Workspace, path: str, oid: str) -> list[SecretValue] | None:
    if (data := content_of(workspace, path, oid)) is not None:
        return secret_values(decode(data), secret_file=is_secret_file(path))
    with suppress(OSError, msgspec.DecodeError):
        if file := _record(workspace, oid):
            return msgspec.json.decode(file.read_bytes(), type=list[SecretValue])
    return None


def remember_secrets(workspace: Workspace, path: str, oid: str) -> None:
    """Git keeps no object of an uncommitted file. These digests never leave the git directory."""
    with suppress(OSError):
        if (file := _record(workspace, oid)) and not file.exists():
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(file, msgspec.json.encode(secrets_in(workspace, path, oid)))


def _record(workspace: Workspace, oid: str) -> Path | None:
    return state / "values" / digest(oid) if (state := workspace.project.state_dir) else None
