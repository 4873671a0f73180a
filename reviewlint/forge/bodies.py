"""The text of comments, and the hidden markers by which a later run knows them."""

import re
from base64 import b64decode, b64encode
from collections.abc import Container

import msgspec
from msgspec.structs import replace

from reviewlint.core.errors import UserError
from reviewlint.core.fixes import offered_fix
from reviewlint.core.report import Evidence, Finding, Report
from reviewlint.core.text import count
from reviewlint.forge.protocol import InlineComment
from reviewlint.report import markdown, parts
from reviewlint.report.markup import code

# A body holds 65,536 characters. These leave room for escapes, and for the marker's encoding.
_SUMMARY_BYTES = 64_000
_CONTENT_LENGTH = 2000
_EVIDENCE_PLACES = 10
_CODE_BYTES = 12_000
# What a suggestion leaves of a body. Evidence gives way to stay within it.
_BODY_BYTES = 52_000


class Marker(msgspec.Struct, frozen=True, omit_defaults=True):
    """What it takes to match a thread with a later finding, or to judge that it is resolved."""

    finding: Finding
    base: str | None
    head: str
    # The id of the file's content as it was reviewed; None for a file outside the change.
    content: str | None
    resolved: bool = False


class CommentBodies:
    """Reviews with different labels leave each other's comments alone."""

    def __init__(self, report: Report, label: str) -> None:
        if not re.fullmatch(r"(\w+([.-]\w+)*)?", label) or len(label) > 50:
            raise UserError("a label is up to 50 letters and digits, with single dots or dashes.")
        self._report = report
        self._head = report.manifest.head or ""
        self._opener = f"<!-- reviewlint:{label or 'default'}:"
        self._summary_marker = f"{self._opener}summary -->"

    def summary(self, commented: Container[str], unsettled: int) -> str:
        text = markdown.document(self._report, _SUMMARY_BYTES, commented)
        if unsettled:
            still = count(unsettled, "earlier finding")
            text = f"**Still open: {still} that this run did not clear.**\n\n{text}"
        return f"{self._summary_marker}\n{text}"

    def is_summary(self, body: str) -> bool:
        return body.startswith(self._summary_marker)

    def inline(self, finding: Finding) -> InlineComment:
        lines, fix = range(finding.start_line, finding.end_line + 1), offered_fix(finding)
        suggestion = fix if fix and len(fix.encode()) <= _CODE_BYTES else None
        return InlineComment(finding.path or "", lines, self.open(finding), suggestion)

    def open(self, finding: Finding) -> str:
        manifest = self._report.manifest
        content = manifest.content.get(finding.path or "")
        return self._body(Marker(_shortened(finding), manifest.base, self._head, content))

    def resolved(self, marker: Marker) -> str:
        return self._body(replace(marker, resolved=True))

    def marker_in(self, body: str) -> Marker | None:
        return any_marker_in(body) if body.startswith(self._opener) else None

    def _body(self, marker: Marker) -> str:
        encoded = b64encode(msgspec.json.encode(marker)).decode()
        finding = marker.finding
        heading = markdown.heading(finding)
        if marker.resolved:
            heading = f"**Resolved** as of {self._head[:12]}. Was: {heading}"
        blocks = (f"{heading}<br>{markdown.statement(finding)}", *markdown.evidence_blocks(finding))
        if not marker.resolved:
            way_out = "If it is wrong, reply `/reviewlint dismiss REASON`."
            blocks += (f"<sub>Finding {code(finding.handle)}. {way_out}</sub>",)
        body = f"{self._opener}finding {encoded} -->\n" + "\n\n".join(blocks)
        if finding.evidence and len(body.encode()) > _BODY_BYTES:
            fewer = replace(finding, evidence=finding.evidence[:-1])
            return self._body(replace(marker, finding=fewer))
        return body


def any_marker_in(body: str) -> Marker | None:
    """Whatever its label, but only at the very start, where no quoted text can stand."""
    if not (found := re.match(r"<!-- reviewlint:[\w.-]+:finding (\S+) -->", body)):
        return None
    try:
        return msgspec.json.decode(b64decode(found[1]), type=Marker)
    except (ValueError, msgspec.DecodeError):
        return None


def _shortened(finding: Finding) -> Finding:
    """Part of the code would not show whether all of it is gone, so too much of it is dropped."""
    is_long = len(finding.content) > _CONTENT_LENGTH
    fits = len(msgspec.json.encode(finding.existing_code)) <= _CODE_BYTES
    return replace(
        finding,
        title=parts.title_of(finding) or None,
        evidence=tuple(map(_as_shown, finding.evidence[:_EVIDENCE_PLACES])),
        content=f"{finding.content[:_CONTENT_LENGTH]}..." if is_long else finding.content,
        existing_code=finding.existing_code if fits else None,
        suggestion_code=None,
        surroundings=None,
    )


def _as_shown(evidence: Evidence) -> Evidence:
    """With one row more than is shown, to tell that the code goes on."""
    rows = evidence.code.split("\n")[: parts.EVIDENCE_ROWS + 1]
    return replace(evidence, code="\n".join(rows), note=parts.evidence_note(evidence))
