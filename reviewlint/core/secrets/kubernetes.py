"""The values of Kubernetes Secrets, which only the manifest's structure gives away."""

import re
from collections.abc import Iterator

from msgspec import Struct

from reviewlint.core.secrets.shapes import Secret, is_template

_Span = tuple[int, int]
_KIND = r"kind\\?[\"']?: {0,9}\\?[\"']?(?:Sealed)?Secret(?![\w.])"
_LINE = (
    r"(?m)^(?P<indent>[ \t]*+(?P<item>- ++)?)"
    r"(?:[\"']?(?P<key>[\w.-]++)[\"']?:(?: ++|(?=[\"{\r\n])|$))?(?P<rest>[^\r\n]*+)"
)
_FLOW_DATA = r"(?P<key>data|stringData|encryptedData)\\?[\"']?: ?\{(?!\{)(?P<pairs>[^{}\n]*+)"
_FLOW_VALUE = r": ?(?:\\?\"([^\"\\]*+)|'([^']*+)|([^\s,]++))"
_SEALED = "encryptedData"
_SECTIONS = ("data", "stringData", _SEALED)


class _Mapping(Struct):
    column: int
    is_secret: bool = False
    # The key whose value is being read.
    key: str | None = None
    values: list[tuple[str, _Span]] = []

    def secret_values(self) -> list[tuple[str, _Span]]:
        return [value for value in self.values if self.is_secret or value[0] == _SEALED]


def has_manifest(text: str) -> bool:
    return "Secret" in text and bool(re.search(_KIND, text))


def manifest_values(text: str) -> Iterator[tuple[Secret, bool]]:
    """Each value, and whether it is sealed."""
    for section, (start, end) in _values(text) if has_manifest(text) else ():
        value = text[start:end]
        if value and not is_template(value) and not value.startswith(("{{", "[MASKED]")):
            yield Secret(start, end, "possible", "credential"), section == _SEALED


def _values(text: str) -> Iterator[tuple[str, _Span]]:
    """By indentation rather than by a parser: a manifest may be a template, or inside a script."""
    open_mappings: list[_Mapping] = []
    section: _Mapping | None = None
    entry_column = 0
    for line in re.finditer(_LINE, text):
        key, rest, column = line["key"], line["rest"], len(line["indent"])
        if not key and (not rest or rest.startswith(("#", "{{"))):
            continue
        if section and column > section.column:
            entry_column = entry_column or column
            # Deeper than the entries, it is a line of a block, even if it looks like an entry.
            start = line.start("rest") if column <= entry_column else line.end("indent")
            section.values.append((section.key or "", _scalar(text, start, line.end())))
            continue
        starts_anew = bool(line["item"]) or rest.startswith("---")
        while open_mappings and open_mappings[-1].column > column - starts_anew:
            yield from open_mappings.pop().secret_values()
        if not open_mappings or open_mappings[-1].column < column:
            open_mappings.append(_Mapping(column))
        mapping = open_mappings[-1]
        names_kind = "Secret" in rest and re.search(_KIND, line[0])
        mapping.key, entry_column = key, 0
        mapping.is_secret |= key == "kind" and bool(names_kind)
        section = mapping if key in _SECTIONS else None
        if names_kind:
            yield from _flow_values(text, *line.span())
        elif section:
            section.values += _flow_values(text, *line.span())
    for mapping in open_mappings:
        yield from mapping.secret_values()


def _scalar(text: str, start: int, end: int) -> _Span:
    """Without its quotes and its comment. The mark that opens a block is no value."""
    scalar = re.compile(r"([\"'])(.*)\1,?\s*+(?:#.*)?$|[|>][+-]?\d?\s*+$|(\S++(?: ++[^\s#]\S*+)*+)")
    found = scalar.match(text, start, end)
    return found.span(found.lastindex) if found and found.lastindex else (start, start)


def _flow_values(text: str, start: int, end: int) -> Iterator[tuple[str, _Span]]:
    for data in re.compile(_FLOW_DATA).finditer(text, start, end):
        for value in re.compile(_FLOW_VALUE).finditer(text, *data.span("pairs")):
            yield data["key"], value.span(value.lastindex or 0)
