"""A private index and object directory, so that git can write without touching the user's."""

import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from reviewlint.core.errors import UserError
from reviewlint.core.files import write_atomically
from reviewlint.core.limits import FILES_IN_CHANGE
from reviewlint.git.objects import Objects, object_id
from reviewlint.git.process import Git, nul_joined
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

    def store(self, content: bytes) -> str:
        """Write a loose blob, which through git would take a process for each."""
        oid = object_id("blob", content, self.repository.object_format)
        file = self._scratch / "objects" / oid[:2] / oid[2:]
        if not file.exists():
            write_atomically(file, zlib.compress(b"blob %d\0%s" % (len(content), content), 0))
        return oid

    def update_index(self, options: str, lines: Sequence[bytes]) -> None:
        if lines:
            self.git.run("update-index", "-z", *options.split(), stdin=nul_joined(lines))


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
