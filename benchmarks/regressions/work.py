"""The work directory: where cases, runs and verdicts are kept."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec
from click import ClickException

from benchmarks.regressions.cases import Case, read_ids

T = TypeVar("T")


class Run(msgspec.Struct, frozen=True):
    name: str
    # None for an agent that reads the repository freely.
    command: str | None
    arguments: tuple[str, ...] = ()
    # Whether each case comes in the two pushes that `split` made of it.
    pushes: bool = False


@dataclass(frozen=True)
class Work:
    root: Path

    def repository(self, case: Case) -> Path:
        return self.root / "repositories" / case.name

    def label_file(self, name: str) -> Path:
        return self.root / "labels" / f"{name}.json"

    def fix_file(self, case: Case) -> Path:
        return self.root / "labels" / f"{case.name}.patch"

    def split_file(self, case: Case) -> Path:
        return self.root / "splits" / f"{case.name}.json"

    def run_file(self, name: str) -> Path:
        return self.root / "runs" / name / "run.json"

    def review_file(self, run: Run, case: Case, name: str) -> Path:
        return self.root / "runs" / run.name / case.name / name

    def verdicts_file(self, judge: str, case: Case) -> Path:
        return self.root / "judges" / judge / f"{case.name}.json"

    def case(self, name: str) -> Case:
        if case := load(self.label_file(name), Case):
            return case
        raise ClickException(f"no case `{name}` is built here. See `list` and `build`.")

    def run(self, name: str) -> Run:
        if run := load(self.run_file(name), Run):
            return run
        raise ClickException(f"there is no run `{name}`. See `start`.")

    def cases(self) -> list[Case]:
        return [self.case(file.stem) for file in sorted(self.root.glob("labels/*.json"))]

    def cases_in(self, file: Path) -> list[Case]:
        built, ids = {case.id: case for case in self.cases()}, read_ids(file)
        if absent := [one for one in ids if one not in built]:
            raise ClickException(f"not built here: {', '.join(absent)}. See `build`.")
        return [built[one] for one in ids]

    def first_commit(self, case: Case) -> str:
        if commit := load(self.split_file(case), str):
            return commit
        raise ClickException(f"case `{case.name}` has no first push. See `split`.")

    def covers(self, run: Run, case: Case) -> bool:
        return not run.pushes or self.split_file(case).exists()

    def runs(self) -> list[Run]:
        return [self.run(file.parent.name) for file in sorted(self.root.glob("runs/*/run.json"))]

    def judges(self) -> list[str]:
        return sorted(directory.name for directory in self.root.glob("judges/*"))


def load(file: Path, shape: type[T]) -> T | None:
    return msgspec.json.decode(file.read_bytes(), type=shape) if file.exists() else None


def save(file: Path, value: object) -> None:
    """Atomic, since others read the work directory meanwhile."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(f".{os.getpid()}")
    draft.write_bytes(msgspec.json.format(msgspec.json.encode(value)))
    draft.replace(file)
