"""What a reflection comes to. `--format json` prints it."""

from typing import Literal

from msgspec import Struct

from reviewlint.core.report import Usage
from reviewlint.reflect.observations import Kind
from reviewlint.reflect.tally import Tally


class ReadItem(Struct, frozen=True):
    # A kept report's or a transcript's id. A report in a file of the user's has none.
    id: str | None
    hash: str
    counts: dict[str, int]


class ReflectionManifest(Struct, frozen=True, kw_only=True):
    """Ids, counts and hashes. It holds no text of a transcript, not even a title."""

    status: Literal["complete", "incomplete"]
    reports: list[ReadItem]
    transcripts: list[ReadItem]
    engine: str
    model: str | None
    host: str | None
    observations: int
    drafted_rules: int
    usage: Usage
    tool_version: str


class QuotedEntry(Struct, frozen=True):
    origin: str
    quote: str


class Lesson(Struct, frozen=True):
    kind: Kind
    title: str
    explanation: str
    advice: str
    evidence: list[QuotedEntry]


class ReflectionResult(Struct, frozen=True, kw_only=True):
    manifest: ReflectionManifest
    tally: Tally
    # By transcript id.
    titles: dict[str, str]
    observations: list[Lesson]
    # The ids and texts of the drafted rules, and the file that holds them.
    rules: dict[str, str]
    rule_file: str
    notes: list[str]
    errors: list[str]
