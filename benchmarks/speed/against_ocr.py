"""reviewlint and Open Code Review on the same changes, against the same metering server."""

import json
import sys
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.speed.meter import Meter
from benchmarks.speed.probes import Probes
from benchmarks.speed.tools import HOME, REVIEWLINT, Command, install_ocr, row, side_by_side, timed
from benchmarks.speed.workloads import git, workload

RANGE = ("--from", "old", "--to", "new", "--exclude", "**/*.po")
CHECK = (REVIEWLINT, "check", *RANGE, "--format", "json", "--budget", 10**8)
_PREVIEW_TARGETS = {"small": 1.0, "large": 0.25, "huge": 0.1}
# Tokens with no findings, tokens with findings, and wall time with no findings.
_REVIEW_TARGETS = {"small": (0.5, 0.5, 0.7), "medium": (0.5, 0.7, 0.5), "large": (0.35, 0.5, 0.5)}


def previews() -> None:
    for name, target in _PREVIEW_TARGETS.items():
        compare_previews(name, workload(HOME, name), target, 3 if name == "huge" else 7)


def reviews() -> None:
    for name, targets in _REVIEW_TARGETS.items():
        compare_reviews(name, workload(HOME, name), targets)


def compare_previews(name: str, repository: Path, target: float | None, repeats: int) -> None:
    commands = (REVIEWLINT, "preview", *RANGE), (install_ocr(), "review", "--preview", *RANGE)
    ours, theirs = side_by_side(repeats, *(partial(timed, c, repository) for c in commands))
    row(f"`preview` wall, {name}", ours, theirs, target, " s")


def compare_reviews(name: str, repository: Path, targets: tuple[float | None, ...]) -> None:
    meter = Meter()
    commands: list[Command] = [
        (*CHECK, "--no-cache"),
        (install_ocr(), "review", *RANGE, "-f", "json"),
    ]
    for with_findings, label in ((False, "no findings"), (True, "one finding a group")):
        seconds: list[list[float]] = [[], []]
        for _ in range(1 if with_findings else 3):
            readings = []
            for command, times in zip(commands, seconds, strict=True):
                readings.append(meter.reset(1.0, with_findings))
                timing = timed(command, repository, meter)
                times.append(timing.seconds)
                if command is commands[0]:
                    check_coverage(repository, timing.output, readings[0].prompts, "old", "new")
        ours, theirs = readings
        row(
            f"Input tokens, {label}, {name}", ours.tokens, theirs.tokens, targets[with_findings], ""
        )
        wall_target = None if with_findings else targets[2]
        row(f"Wall, {label}, {name}", median(seconds[0]), median(seconds[1]), wall_target, " s")
        row(f"Serial depth, {label}, {name}", ours.depth, theirs.depth, None, "")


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
