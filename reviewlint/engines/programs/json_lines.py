"""Read the JSON that CLIs print, ignoring the banners and warnings around it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeVar

import msgspec

Parsed = TypeVar("Parsed", bound=msgspec.Struct)

_DECODER = json.JSONDecoder()


def parse_events(text: str, shape: type[Parsed]) -> list[Parsed]:
    """Each object that begins a line, or is in an array that does, and fits `shape`."""
    events = []
    for value in _values(text):
        with suppress(msgspec.ValidationError):
            events.append(msgspec.convert(value, shape))
    return events


def last_event(text: str, shape: type[Parsed]) -> Parsed | None:
    return next(reversed(parse_events(text, shape)), None)


def _values(text: str) -> Iterator[object]:
    # Cut into pieces first, as a decoding error costs time in proportion to the text before it.
    for piece in re.split(r"\n(?=[{\[])", text):
        with suppress(ValueError, RecursionError):
            value = _DECODER.raw_decode(piece)[0]
            yield from value if isinstance(value, list) else [value]
