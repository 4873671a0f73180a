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
from reviewlint.git.repository import Project, Repository


class Workspace:
    def __init__(self, project: Project, scratch: Path) -> None:
        self.project = project
        self.repository = repository = project.repository or _stand_in(project, scratch / "git")
        self._scratch = scratch
        self.own_objects = objects = scratch / "objects"
        self.kept_objects = repository.state_dir / "snapshots"
        (objects / "info").mkdir(parents=True)
        others = (repository.objects, *filter(Path.is_dir, [self.kept_objects]))
        alternates = b"".join(os.fsencode(directory) + b"\n" for directory in others)
        (objects / "info" / "alternates").write_bytes(alternates)
        with suppress(FileNotFoundError):
            # With its time stamp, by which git tells whether the index may be trusted.
            shutil.copy2(repository.index, scratch / "index")
        self.git = repository.git.with_env(
            GIT_OBJECT_DIRECTORY=str(objects), GIT_INDEX_FILE=str(scratch / "index")
        )
        self.objects = Objects(self.git)
        self.empty_tree = object_id("tree", b"", repository.object_format)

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
def open_workspace(project: Project) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory(prefix="reviewlint-") as scratch:
        workspace = Workspace(project, Path(scratch))
        with closing(workspace.objects):
            yield workspace


def _stand_in(project: Project, git_dir: Path) -> Repository:
    """An empty repository for a plain directory."""
    variables = project.environment.variables
    options = "--quiet --bare --template= --object-format=sha1"
    Git(git_dir.parent, variables).run("init", *options.split(), str(git_dir))
    objects, index = git_dir / "objects", git_dir / "index"
    return Repository(project.root, git_dir, git_dir, objects, index, "sha1", variables)


def check_file_count(files: int) -> None:
    if files > FILES_IN_CHANGE:
        raise UserError(
            f"{files:,} files are over the limit of {FILES_IN_CHANGE:,}. "
            "Name fewer paths, or add untracked directories to .gitignore."
        )
