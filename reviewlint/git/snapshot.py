"""Make a workspace's private index match the disk."""

import os
import stat
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from reviewlint.core.limits import FILE_BYTES
from reviewlint.core.tree import DiskTree
from reviewlint.git.process import failure_of, path_text, records, text_records
from reviewlint.git.trees import SparseCheckout
from reviewlint.git.workspace import Workspace, check_file_count

# Of an untracked file past this, only the start is stored: enough to show that it is too large.
_WORTH_HASHING = 8 * FILE_BYTES


class Snapshot(NamedTuple):
    untracked: frozenset[str] = frozenset()
    # Tracked files that git does not expect on disk, as in a sparse checkout.
    off_disk: frozenset[str] = frozenset()
    # Submodules whose checkout differs from what is recorded, by a commit or by edits.
    edited_submodules: frozenset[str] = frozenset()


def stage_working_tree(workspace: Workspace) -> Snapshot:
    return _stage(workspace, _listing(workspace, ()), [])


def stage_for_scan(
    workspace: Workspace, paths: Sequence[str], outside: Mapping[str, str]
) -> Snapshot:
    """Also take ignored files that are named, edits that git skips, and `outside` files."""
    root = workspace.repository.root
    listing = _listing(workspace, () if workspace.project.repository else paths)
    skipped = listing[b"S"] + listing[b"s"]
    on_disk = [name for name in skipped if os.path.lexists(root / os.fsdecode(name))]
    workspace.update_index("--no-skip-worktree --stdin", on_disk)
    named = [os.fsencode(path) for path in paths if (root / path).is_file()]
    snapshot = _stage(workspace, listing, named)
    present = {path: Path(file) for path, file in outside.items() if os.path.isfile(file)}
    entries = [_entry(workspace, file, os.fsencode(path)) for path, file in present.items()]
    workspace.update_index("--add --replace --index-info", entries)
    return snapshot


def checkout(workspace: Workspace, off_disk: frozenset[str] | None = None) -> DiskTree:
    """The working tree as a source of policy."""
    project = workspace.project
    if off_disk is None and project.repository:
        off_disk = _off_disk(_listing(workspace, ()))
    return (
        SparseCheckout(workspace, off_disk)
        if off_disk
        else DiskTree(project.root, here=project.environment.directory)
    )


@contextmanager
def list_uncommitted(workspace: Workspace) -> Iterator[Callable[[], list[str]]]:
    """Gives a function that waits for what differs from HEAD, in the index or on disk."""
    command = "status -z --porcelain --no-renames --untracked-files=all --ignore-submodules=none"

    def listed() -> list[str]:
        output, errors = process.communicate()
        if process.returncode:
            raise failure_of("status", errors)
        return [line[3:].rstrip("/") for line in text_records(output)]

    with workspace.git.start(*command.split()) as process:
        try:
            yield listed
        finally:
            process.kill()


def _off_disk(listing: dict[bytes, list[bytes]]) -> frozenset[str]:
    return frozenset(map(path_text, listing[b"S"] + listing[b"s"]))


def _listing(workspace: Workspace, only: Sequence[str]) -> dict[bytes, list[bytes]]:
    """Names by git's tag: `?` is untracked, `S` skip-worktree, and lower case assume-unchanged."""
    command = "ls-files -z -v --cached --others --exclude-standard --"
    names = defaultdict(list)
    for record in records(workspace.git.run(*command.split(), *(f":(literal){p}" for p in only))):
        names[record[:1]].append(record[2:])
    return names


def _stage(workspace: Workspace, listing: dict[bytes, list[bytes]], named: list[bytes]) -> Snapshot:
    root = workspace.repository.root
    # That flag, which core.ignoreStat sets on every file, would hide edits.
    workspace.update_index("--no-assume-unchanged --stdin", listing[b"h"] + listing[b"s"])
    fields = records(workspace.git.run("diff-files", "-z", "--raw", "--ignore-submodules=none"))
    changed = dict(zip(fields[1::2], fields[::2], strict=True))
    submodules = (name for name, modes in changed.items() if modes.startswith(b":160000 160000"))
    untracked = set(listing[b"?"])
    names = dict.fromkeys([*changed, *listing[b"?"], *named])
    check_file_count(len(names))
    ordinary, gone, stand_ins = [], [], []
    for name in names:
        file = root / os.fsdecode(name)
        status = _status(file, root)
        if name.endswith(b"/"):  # a nested repository, perhaps with no commit
            stand_ins.append(f"160000 {workspace.empty_tree}\t".encode() + name[:-1])
        elif status is None:
            gone.append(name)
        elif name in untracked and stat.S_ISREG(status.st_mode) and status.st_size > _WORTH_HASHING:
            stand_ins.append(_entry(workspace, file, name))
        else:
            ordinary.append(name)
    workspace.update_index("--force-remove --stdin", gone)
    workspace.update_index("--add --remove --replace --stdin", ordinary)
    workspace.update_index("--add --replace --index-info", stand_ins)
    return Snapshot(
        frozenset(map(path_text, untracked)),
        _off_disk(listing),
        frozenset(map(path_text, submodules)),
    )


def _entry(workspace: Workspace, file: Path, name: bytes) -> bytes:
    with file.open("rb") as opened:
        return f"100644 {workspace.store(opened.read(FILE_BYTES + 1))}\t".encode() + name


def _status(file: Path, root: Path) -> os.stat_result | None:
    """None if the file is gone, as it is when a link has replaced its directory."""
    try:
        linked = file.parent != root and file.parent.resolve() != file.parent
        return None if linked else file.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
