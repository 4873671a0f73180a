"""Findings and transcripts as labelled lines, which a model can cite and code can check."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from reviewlint.core.errors import UserError
from reviewlint.core.report import Finding
from reviewlint.core.secrets import mask
from reviewlint.core.text import as_data, estimate_tokens, one_line
from reviewlint.reflect.transcripts import Transcript
from reviewlint.review.prompts import place_of, section, sections

_FINDINGS = "Findings of past reviews"
_PART_LENGTH = 400
# Anything shorter would be found in almost any entry.
_SHORTEST_QUOTE = 8


class Entry(Struct, frozen=True):
    label: str
    heading: str
    kind: str
    text: str
    # Where a reader finds the original.
    origin: str

    @property
    def line(self) -> str:
        return f"[{self.label}] {self.kind}: {as_data(self.text)}"

    def holds(self, quote: str) -> bool:
        """A model may copy the text as it is, or as JSON spells it."""
        words = " ".join(quote.split()).casefold()
        long_enough = len(words) >= min(_SHORTEST_QUOTE, len(self.text))
        return long_enough and any(words in text.casefold() for text in (self.text, self.line))


def entries_of(findings: Sequence[Finding], transcripts: Sequence[Transcript]) -> list[Entry]:
    # Like next to like, so that a pattern is seldom split over two requests.
    ordered = sorted(findings, key=lambda f: (f.rule_id, f.path or "", f.fingerprint))
    entries = [_finding_entry(f"F{number}", finding) for number, finding in enumerate(ordered, 1)]
    for number, transcript in enumerate(transcripts, 1):
        listed = transcript.listed
        heading = f"Transcript T{number}, {as_data(listed.title)}"
        entries += [
            Entry(f"T{number}.{step}", heading, turn.kind, turn.text, f"{listed.id}, {turn.kind}")
            for step, turn in enumerate(transcript.turns, 1)
        ]
    return entries


def render_entries(entries: Iterable[Entry]) -> str:
    lines: dict[str, list[str]] = {}
    for entry in entries:
        lines.setdefault(entry.heading, []).append(entry.line)
    return sections(*(section(heading, "\n".join(body)) for heading, body in lines.items()))


def batches(entries: Sequence[Entry], room: int) -> Iterator[list[Entry]]:
    """Runs of entries that take at most `room` tokens each."""
    batch: list[Entry] = []
    used = 0
    for entry in entries:
        alone = estimate_tokens(render_entries([entry])) + 1
        if alone > room:
            raise UserError("--max-tokens leaves no room for the record. Raise it.")
        continues = batch and batch[-1].heading == entry.heading
        size = estimate_tokens(entry.line) + 1 if continues else alone
        if used + size > room:
            yield batch
            batch, used, size = [], 0, alone
        batch.append(entry)
        used += size
    if batch:
        yield batch


def _finding_entry(label: str, finding: Finding) -> Entry:
    place = place_of(finding)
    parts = (
        f"{finding.rule_id} at {place}",
        finding.content,
        finding.existing_code and f"Code: {finding.existing_code}",
        finding.reason and f"Reason: {finding.reason}",
    )
    # A report that the user names may come from anywhere, so it is masked again.
    text = " | ".join(one_line(mask(part), _PART_LENGTH) for part in parts if part)
    kind = "suppressed finding" if finding.is_suppressed else f"{finding.severity} finding"
    return Entry(label, _FINDINGS, kind, text, f"{finding.rule_id} at {place}")
