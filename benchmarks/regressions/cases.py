"""The format of a case file."""

import hashlib
from pathlib import Path
from typing import Literal

import msgspec


class Case(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    repo: str
    language: str = ""
    kind: Literal["buggy", "control"]
    base: str
    head: str
    date: str = ""
    changed_lines: int = 0
    fix: str | None = None
    bug: str | None = None
    paths: tuple[str, ...] = ()
    # The least context that shows the bug: hunk, function, file, callee, caller, sibling, external.
    needs: str | None = None

    @property
    def name(self) -> str:
        """What reviewers know the case by."""
        return digest(self.repo, self.head)


class CaseFile(msgspec.Struct):
    cases: list[Case]


def read_cases(file: Path) -> list[Case]:
    return msgspec.json.decode(file.read_bytes(), type=CaseFile).cases


class _Listed(msgspec.Struct):
    id: str


def read_ids(file: Path) -> list[str]:
    """Of a file of cases, or of splits."""
    listing = msgspec.json.decode(file.read_bytes())["cases"]
    return [case.id for case in msgspec.convert(listing, list[_Listed])]


def digest(*parts: object) -> str:
    """Also a sort key: a shuffle by it keeps its order when items come and go."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]
