"""The command line: `python -m benchmarks.quality STEP`."""

import sys
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import click

from benchmarks.quality.build import build_case, built_names, repository_of
from benchmarks.quality.cases import Case, exact_cases
from benchmarks.quality.judges import FileJudge, Unanswered
from benchmarks.quality.matching import judge_matches
from benchmarks.quality.review import VARIANTS, completed_review, review_case
from benchmarks.quality.score import Tally, figures, markdown_table, tally
from benchmarks.quality.validity import judge_validity
from benchmarks.quality.verdicts import load_verdicts, save_verdicts
from reviewlint.config.settings import Settings
from reviewlint.core.errors import UserError
from reviewlint.core.text import count
from reviewlint.engines.base import EngineError
from reviewlint.review.engines import Engines

_FAILED, _WAITING = 2, 3
_DIRECTORY = click.Path(file_okay=False, resolve_path=True, path_type=Path)

_cases = click.argument(
    "cases_file", metavar="CASES", type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
_work = click.option("--work", type=_DIRECTORY, required=True, help="Holds cases and reports.")
_run = click.option("--run", default="default", show_default=True, help="The reviews' name.")
_jobs = click.option("--jobs", type=click.IntRange(1), default=2, help="Cases at a time.")
_verdicts = click.option(
    "--verdicts",
    "verdicts_dir",
    type=_DIRECTORY,
    required=True,
    help="Holds one judge's requests and verdicts. They quote labels: keep it from reviewers.",
)


@click.group()
def steps() -> None:
    """Measure review quality on labelled pull requests.

    A step goes on from where it stopped. It exits 2 if anything failed, and 3 if requests
    await answers.
    """


@steps.command()
@_cases
@click.option("--clones", type=_DIRECTORY, required=True, help="Holds clones, as owner+name.")
@_work
def build(cases_file: Path, clones: Path, work: Path) -> None:
    """Make a repository for each exact case. It borrows its clone's objects."""
    cases = {case.name: case for case in exact_cases(cases_file)}

    def step(name: str) -> list[str]:
        build_case(cases[name], clones, work)
        return []

    _for_each(cases, step, jobs=1)


@steps.command()
@_work
@_run
@_jobs
@click.option("--case", "only", multiple=True, help="Only this case, by its directory's name.")
@click.argument("options", nargs=-1)
def review(
    work: Path, run: str, jobs: int, only: tuple[str, ...], options: tuple[str, ...]
) -> None:
    """Review every case. OPTIONS, after `--`, go to `reviewlint check`; give paths in full.

    With `--engine handoff`, prints each open request: directory, id, file and size. Answer it
    with `reviewlint submit ID` in that directory, and run this again.
    """
    names = built_names(work)
    if unknown := sorted(set(only) - set(names)):
        raise UserError(f"there is no case {unknown[0]} in {work}")
    if "--no-cache" in options:
        raise UserError("the variants share replies through the cache, which each --run has anew")

    def step(name: str) -> list[str]:
        return [
            f"{repository_of(work, name)}\t{request.id}\t{_with_size(Path(request.file))}"
            for request in review_case(work, run, name, options)
        ]

    _for_each(sorted(set(only)) or names, step, jobs)


@steps.command()
@_cases
@_work
@_verdicts
@_run
@_jobs
@click.option("--engine", default="handoff", help="The judge: any of reviewlint's engines.")
@click.option("--model")
@click.option("--base-url")
@click.option("--api-key-env")
@click.option("--command")
def judge(
    cases_file: Path, work: Path, verdicts_dir: Path, run: str, jobs: int, **engine: Any
) -> None:
    """Match findings to labels, and judge whether they are real.

    With no engine, prints each open request: file and size. Answer NAME.md by writing NAME.json
    beside it, and run this again. Whoever judges `validity` must not read `matches`.
    """
    cases = _built_cases(cases_file, work)
    asker = None if engine["engine"] == "handoff" else Engines(Settings(**engine), None).asker()

    def step(name: str) -> Iterator[str]:
        reports = completed_review(work, run, name).reports.values()
        findings = [finding for report in reports for finding in report.findings]
        verdicts = load_verdicts(verdicts_dir, name)
        for ask in (judge_matches, partial(judge_validity, repository=repository_of(work, name))):
            try:
                ask(asker or FileJudge(verdicts_dir, name), cases[name], findings, verdicts)
            except Unanswered as waiting:
                yield _with_size(waiting.request)
            save_verdicts(verdicts_dir, name, verdicts)

    _for_each(cases, lambda name: list(step(name)), jobs)


@steps.command()
@_cases
@_work
@_verdicts
@_run
def score(cases_file: Path, work: Path, verdicts_dir: Path, run: str) -> None:
    """Print each variant's figures as a Markdown table."""
    cases = _built_cases(cases_file, work)
    tallies: dict[str, list[Tally]] = {variant: [] for variant in VARIANTS}
    reviewers = set()
    for name, case in cases.items():
        reviewed, verdicts = completed_review(work, run, name), load_verdicts(verdicts_dir, name)
        for variant, report in reviewed.reports.items():
            tokens = reviewed.input_tokens(variant)
            tallies[variant].append(tally(case, report.findings, verdicts, tokens))
            reviewers.add(f"{report.manifest.engine} {report.manifest.model or ''}".strip())
    scope = f"{len(cases)} of {count(len(exact_cases(cases_file)), 'exact case')}"
    click.echo(f"Run `{run}`: {scope}, reviewed by {', '.join(sorted(reviewers))}.\n")
    click.echo(markdown_table({variant: figures(tallies[variant]) for variant in VARIANTS}))


def _built_cases(cases_file: Path, work: Path) -> dict[str, Case]:
    names = built_names(work)
    if cases := {case.name: case for case in exact_cases(cases_file) if case.name in names}:
        return cases
    raise UserError(f"no case of {cases_file} is in {work}. Run `build` first.")


def _for_each(names: Collection[str], step: Callable[[str], list[str]], jobs: int) -> NoReturn:
    """`step` returns a case's open requests. One case's failure does not stop the others."""
    failed = waiting = 0
    pool = ThreadPoolExecutor(jobs)
    try:
        for name, future in [(name, pool.submit(step, name)) for name in names]:
            try:
                if requests := future.result():
                    click.echo("\n".join(requests))
                    waiting += 1
            except (UserError, EngineError) as error:
                click.echo(f"{name}: {error}", err=True)
                failed += 1
    finally:
        pool.shutdown(cancel_futures=True)
    done = len(names) - waiting - failed
    click.echo(f"Cases: {done} done, {waiting} waiting for answers, {failed} failed.", err=True)
    sys.exit(_FAILED if failed else _WAITING if waiting else 0)


def _with_size(file: Path) -> str:
    return f"{file}\t{file.stat().st_size} bytes"


if __name__ == "__main__":
    try:
        steps()
    except UserError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(_FAILED)
