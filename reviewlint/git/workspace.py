"""A private index and object directory, so that git can write without touching the user's."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from reviewlint.core.errors import UserError
from reviewlint.core.limits import FILE_BYTES, FILES_IN_CHANGE
from reviewlint.git.objects import Objects, object_id
from reviewlint.git.process import Git, nul_joined, path_text, records
from reviewlint.git.repository import Repository


class Workspace:
    def __init__(self, repository: Repository, scratch: Path) -> None:
        self.repository = repository
        self._scratch = scratch
        objects = scratch / "objects"
        (objects / "info").mkdir(parents=True)
        (objects / "info" / "alternates").write_bytes(os.fsencode(repository.objects) + b"\n")
        with suppress(FileNotFoundError):
            # With its time stamp, by which git tells whether the index may be trusted.
            shutil.copy2(repository.index, scratch / "index")
        self.git = repository.git.with_env(
            GIT_OBJECT_DIRECTORY=str(objects), GIT_INDEX_FILE=str(scratch / "index")
        )
        self.objects = Objects(self.git)
        self.empty_tree = object_id("tree", b"", repository.object_format)

    @property
    def own_repository(self) -> Repository | None:
        """None for a plain directory, whose stand-in goes with the workspace."""
        return None if self.repository.git_dir.is_relative_to(self._scratch) else self.repository

    @property
    def state_dir(self) -> Path | None:
        return self.own_repository.state_dir if self.own_repository else None

    def close(self) -> None:
        self.objects.close()

    def stage_working_tree(self, only: Sequence[str] = (), force: Sequence[str] = ()) -> set[str]:
        """Make the private index match the disk, and return the untracked paths.

        `force` names files to take even if they are ignored.
        """
        pathspecs = [f":(literal){path}" for path in only]
        others = self.git.run("ls-files", "-z", "--others", "--exclude-standard", "--", *pathspecs)
        changed = self.git.run("diff-files", "-z", "--name-only", "--ignore-submodules=dirty")
        untracked = records(others)
        names = dict.fromkeys([*records(changed), *untracked, *map(os.fsencode, force)])
        check_file_count(len(names))
        ordinary, gone, stand_ins = [], [], []
        for name in names:
            file = self.repository.root / os.fsdecode(name)
            status = _status(file, self.repository.root)
            if name.endswith(b"/"):  # a nested repository, perhaps with no commit
                stand_ins.append(f"160000 {self.empty_tree}\t".encode() + name[:-1])
            elif status is None:
                gone.append(name)
            elif stat.S_ISREG(status.st_mode) and status.st_size > FILE_BYTES:
                stand_ins.append(self._oversize_entry(file, name))
            else:
                ordinary.append(name)
        for options, lines in (
            ("--force-remove --stdin", gone),
            ("--add --remove --replace --stdin", ordinary),
            ("--add --replace --index-info", stand_ins),
        ):
            if lines:
                self.git.run("update-index", "-z", *options.split(), stdin=nul_joined(lines))
        return {path_text(name) for name in untracked}

    def _oversize_entry(self, file: Path, name: bytes) -> bytes:
        """Store only enough of a huge file to classify it and to show that it is over the limit."""
        with file.open("rb") as opened:
            start = opened.read(FILE_BYTES + 1)
        oid = self.git.run("hash-object", "-w", "--stdin", stdin=start).strip()
        return b"100644 " + oid + b"\t" + name


@contextmanager
def open_workspace(source: Repository | Path) -> Iterator[Workspace]:
    """`source` is a repository, or a plain directory to treat as an empty one."""
    with tempfile.TemporaryDirectory(prefix="reviewlint-") as name:
        scratch = Path(name)
        if isinstance(source, Path):
            git_dir = scratch / "git"
            Git(scratch).run(
                "init", "--quiet", "--bare", "--template=", "--object-format=sha1", str(git_dir)
            )
            source = Repository(
                source, git_dir, git_dir, git_dir / "objects", git_dir / "index", "sha1"
            )
        with closing(Workspace(source, scratch)) as workspace:
            yield workspace


def check_file_count(files: int) -> None:
    if files > FILES_IN_CHANGE:
        raise UserError(
            f"{files:,} files are over the limit of {FILES_IN_CHANGE:,}. "
            "Name fewer paths, or add untracked directories to .gitignore."
        )


def _status(file: Path, root: Path) -> os.stat_result | None:
    """None if the file is gone, as it is when a link has replaced its directory."""
    try:
        linked = file.parent != root and file.parent.resolve() != file.parent
        return None if linked else file.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
