"""What real pull requests cost when each of their commits is pushed, and reviewed, in turn."""

import argparse
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from benchmarks.regressions.build import borrow_history
from benchmarks.regressions.cases import digest
from benchmarks.regressions.git import git
from benchmarks.regressions.work import save
from benchmarks.speed.against_ocr import check_coverage
from benchmarks.speed.meter import Meter, Reading
from benchmarks.speed.tools import REVIEWLINT, Command, install_ocr, install_reviewlint, timed

PULLS = Path(__file__).with_suffix(".json")
CHECK = (REVIEWLINT, "check", "--format", "json", "--budget", 10**8)
_QUOTAS = {"pytest-dev+pytest": 4, "ppy+osu": 3, "containers+podman": 3}
_YEARS = ("--since=2024-01-01T00:00Z", "--until=2026-01-01T00:00Z")
_LENGTHS = range(3, 13)
_SEED = 0
_TARGET_OVER_ALONE, _TARGET_OVER_OCR = 1.2, 0.25
_HEADER = """\
| Pull request | Commits | Push by push | Commits alone | Open Code Review | Over alone | Over OCR |
|---|--:|--:|--:|--:|--:|--:|"""


class Pull(msgspec.Struct, frozen=True):
    clone: str
    number: int
    base: str
    head: str

    @property
    def name(self) -> str:
        return f"{self.clone.partition('+')[2]}#{self.number}"


class Cost(NamedTuple):
    commits: int
    pushed: int
    alone: int
    ocr: int


def candidates(clone: Path) -> Iterator[Pull]:
    """In seeded order, whatever they change."""
    log = git(clone, "log", "--first-parent", "--merges", "--format=%P %s", *_YEARS)
    merges = re.findall(r"^(\w+) (\w+) Merge pull request #(\d+)", log, re.M)
    for mainline, head, number in sorted(merges, key=lambda merge: digest(_SEED, merge[1])):
        commits = git(clone, "rev-list", "--parents", f"{mainline}..{head}").splitlines()
        if len(commits) in _LENGTHS and all(len(line.split()) == 2 for line in commits):
            yield Pull(clone.name, int(number), commits[-1].split()[1], head)


def choose(clones: Path) -> list[Pull]:
    found = {name: candidates(clones / name) for name in _QUOTAS}
    return [next(found[name]) for name, quota in _QUOTAS.items() for _ in range(quota)]


def measure(pull: Pull, clones: Path, meter: Meter, ocr: Path, with_findings: bool) -> Cost:
    with tempfile.TemporaryDirectory() as directory:
        repository = Path(directory, pull.name)
        borrow_history(clones / pull.clone, pull.head, repository)
        commits = git(repository, "rev-list", "--reverse", f"{pull.base}..{pull.head}").split()
        spans = [("--from", pull.base, "--to", commit) for commit in commits]

        def run(commands: Iterable[Command]) -> tuple[Reading, str]:
            reading = meter.reset(with_findings=with_findings)
            outputs = [timed(command, repository, meter).output for command in commands]
            return reading, outputs[-1]

        pushed, report = run((*CHECK, *span) for span in spans)
        check_coverage(repository, report, pushed.prompts, pull.base, pull.head)
        alone, _ = run((*CHECK, "--commit", commit, "--no-cache") for commit in commits)
        theirs, _ = run((ocr, "review", *span, "-f", "json") for span in spans)
    return Cost(len(commits), pushed.tokens, alone.tokens, theirs.tokens)


def print_table(pulls: list[Pull], clones: Path, meter: Meter, with_findings: bool) -> None:
    print(f"\nInput tokens, {'one finding a group' if with_findings else 'no findings'}\n")
    print(_HEADER)
    costs = []
    for pull in pulls:
        costs.append(cost := measure(pull, clones, meter, install_ocr(), with_findings))
        _row(pull.name, cost, _ratio(cost.pushed, cost.alone), _ratio(cost.pushed, cost.ocr))
    total = Cost(*map(sum, zip(*costs, strict=True)))
    over_alone = _ratio(total.pushed, total.alone, _TARGET_OVER_ALONE)
    _row("Total", total, over_alone, _ratio(total.pushed, total.ocr, _TARGET_OVER_OCR))


def _ratio(ours: int, theirs: int, target: float | None = None) -> str:
    if not theirs:
        return "-"
    verdict = f" (target {target:g}{', missed' * (ours / theirs > target)})" if target else ""
    return f"{ours / theirs:.2f}{verdict}"


def _row(name: str, cost: Cost, *ratios: str) -> None:
    print(f"| {' | '.join([name, *(f'{value:,}' for value in cost), *ratios])} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed.pushes", description=__doc__)
    parser.add_argument("clones", type=Path, metavar="CLONES", help="holds clones named OWNER+NAME")
    parser.add_argument("--choose", action="store_true", help=f"instead, write {PULLS.name} anew")
    arguments = parser.parse_args()
    if arguments.choose:
        save(PULLS, choose(arguments.clones))
        return
    pulls = msgspec.json.decode(PULLS.read_bytes(), type=list[Pull])
    if absent := {pull.clone for pull in pulls if not (arguments.clones / pull.clone).exists()}:
        parser.error(f"{arguments.clones} lacks {', '.join(sorted(absent))}")
    install_reviewlint()
    meter = Meter()
    for with_findings in (False, True):
        print_table(pulls, arguments.clones, meter, with_findings)


if __name__ == "__main__":
    main()
