"""Find the repository, and turn paths that users type into paths within it."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct

from reviewlint.core.environment import Environment
from reviewlint.core.errors import GitError, UserError
from reviewlint.core.text import decode
from reviewlint.core.tree import DiskTree
from reviewlint.git.objects import is_content_of
from reviewlint.git.process import Git, path_text, text_records


class Repository(Struct, frozen=True):
    root: Path
    git_dir: Path
    common_dir: Path
    objects: Path
    index: Path
    object_format: str
    variables: Mapping[str, str]

    @property
    def git(self) -> Git:
        places = {"GIT_DIR": self.git_dir, "GIT_WORK_TREE": self.root, "GIT_INDEX_FILE": self.index}
        return Git(self.root, {**self.variables, **{name: str(at) for name, at in places.items()}})

    @property
    def state_dir(self) -> Path:
        """Reports and handoff requests, which belong to one working tree."""
        return self.git_dir / "reviewlint"

    def hooks_path(self) -> tuple[Path, str]:
        """Where git looks for hooks, and the scope of the `core.hooksPath` that says so, if any."""
        options = ("--show-scope", "--type=path", "--get-all", "core.hooksPath")
        listed = decode(self.git.run("config", *options, allow=(0, 1))).splitlines()
        # The last is the one by which reviewlint itself turns hooks off.
        settings = [line.partition("\t") for line in listed if not line.startswith("command")]
        scope, _, path = settings[-1] if settings else ("", "", "")
        return (self.root / path).resolve() if scope else self.common_dir / "hooks", scope

    def files_like(self, glob: str) -> list[str]:
        """Tracked or not, unless ignored."""
        listing = self.git.run("ls-files", "-z", "--cached", "--others", "--exclude-standard", glob)
        return text_records(listing)

    def unstaged_among(self, paths: Iterable[str]) -> list[str]:
        """Unlike `git status`, this runs no filter."""
        entries = (entry.partition("\t") for entry in text_records(self.git.run("ls-files", "-sz")))
        staged, disk = {path: about.split()[1] for about, _, path in entries}, DiskTree(self.root)
        return [
            path
            for path in paths
            if (data := disk.read(path)) and not is_content_of(staged.get(path, ""), data)
        ]

    def tracks_anything_at(self, directory: Path) -> bool:
        """Whether the index holds a file below `directory`, or a link or submodule above it."""
        if (inside := path_within(self.root, directory)) is None:
            return False
        above, below = set(with_parents(inside.lower())), f"{inside.lower()}/".removeprefix("./")
        tracked = map(str.lower, text_records(self.git.run("ls-files", "-z")))
        return any(path in above or path.startswith(below) for path in tracked)


class Project(Struct, frozen=True):
    """The directory whose files are reviewed, and the run's place."""

    root: Path
    # None for a plain directory, which only `scan` can review.
    repository: Repository | None
    environment: Environment

    @property
    def state_dir(self) -> Path | None:
        return self.repository.state_dir if self.repository else None

    def require_repository(self) -> Repository:
        if self.repository is None:
            raise UserError(
                f"{self.root} is not a git repository. Run this inside one, "
                "or review whole files with `reviewlint scan`."
            )
        return self.repository

    def path_of(self, typed: str | Path) -> str | None:
        """A path as the user typed it, from the root. None if it lies outside."""
        return path_within(self.root, self.environment.path(typed))

    def paths_of(self, typed_paths: Iterable[str]) -> tuple[str, ...]:
        """Empty for everything."""
        paths = []
        for typed in typed_paths:
            if (path := self.path_of(typed)) is None:
                raise UserError(f"{typed} is outside {self.root}. Name a path inside it.")
            paths.append(path)
        return () if "." in paths else tuple(sorted(set(paths)))


def find_project(environment: Environment, directory: Path | None = None) -> Project:
    """The repository that a directory is in, or else that directory."""
    directory = directory or environment.directory
    questions = "--show-toplevel --git-dir --git-common-dir --git-path objects --git-path index"
    try:
        answers = Git(directory, environment.variables).run(
            "rev-parse", "--path-format=absolute", *questions.split(), "--show-object-format"
        )
    except GitError as error:
        if "not a git repository" in str(error):  # git has one exit code for every failure
            return Project(directory, None, environment)
        raise
    *places, object_format = os.fsdecode(answers).rstrip("\n").split("\n")
    if places[0].startswith("--"):
        raise UserError("this git is too old. Install git 2.32 or later.")
    root, git_dir, common, objects, index = map(Path, places)
    found = Repository(root, git_dir, common, objects, index, object_format, environment.variables)
    return Project(root, found, environment)


def path_within(root: Path, path: Path) -> str | None:
    """An absolute path from `root`, or None if it lies outside. Links inside are not resolved."""
    path = Path(os.path.normpath(path))
    for parent in (*reversed(path.parents), path):
        if parent == root or parent.resolve() == root:
            return path_text(os.fsencode(path.relative_to(parent).as_posix()))
    return None


def with_parents(path: str) -> list[str]:
    """`a/b/c`, `a/b` and `a`."""
    paths = []
    while path:
        paths.append(path)
        path = path.rpartition("/")[0]
    return paths
