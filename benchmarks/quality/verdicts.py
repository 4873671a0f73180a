"""What the judge has decided about a case, kept by content so that nothing is asked twice."""

from pathlib import Path

import msgspec
from msgspec import Struct

from reviewlint.core.files import write_atomically
from reviewlint.core.report import Finding
from reviewlint.core.text import digest


class Validity(Struct, frozen=True):
    # Kept whole, so that a later request can ask whether a new finding repeats it.
    finding: Finding
    real: bool
    reason: str
    # The key of another finding of the same problem.
    same_as: str | None


class Verdicts(Struct):
    # By the key of a finding and a label together.
    matches: dict[str, bool] = {}
    # By the key of a finding.
    validity: dict[str, Validity] = {}


def finding_key(finding: Finding) -> str:
    return digest(finding.path, finding.start_line, finding.end_line, finding.content)


def load_verdicts(directory: Path, name: str) -> Verdicts:
    file = directory / f"{name}.json"
    return msgspec.json.decode(file.read_bytes(), type=Verdicts) if file.exists() else Verdicts()


def save_verdicts(directory: Path, name: str, verdicts: Verdicts) -> None:
    write_atomically(directory / f"{name}.json", msgspec.json.format(msgspec.json.encode(verdicts)))
