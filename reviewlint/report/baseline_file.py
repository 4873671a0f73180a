"""The baseline's file: one known finding on each line. A whole report serves as one too."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from reviewlint.core.errors import UserError
from reviewlint.core.known import KnownFinding
from reviewlint.core.report import Report
from reviewlint.core.text import decode
from reviewlint.report.store import parse_report

# Version 1 was a report.
_VERSION = 2


class Baseline(NamedTuple):
    known: tuple[KnownFinding, ...]
    # Content ids by path, as far as they are known. They show which files have moved.
    content: dict[str, str]


class _File(msgspec.Struct):
    schema_version: int
    baseline: tuple[KnownFinding, ...]


def baseline_of(report: Report) -> Baseline:
    content = report.manifest.content
    return Baseline(tuple(KnownFinding.of(one, content) for one in report.findings), content)


def parse_baseline(data: bytes, name: str) -> Baseline:
    text = decode(data)
    if not re.search(r'[{,]\s*"baseline"\s*:\s*\[', text):
        return baseline_of(parse_report(data, name))
    try:
        file = msgspec.json.decode(text, type=_File)
    except msgspec.DecodeError as error:
        raise UserError(
            f"{name} is no valid baseline ({error}). "
            "Mend it, or delete it and run `reviewlint baseline`."
        ) from None
    if file.schema_version > _VERSION:
        raise UserError(f"{name} has schema_version {file.schema_version}. Upgrade reviewlint.")
    return Baseline(
        file.baseline, {one.path: one.version or "" for one in file.baseline if one.path}
    )


def render_baseline(known: Iterable[KnownFinding]) -> bytes:
    ordered = sorted(known, key=lambda one: one.position)
    lines = ",\n".join(json.dumps(one.as_table, ensure_ascii=False) for one in ordered)
    return f'{{"schema_version": {_VERSION}, "baseline": [\n{lines}\n]}}\n'.encode()
