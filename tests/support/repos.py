"""Real git repositories for tests, isolated from the user's git settings."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

DEFECT = '    subprocess.run(f"ls {name}", shell=True)'
HARMLESS = "    return subprocess.list2cmdline([name])"

GIT_ENV: Mapping[str, str] = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "XDG_CONFIG_HOME": os.devnull,  # hides the user's git/ignore and git/attributes
    "GIT_AUTHOR_NAME": "Test Author",
    "GIT_AUTHOR_EMAIL": "author@example.invalid",
    "GIT_AUTHOR_DATE": "2024-01-01T00:00:00Z",
    "GIT_COMMITTER_NAME": "Test Author",
    "GIT_COMMITTER_EMAIL": "author@example.invalid",
    "GIT_COMMITTER_DATE": "2024-01-01T00:00:00Z",
}


def git_environment(extra: Mapping[str, str]) -> dict[str, str]:
    return {"PATH": os.environ.get("PATH", os.defpath), **GIT_ENV, **extra}


def _module(tag: str, line: int, body: str) -> str:
    assert line >= 7, "the header needs six lines"
    constants = [f"{tag.upper()}_LIMIT_{n} = {n}" for n in range(line - 6)]
    return "\n".join(["import subprocess", "", *constants, "", "", "def run(name):", body, ""])


def clean(tag: str, line: int) -> str:
    """Return a module whose last line, number ``line``, is harmless."""
    return _module(tag, line, HARMLESS)


def flawed(tag: str, line: int) -> str:
    """Return a module whose last line, number ``line``, is the defect."""
    return _module(tag, line, DEFECT)


@dataclass(frozen=True)
class Repo:
    """A working tree and the few git operations the cases need."""

    root: Path

    @classmethod
    def init(cls, root: Path, *options: str) -> Repo:
        root.mkdir(parents=True, exist_ok=True)
        repo = cls(root.resolve())
        repo.git("init", "--quiet", "--initial-branch=main", *options)
        return repo

    def git(self, *args: str, env: Mapping[str, str] | None = None, status: int = 0) -> str:
        done = subprocess.run(
            ["git", *args],
            cwd=self.root,
            env=git_environment(env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        if done.returncode != status:
            raise RuntimeError(f"git {args} exited {done.returncode}: {done.stderr!r}")
        return os.fsdecode(done.stdout).strip()

    def write(self, files: Mapping[str, str | bytes]) -> None:
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def stage(self, files: Mapping[str, str | bytes]) -> None:
        """Write the files, then stage everything in the working tree."""
        self.write(files)
        self.git("add", "--all")

    def commit(self, files: Mapping[str, str | bytes]) -> str:
        """Write the files, commit everything and return the commit id."""
        self.stage(files)
        self.git("commit", "--quiet", "--message", "Change")
        return self.git("rev-parse", "HEAD")

    def configure(self, settings: Mapping[str, str]) -> None:
        for key, value in settings.items():
            self.git("config", key, value)

    def clone(self, target: Path, *options: str) -> Repo:
        self.git("clone", "--quiet", *options, self.root.as_uri(), str(target.resolve()))
        return Repo(target.resolve())


def start(directory: Path, files: Mapping[str, str | bytes]) -> Repo:
    """Create ``directory/repo`` with one commit on ``main``."""
    repo = Repo.init(directory / "repo")
    repo.commit({"README.md": "Example project.\n", **files})
    return repo


def many_lines(tag: str, count: int) -> str:
    """Distinct, harmless lines of about ten tokens each."""
    return "".join(f"{tag}_{n} = compute({n}, limit={n + 1})\n" for n in range(count))
