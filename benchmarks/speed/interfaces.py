"""Each way in beside the command, the forges' stand-ins, and the design heuristics."""

import itertools
import json
import tempfile
import time
from pathlib import Path

from benchmarks.speed.meter import Meter
from benchmarks.speed.tools import HOME, PYTHON, REVIEWLINT, Timing, row, side_by_side, timed
from benchmarks.speed.workloads import git, workload
from tests.forges.lab import Lab
from tests.forges.stand_in import NUMBER, TOKEN
from tests.github import events
from tests.github.hub import Hub
from tests.github.runner import Runner
from tests.github.samples import shell_calls
from tests.support.command import Command
from tests.support.repos import many_lines, start

_COMMITS = 200
_SETTINGS = {
    "REVIEWLINT_NO_CACHE": "true",
    "REVIEWLINT_BUDGET": str(10**8),
    "REVIEWLINT_EXCLUDE": "**/*.po",
    "REVIEWLINT_EFFORT": "medium",
}
_API = "import reviewlint; reviewlint.check(from_rev='old', to_rev='new')"


def ways_in() -> None:
    for name in ("small", "large"):
        compare_ways_in(name, workload(HOME, name))


def compare_ways_in(name: str, origin: Path) -> None:
    """The same change through each, with a model that answers at once."""
    with tempfile.TemporaryDirectory() as scratch:
        git(Path(scratch), "clone", "-q", "--no-checkout", str(origin), "clone")
        clone, meter = Path(scratch, "clone"), Meter()
        git(clone, "remote", "remove", "origin")
        old, new = git(clone, "rev-parse", "old^{commit}", "new^{commit}").split()
        sessions = itertools.count()

        def call(*command: object, stdin: str = "", reviews: bool = True) -> Timing:
            reading = meter.reset()
            timing = timed(command, clone, meter, stdin.encode(), **_SETTINGS)
            assert bool(reading.tokens) == reviews, (command, timing.output)
            return timing

        def at(commit: str, files: str) -> None:
            git(clone, "checkout", "-qf", "--detach", files)
            git(clone, "reset", "-q", "--soft", commit)

        def commit_hook() -> Timing:
            at(old, new)
            return call(REVIEWLINT, "hook")

        def push_hook() -> Timing:
            at(new, new)
            refs = f"HEAD {new} refs/heads/main {old}\n"
            return call(REVIEWLINT, "hook", "--stage", "pre-push", "origin", origin, stdin=refs)

        def agent_hook(step: str, files: str) -> Timing:
            at(old, old)
            said = json.dumps({"session_id": str(next(sessions)), "cwd": str(clone)})
            started = call(REVIEWLINT, "agent", "start", "claude", stdin=said, reviews=False)
            if step == "start":
                return started
            at(old, files)
            return call(REVIEWLINT, "agent", "stop", "claude", stdin=said, reviews=files == new)

        ways = {
            "The Python API": lambda: call(PYTHON, "-c", _API),
            "The commit hook": commit_hook,
            "The push hook": push_hook,
            "The agent's stop hook": lambda: agent_hook("stop", new),
            "Its stop with nothing changed": lambda: agent_hook("stop", old),
            "Its start": lambda: agent_hook("start", old),
        }
        at(new, new)
        command, *others = side_by_side(
            3, lambda: call(REVIEWLINT, "check", "--from", old, "--to", new), *ways.values()
        )
    for label, seconds in zip(ways, others, strict=True):
        row(f"{label} against `check`, {name}", seconds, command, None, " s")


def forges() -> None:
    large, middle, small = _time_forges(1000, 10), _time_forges(100, 10), _time_forges(3, 1)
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


def _time_forges(files: int, findings_each: int) -> dict[str, float]:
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
        for name, forge in (("GitHub", hub), ("GitLab", Lab(repo))):
            variables = forge.env | {forge.token_variable: TOKEN}
            seconds[f"`publish` to {name}"] = timed(publish, repo.root, **variables).seconds
            assert forge.places
            forge.close()
    return seconds
