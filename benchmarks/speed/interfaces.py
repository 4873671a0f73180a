"""The Action and `publish` against the tests' loopback GitHub, and the design heuristics."""

import tempfile
import time
from pathlib import Path

from benchmarks.speed.tools import REVIEWLINT, row, side_by_side, timed
from tests.github import events
from tests.github.hub import NUMBER, TOKEN, Hub
from tests.github.runner import Runner
from tests.github.samples import shell_calls
from tests.support.command import Command
from tests.support.repos import many_lines, start

_COMMITS = 200


def github() -> None:
    large, middle, small = _time_github(1000, 10), _time_github(100, 10), _time_github(3, 1)
    for label in large:
        row(f"{label}, 10,000 findings against 1,000", large[label], middle[label], None, " s")
        row(f"{label}, 3 findings against 1,000", small[label], middle[label], None, " s")


def heuristics() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        repo = start(Path(scratch), {})
        repo.git("tag", "old")
        for number in range(_COMMITS):
            repo.commit({f"src/m{number}.py": many_lines(f"m{number}", 20)})
        preview = (REVIEWLINT, "preview", "--from", "old")
        on, off = side_by_side(
            5,
            lambda: timed(preview, repo.root, REVIEWLINT_AUTO_DESIGN_REVIEW_ENABLED="true"),
            lambda: timed(preview, repo.root),
        )
    row("Design heuristics, each of 200 commits", (on - off) * 1000 / _COMMITS, 25, 1, " ms")


def _time_github(files: int, findings_each: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        repo = start(scratch, {})
        repo.git("switch", "--quiet", "--create", "feature")
        repo.commit({f"src/m{n}.py": shell_calls(findings_each) for n in range(files)})
        hub = Hub(repo)
        action = Runner(scratch, hub, Command(scratch, repo.root).env)
        started = time.perf_counter()
        assert action(events.pull_request(repo)).code == 1
        seconds = {"The Action's steps": time.perf_counter() - started}
        timed((REVIEWLINT, "check", "--from", "main"), repo.root)
        publish = (REVIEWLINT, "publish", "last", "--pr", NUMBER)
        seconds["`publish`"] = timed(publish, repo.root, GITHUB_TOKEN=TOKEN, **hub.env).seconds
        assert hub.places
        hub.close()
    return seconds
