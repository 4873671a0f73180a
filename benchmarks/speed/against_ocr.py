"""reviewlint and Open Code Review on the same changes, against the same metering server."""

import json
import sys
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from benchmarks.speed.meter import Meter
from benchmarks.speed.probes import Probes
from benchmarks.speed.tools import HOME, REVIEWLINT, Command, install_ocr, row, side_by_side, timed
from benchmarks.speed.workloads import git, workload

RANGE = ("--from", "old", "--to", "new", "--exclude", "**/*.po")
CHECK = (REVIEWLINT, "check", *RANGE, "--format", "json", "--budget", 10**8)
_PREVIEW_TARGETS = {"small": 1.0, "large": 0.25, "huge": 0.1}
_BILLED_TARGET = 0.5


class Case(NamedTuple):
    label: str
    with_findings: bool
    # Of look-ups, in each group.
    turns: int
    # By the repository's name. With look-ups, the tokens are those billed.
    token_targets: dict[str, float]
    wall_targets: dict[str, float]


def _sizes(small: float, medium: float, large: float, **others: float) -> dict[str, float]:
    return {"small": small, "medium": medium, "large": large, **others}


_CASES = (
    Case("no findings", False, 0, _sizes(0.4, 0.5, 0.3), _sizes(0.7, 0.5, 0.5, caddy=0.5)),
    Case(
        "one finding a group", True, 0, _sizes(0.3, 0.4, 0.25), _sizes(0.55, 0.45, 0.3, caddy=0.6)
    ),
    Case("look-ups", True, 2, _sizes(*[_BILLED_TARGET] * 3), _sizes(0.72, 0.62, 0.4)),
)


def previews() -> None:
    for name, target in _PREVIEW_TARGETS.items():
        compare_previews(name, workload(HOME, name), target, 3 if name == "huge" else 7)


def reviews(repeats: int) -> None:
    for name in ("small", "medium", "large"):
        compare_reviews(name, workload(HOME, name), repeats)


def repositories(paths: list[Path], repeats: int) -> None:
    billed = []
    for path in map(Path.resolve, paths):
        compare_previews(path.name, path, None, repeats)
        billed.append(compare_reviews(path.name, path, repeats))
    if len(billed) > 1:
        label = f"Billed tokens, look-ups, median ratio of {len(billed)} repositories"
        row(label, median(billed), 1, _BILLED_TARGET, "")


def compare_previews(name: str, repository: Path, target: float | None, repeats: int) -> None:
    commands = (REVIEWLINT, "preview", *RANGE), (install_ocr(), "review", "--preview", *RANGE)
    ours, theirs = side_by_side(repeats, *(partial(timed, c, repository) for c in commands))
    row(f"`preview` wall, {name}", ours, theirs, target, " s")


def compare_reviews(name: str, repository: Path, repeats: int) -> float:
    """Return the ratio of billed tokens with look-ups."""
    meter = Meter()
    commands: list[Command] = [
        (*CHECK, "--no-cache"),
        (install_ocr(), "review", *RANGE, "-f", "json"),
    ]
    for label, with_findings, turns, token_targets, wall_targets in _CASES:
        seconds: list[list[float]] = [[], []]
        for _ in range(repeats):
            readings = []
            for command, times in zip(commands, seconds, strict=True):
                readings.append(meter.reset(1.0, with_findings, turns))
                timing = timed(command, repository, meter)
                times.append(timing.seconds)
                if command is commands[0]:
                    check_coverage(repository, timing.output, readings[0].prompts, "old", "new")
                elif (status := json.loads(timing.output)["status"]) != "complete":
                    sys.exit(f"Open Code Review's review of {name} is {status}.")
        ours, theirs = readings
        case, target = f"{label}, {name}", token_targets.get(name)
        row(f"Input tokens, {case}", ours.tokens, theirs.tokens, None if turns else target, "")
        if turns:
            billed = ours.billed_tokens, theirs.billed_tokens
            row(f"Billed tokens, {case}", *billed, target, "")
            asked = ours.looked_up, theirs.looked_up
            row(f"Turns of {case}", len(asked[0]), len(asked[1]), None, "")
            row(f"Tokens in a turn's answers, {case}", mean(asked[0]), mean(asked[1]), None, "")
        row(f"Wall, {case}", median(seconds[0]), median(seconds[1]), wall_targets.get(name), " s")
        row(f"Serial depth, {case}", ours.depth, theirs.depth, None, "")
    return billed[0] / billed[1]


def check_coverage(repository: Path, report: str, prompts: list[str], old: str, new: str) -> None:
    """No figure counts if a changed line of a reviewed file was not shown."""
    reviewed = {
        file["path"] for file in json.loads(report)["files"] if file["status"] == "reviewed"
    }
    probes = Probes(git(repository, "diff", old, new))
    expected = {probe for probe in probes.all if probe.path in reviewed}
    unseen = expected.difference(*map(probes.seen_in, prompts))
    # The only lines that may differ are those in which a secret is masked.
    if not expected or len(unseen) > sum(prompt.count("[MASKED]") - 1 for prompt in prompts):
        sys.exit(f"{len(unseen)} of {len(expected)} changed lines were not sent: {unseen}")
    print(
        f"{repository.name}: sent {len(expected - unseen):,} of {len(expected):,} probe lines",
        file=sys.stderr,
    )
