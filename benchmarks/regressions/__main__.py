"""The command line: `python -m benchmarks.regressions STEP --work DIR`."""

import re
import shutil
import sys
from pathlib import Path
from typing import TypeVar

import click
import msgspec
from click import ClickException

from benchmarks.regressions import judging, score
from benchmarks.regressions.build import build_case
from benchmarks.regressions.cases import CaseFile, digest, read_cases
from benchmarks.regressions.mine import mine
from benchmarks.regressions.reviews import Finding, Review
from benchmarks.regressions.split import read_splits, split_case
from benchmarks.regressions.turns import ROLES, next_turn, page_of
from benchmarks.regressions.work import Run, Work, load, save

T = TypeVar("T")


def _name(text: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", text):
        raise ValueError("a name has only letters, digits, dots, dashes and underscores")
    return text


def _part(text: str) -> slice:
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ValueError("expected I/N, with I from 1 to N")
    return slice(int(match[1]) - 1, None, int(match[2]))


def _standard_input(item: type[T]) -> list[T]:
    """A JSON list, alone or as an object's only value."""
    try:
        value = msgspec.json.decode(sys.stdin.buffer.read())
        if isinstance(value, dict) and len(value) == 1:
            (value,) = value.values()
        return [msgspec.convert(entry, item) for entry in msgspec.convert(value, list)]
    except msgspec.DecodeError as error:
        raise ClickException(f"standard input: {error}") from None


def _review(work: Work, run: str, case: str, first_push: bool = False) -> Review:
    if first_push and not work.run(run).pushes:
        raise click.UsageError(f"run `{run}` was not started with --pushes.")
    return Review(work, work.run(run), work.case(case), first_push)


def _show_turn(review: Review, role: str | None = None, page: int = 1, full: bool = False) -> None:
    command = (
        f"next {review.run.name} {review.case.name}"
        + " --full" * full
        + f" --role {role}" * bool(role)
        + " --first-push" * review.is_first_push
    )
    click.echo(page_of(next_turn(review, role, full=full), page, command), nl=False)


def _show_packet(work: Work, name: str, case: str, runs: tuple[str, ...], page: int = 1) -> None:
    pool = [work.run(run) for run in runs] or work.runs()
    target = " ".join([name, case, *runs])
    text = judging.packet(work, name, pool, work.case(case), f"judge answer {target}")
    click.echo(page_of(text, page, f"judge next {target}"), nl=False)


_EXISTING = click.Path(exists=True, resolve_path=True, path_type=Path)
_work = click.option(
    "--work",
    type=lambda text: Work(Path(text).resolve()),
    metavar="DIR",
    required=True,
    help="Holds one set of cases, with its runs and verdicts.",
)
_cases = click.argument("cases", type=_EXISTING)
_run = click.argument("run", type=_name)
_case = click.argument("case", type=_name)
_judge = click.argument("name", type=_name)
_pool = click.argument("runs", nargs=-1)
_seed = click.option("--seed", default=0, show_default=True)
_role = click.option("--role", type=click.Choice(ROLES), help="Show only its requests.")
_first_push = click.option(
    "--first-push", is_flag=True, help="Stop after it, to leave the second to a fresh answerer."
)
_page = click.option("--page", type=click.IntRange(1), default=1, help="Of a long output.")


@click.group()
def steps() -> None:
    """Measure review quality on commits that were later blamed for a bug."""


@steps.command("mine")
@click.argument("clone", type=click.Path(exists=True, path_type=Path))
@click.option("--since", default="2020-01-01", show_default=True)
@click.option("--controls", default=4, show_default=True)
@click.option("--survived", default=0, metavar="DAYS", help="Only bugs that lasted so long.")
@_seed
@_work
def mine_step(clone: Path, since: str, controls: int, survived: int, seed: int, work: Work) -> None:
    """List the candidates in CLONE, which is named OWNER+NAME, and save them for labelling."""
    cases = mine(clone, since, seed, controls, survived)
    save(work.root / "candidates" / f"{clone.name}.json", CaseFile(cases))
    for case in cases:
        blame = f"blamed by {case.fix}" if case.fix else "control"
        click.echo(f"{case.head} {case.date} {case.changed_lines:3} lines, {blame}")


@steps.command()
@_cases
@click.option("--clones", type=_EXISTING, required=True, help="Holds clones named OWNER+NAME.")
@_work
def build(cases: Path, clones: Path, work: Work) -> None:
    """Make a repository for each case. They borrow the clones' objects, so keep those."""
    failed = False
    for case in read_cases(cases):
        try:
            absent = build_case(work, case, clones)
            click.echo(f"{case.name} built" + "".join(f"; lacks {path}" for path in absent))
        except ClickException as error:
            failed = True
            click.echo(f"{case.id} failed: {error.message}", err=True)
    sys.exit(failed)


@steps.command("split")
@click.argument("splits", type=_EXISTING)
@_work
def split_step(splits: Path, work: Work) -> None:
    """Make a first push for each built case in SPLITS: its change without the faulty hunks."""
    for case, split in zip(work.cases_in(splits), read_splits(splits), strict=True):
        click.echo(f"{case.name} split at {split_case(work, case, split)}")


@steps.command("list")
@_cases
@click.option("--part", type=_part, default="1/1", metavar="I/N")
@_seed
@_work
def list_step(cases: Path, part: slice, seed: int, work: Work) -> None:
    """Print the cases' opaque names, shuffled. CASES may be a file of splits."""
    names = [case.name for case in work.cases_in(cases)]
    click.echo("\n".join(sorted(names, key=lambda name: digest(seed, name))[part]))


@steps.command()
@_run
@click.option("--command", metavar="PATH", help="The reviewlint to measure.")
@click.option("--agent", is_flag=True, help="Measure an agent that reads the repository freely.")
@click.option("--pushes", is_flag=True, help="Review each case in the two pushes of `split`.")
@click.argument("arguments", nargs=-1)
@_work
def start(
    run: str, command: str | None, agent: bool, pushes: bool, arguments: tuple[str, ...], work: Work
) -> None:
    """Make a run. ARGUMENTS, after `--`, go to `reviewlint check`."""
    if agent == bool(command) or (agent and (arguments or pushes)):
        raise click.UsageError("give either --command, with any arguments or --pushes, or --agent.")
    if command and not (command := shutil.which(command)):
        raise click.UsageError("--command names no program.")
    wanted = Run(run, command and str(Path(command).absolute()), arguments, pushes)
    if load(work.run_file(run), Run) not in (None, wanted):
        raise ClickException(f"run `{run}` exists, with other settings.")
    save(work.run_file(run), wanted)


@steps.command("next")
@_run
@_case
@_page
@click.option("--full", is_flag=True, help="Include what an earlier request showed.")
@_role
@_first_push
@_work
def next_step(
    run: str, case: str, role: str | None, page: int, full: bool, first_push: bool, work: Work
) -> None:
    """Print the request to answer, or an agent's task, or "done"."""
    _show_turn(_review(work, run, case, first_push), role, page, full)


@steps.command()
@_run
@_case
@click.argument("request_id")
@_role
@_first_push
@_work
def answer(
    run: str, case: str, role: str | None, request_id: str, first_push: bool, work: Work
) -> None:
    """Answer a request with the JSON on standard input, and print the next."""
    review = _review(work, run, case, first_push)
    due = next((push for push in review.pushes() if not push.finished()), review)
    due.submit(request_id, sys.stdin.buffer.read())
    _show_turn(review, role)


@steps.command()
@_run
@_case
@_work
def record(run: str, case: str, work: Work) -> None:
    """Store an agent's findings, a JSON list on standard input."""
    review = _review(work, run, case)
    if review.run.command:
        raise ClickException(f"run `{run}` is not an agent's. Use `answer`.")
    review.record(_standard_input(Finding))
    _show_turn(review)


@steps.group()
def judge() -> None:
    """Judge the findings of RUNS, by default all, as the judge called NAME."""


@judge.command("next")
@_judge
@_case
@_pool
@_page
@_work
def judge_next(name: str, case: str, runs: tuple[str, ...], page: int, work: Work) -> None:
    """Print the findings that lack a verdict, or "done"."""
    _show_packet(work, name, case, runs, page)


@judge.command("answer")
@_judge
@_case
@_pool
@_work
def judge_answer(name: str, case: str, runs: tuple[str, ...], work: Work) -> None:
    """Store the verdicts on standard input, and print what is left."""
    judging.store_verdicts(work, name, work.case(case), _standard_input(judging.Verdict))
    _show_packet(work, name, case, runs)


@steps.command("score")
@click.argument("runs", nargs=-1, required=True)
@click.option("--judge", "name", help="Whose verdicts count, if there are several judges.")
@click.option("--cases", type=_EXISTING, help="Only those in this file of cases or splits.")
@click.option("--partial", is_flag=True, help="Score what can be, and name what is left out.")
@click.option("--misses", is_flag=True, help="Explain misses and needless blocks. Shows labels.")
@_work
def score_step(
    runs: tuple[str, ...],
    name: str | None,
    cases: Path | None,
    partial: bool,
    misses: bool,
    work: Work,
) -> None:
    """Print each run's figures."""
    judges = [name] if name else work.judges() or ["nobody"]
    if len(judges) > 1:
        raise click.UsageError(f"choose a --judge: {', '.join(judges)}.")
    chosen = work.cases_in(cases) if cases else work.cases()
    results = {run: score.outcomes_of(work, work.run(run), judges[0], chosen) for run in runs}
    if gaps := "\n".join(gap for _, gaps in results.values() for gap in gaps):
        if not partial:
            raise ClickException(f"finish these, or pass --partial:\n{gaps}")
        click.echo(f"PARTIAL. Left out:\n{gaps}\n")
    for figures in (score.figures, score.dismissal_figures):
        click.echo(score.table({run: figures(outcomes) for run, (outcomes, _) in results.items()}))
    if misses:
        for run, (outcomes, _) in results.items():
            click.echo("\n".join(score.misses(run, outcomes)))


if __name__ == "__main__":
    steps()
