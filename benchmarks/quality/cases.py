"""The cases file: pull requests, and the review comments that people accepted or rejected."""

import re
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from reviewlint.core.errors import UserError


class Label(Struct, frozen=True):
    path: str
    from_line: int
    to_line: int
    side: Literal["left", "right"]
    category: str
    note: str
    is_ai_comment: bool

    @property
    def is_defect_or_security(self) -> bool:
        return self.category in ("Code Defect", "Security Vulnerability")


class Case(Struct, frozen=True):
    id: str
    repo: str
    base: str
    head: str
    # False if another commit stands in for a head that was force-pushed away.
    exact: bool
    labels: tuple[Label, ...]
    negatives: tuple[Label, ...]

    @property
    def name(self) -> str:
        """The id, as a file name."""
        return re.sub(r"[^\w-]", "-", self.id)


class _CasesFile(Struct):
    cases: list[Case]


def exact_cases(file: Path) -> list[Case]:
    try:
        cases = msgspec.json.decode(file.read_bytes(), type=_CasesFile).cases
    except msgspec.DecodeError as error:
        raise UserError(f"{file} is not a cases file: {error}") from None
    return [case for case in cases if case.exact]
