"""JSON, the stored format."""

import re

import msgspec

from reviewlint.core.report import Report
from reviewlint.report.formats import Style

# A CI runner obeys `##[` anywhere in a log, and a terminal obeys some characters that JSON allows.
_LIVE = "#(?=#(?:vso)?\\[)|[\x7f-\x9f\u2028-\u202e\u2066-\u2069]"


def render(report: Report, style: Style) -> str:
    return as_json(report)


def as_json(value: object) -> str:
    text = msgspec.json.format(msgspec.json.encode(value), indent=2).decode()
    return re.sub(_LIVE, lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"
