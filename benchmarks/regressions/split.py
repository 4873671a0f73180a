"""Makes the first of two pushes: a commit with all of a change but its faulty hunks."""

import re
import tempfile
from pathlib import Path

import msgspec
from click import ClickException

from benchmarks.regressions.cases import Case
from benchmarks.regressions.git import git
from benchmarks.regressions.work import Work, save


class Split(msgspec.Struct, frozen=True):
    id: str
    # For each path, the hunks of `git diff BASE HEAD`, each by the number after its header's `+`.
    faulty: dict[str, list[int]]


class SplitFile(msgspec.Struct):
    cases: list[Split]


def read_splits(file: Path) -> list[Split]:
    return msgspec.json.decode(file.read_bytes(), type=SplitFile).cases


def split_case(work: Work, case: Case, split: Split) -> str:
    """Returns the commit, which is the same each time. No ref leads to it."""
    repository = work.repository(case)
    faults = "".join(_patch(repository, case, *item) for item in split.faulty.items())
    with tempfile.TemporaryDirectory() as directory:
        index = {"GIT_INDEX_FILE": str(Path(directory, "index"))}
        git(repository, "read-tree", case.head, env=index)
        git(repository, "apply", "--cached", "--reverse", stdin=faults, env=index)
        tree = git(repository, "write-tree", "--missing-ok", env=index).strip()
    if tree == git(repository, "rev-parse", f"{case.base}^{{tree}}").strip():
        raise ClickException(f"{case.id}: nothing is left for a first push.")
    headers, _, message = git(repository, "cat-file", "commit", case.head).partition("\n\n")
    people = "".join(re.findall(r"^(?:author|committer) .*\n", f"{headers}\n", re.M))
    commit = f"tree {tree}\nparent {case.base}\n{people}\n{message}"
    first = git(repository, "hash-object", "-w", "-t", "commit", "--stdin", stdin=commit).strip()
    save(work.split_file(case), first)
    return first


def _patch(repository: Path, case: Case, path: str, starts: list[int]) -> str:
    diff = git(repository, "diff", case.base, case.head, "--", path)
    header, *hunks = re.split(r"^(?=@@ )", diff, flags=re.M)
    by_start = {int(re.findall(r"\+(\d+)", hunk)[0]): hunk for hunk in hunks}
    if unknown := set(starts) - by_start.keys():
        raise ClickException(f"{case.id}: no hunk of {path} starts at line {min(unknown)}.")
    return header + "".join(by_start[start] for start in sorted(starts))
