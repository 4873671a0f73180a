"""Time `git commit` of three edited files, with the `builtin` engine behind each kind of hook.

Usage: python -m benchmarks.hook_time [COMMITS]
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.hooks.installing import RUNNERS, Installation
from tests.hooks.project import Project
from tests.support.command import Command
from tests.support.repos import start

WAYS = ("no hook", "directly", *RUNNERS)
WARM_UP = 2


def module(version: int) -> str:
    """200 lines, of which each version changes 10."""
    return "".join(
        f"def step_{n}(items):\n    kept = [x for x in items if x > {0 if n % 4 else version}]\n"
        "    return sum(kept)\n\n\n"
        for n in range(40)
    )


def files(version: int) -> dict[str, str]:
    return {f"src/{name}.py": module(version) for name in ("orders", "users", "billing")}


def prepare(way: str, scratch: Path, installation: Installation) -> Project:
    repo = start(scratch, files(0))
    project = Project(way, installation, repo, Command(scratch, repo.root).env | installation.env)
    if way in RUNNERS:
        project.configure()
        assert project.execute(way, "install").passed
    elif way == "directly":
        # The wheel that pre-commit installed, since an editable install loads rules more slowly.
        program = next(installation.directory.glob("pre-commit/*/py_env*/bin/reviewlint"))
        hook = repo.root / ".git/hooks/pre-commit"
        hook.write_text(f'#!/bin/sh\nexec "{program}" hook\n')
        hook.chmod(0o755)
    return project


def time_commit(project: Project, version: int) -> float:
    project.repo.stage(files(version))
    started = time.perf_counter()
    outcome = project.commit()
    milliseconds = (time.perf_counter() - started) * 1000
    reviewed = project.runner == "no hook" or "3 files reviewed" in outcome.said
    assert outcome.passed and reviewed, outcome.said
    return milliseconds


def main(commits: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        installation = Installation(Path(name).resolve())
        for runner in RUNNERS:
            installation.install(runner)
        projects = [
            prepare(way, Path(name, f"way-{n}"), installation) for n, way in enumerate(WAYS)
        ]
        # In turns, so that a busy moment slows each way alike.
        rounds = [[time_commit(p, n + 1) for p in projects] for n in range(WARM_UP + commits)]
    print("| `git commit` | Median | Fastest | Slowest |\n|---|---|---|---|")
    for way, times in zip(WAYS, zip(*rounds[WARM_UP:], strict=True), strict=True):
        figures = (statistics.median(times), min(times), max(times))
        print(f"| {way} | {' | '.join(f'{figure:.0f} ms' for figure in figures)} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
