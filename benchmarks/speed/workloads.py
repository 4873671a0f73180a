"""Build benchmark git repositories from pairs of pinned PyPI wheels.

Each has two commits, tagged `old` and `new`. Identity, dates and
file modes are fixed, so commit ids are the same wherever they are built.
"""

from __future__ import annotations

import os
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Workload:
    package: str
    old: str
    new: str
    copies: int = 1


WORKLOADS = {
    "small": Workload("requests", "2.32.3", "2.32.4"),
    "medium": Workload("httpx", "0.27.2", "0.28.0"),
    "large": Workload("django", "5.0", "5.1"),
    "huge": Workload("django", "5.0", "5.1", copies=10),
}

COMMITTER = b"Workload <workload@example.invalid> 1700000000 +0000"


def git(repo: Path, *args: str, stdin: bytes | None = None) -> str:
    env = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(
        ["git", *args], cwd=repo, env=env, input=stdin, stdout=subprocess.PIPE, check=True
    )
    return done.stdout.decode().strip()


def wheel_files(package: str, version: str, cache: Path) -> dict[str, bytes]:
    """Return a release's files, without the version-named metadata directory."""
    dest = cache / f"{package}-{version}"
    if not dest.exists():
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
        wheel_only = ["--no-deps", "--only-binary=:all:", "--dest", str(dest)]
        subprocess.run([*pip, *wheel_only, f"{package}=={version}"], check=True)
    (path,) = dest.glob("*.whl")
    with zipfile.ZipFile(path) as wheel:
        return {
            name: wheel.read(name)
            for name in sorted(wheel.namelist())
            if not name.endswith("/") and ".dist-info/" not in name
        }


def data(payload: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(payload), payload)


def commit(tag: str, message: str, files: dict[str, bytes], copies: int) -> bytes:
    """Return the `git fast-import` commands for one tagged commit."""
    if copies > 1:
        # Each copy gets blobs of its own, so that nothing can be cached by blob.
        files = {
            f"copy{copy}/{name}": body and b"# copy %d\n%s" % (copy, body)
            for copy in range(copies)
            for name, body in files.items()
        }
    entries = [
        b"M 100644 inline %s\n%s" % (name.encode(), data(body)) for name, body in files.items()
    ]
    start = b"commit refs/heads/main\ncommitter %s\n%s" % (COMMITTER, data(message.encode()))
    end = f"\nreset refs/tags/{tag}\nfrom refs/heads/main\n\n".encode()
    return b"".join([start, b"deleteall\n", *entries, end])


def build(repo: Path, workload: Workload, cache: Path) -> None:
    stream = b"".join(
        commit(
            tag,
            f"{workload.package} {version}\n",
            wheel_files(workload.package, version, cache),
            workload.copies,
        )
        for tag, version in (("old", workload.old), ("new", workload.new))
    )
    repo.mkdir(parents=True)
    git(repo, "init", "--quiet", "--initial-branch=main")
    git(repo, "fast-import", "--quiet", stdin=stream)
    git(repo, "reset", "--quiet", "--hard")


def workload(directory: Path, name: str) -> Path:
    if not (directory / name).exists():
        build(directory / name, WORKLOADS[name], directory / "wheels")
    return directory / name
