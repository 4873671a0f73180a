"""Find the repository, and turn paths that users type into paths within it."""

import os
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from reviewlint.core.errors import GitError, UserError
from reviewlint.git.process import Git, path_text, text_records


class NotARepository(UserError):
    pass


class Repository(Struct, frozen=True):
    root: Path
    git_dir: Path
    common_dir: Path
    objects: Path
    index: Path
    object_format: str

    @property
    def git(self) -> Git:
        places = {"GIT_DIR": self.git_dir, "GIT_WORK_TREE": self.root, "GIT_INDEX_FILE": self.index}
        return Git(self.root, {name: str(place) for name, place in places.items()})

    @property
    def state_dir(self) -> Path:
        """Reports and handoff requests, which belong to one working tree."""
        return self.git_dir / "reviewlint"

    def files_like(self, glob: str) -> list[str]:
        """Tracked or not, unless ignored."""
        listing = self.git.run("ls-files", "-z", "--cached", "--others", "--exclude-standard", glob)
        return text_records(listing)

    def tracks_anything_at(self, directory: Path) -> bool:
        """Whether the index holds a file below `directory`, or a link or submodule above it."""
        if (inside := path_within(self.root, directory)) is None:
            return False
        above, below = set(with_parents(inside.lower())), f"{inside.lower()}/".removeprefix("./")
        tracked = map(str.lower, text_records(self.git.run("ls-files", "-z")))
        return any(path in above or path.startswith(below) for path in tracked)


def discover(directory: Path | None = None) -> Repository:
    directory = directory or Path.cwd()
    questions = "--show-toplevel --git-dir --git-common-dir --git-path objects --git-path index"
    try:
        answers = Git(directory).run(
            "rev-parse", "--path-format=absolute", *questions.split(), "--show-object-format"
        )
    except GitError as error:
        if "not a git repository" in str(error):
            raise NotARepository(
                f"{directory} is not a git repository. Run this inside one, "
                "or review whole files with `reviewlint scan`."
            ) from None
        raise
    *places, object_format = os.fsdecode(answers).rstrip("\n").split("\n")
    if places[0].startswith("--"):
        raise UserError("this git is too old. Install git 2.32 or later.")
    root, git_dir, common_dir, objects, index = map(Path, places)
    return Repository(root, git_dir, common_dir, objects, index, object_format)


def find_repository(directory: Path | None = None) -> Repository | None:
    try:
        return discover(directory)
    except NotARepository:
        return None


def path_within(root: Path, typed: str | Path) -> str | None:
    """`typed` relative to `root`, or None if it lies outside. Links inside are not resolved."""
    path = Path(os.path.abspath(typed))
    for parent in (*reversed(path.parents), path):
        if parent == root or parent.resolve() == root:
            return path_text(os.fsencode(path.relative_to(parent).as_posix()))
    return None


def paths_within(root: Path, typed_paths: Iterable[str]) -> tuple[str, ...]:
    paths = []
    for typed in typed_paths:
        if (path := path_within(root, typed)) is None:
            raise UserError(f"{typed} is outside {root}. Name a path inside it.")
        paths.append(path)
    return () if "." in paths else tuple(sorted(set(paths)))


def with_parents(path: str) -> list[str]:
    """`a/b/c`, `a/b` and `a`."""
    paths = []
    while path:
        paths.append(path)
        path = path.rpartition("/")[0]
    return paths
