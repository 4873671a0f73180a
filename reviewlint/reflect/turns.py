"""What is kept of any agent's messages and tool calls, masked and shortened."""

import re
from collections.abc import Mapping
from typing import Any

from reviewlint.core.secrets import mask
from reviewlint.core.text import one_line
from reviewlint.engines.programs.program import without_colour
from reviewlint.reflect.transcripts import Turn

_MESSAGE_LENGTH = 2000
_DETAIL_LENGTH = 300
# What a tool was pointed at. Its other inputs, like its output, may hold whole files.
_TARGETS = ("command", "cmd", "filePath", "file_path", "pattern", "path", "url", "description")


def message_turn(text: str, *, by_developer: bool) -> Turn:
    return Turn("developer" if by_developer else "agent", _shortened(text, _MESSAGE_LENGTH))


def tool_turn(tool: str, inputs: Mapping[str, Any]) -> Turn:
    target = next((inputs[key] for key in _TARGETS if inputs.get(key)), "")
    return Turn("tool", _shortened(f"{tool} {target}", _DETAIL_LENGTH))


def failed(call: Turn, output: str) -> Turn:
    complaint = _shortened(without_colour(output), _DETAIL_LENGTH)
    return Turn("failed tool", f"{call.text} => {complaint}")


def brief(text: str) -> str:
    """For a title or an error."""
    return one_line(mask(text), _DETAIL_LENGTH)


def well_formed(json: str) -> str:
    """JavaScript cuts strings between the halves of an emoji, and escapes only such a half."""
    return re.sub(r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", lambda m: m[1] or "?", json)


def _shortened(text: str, limit: int) -> str:
    """Both ends. Masked first, since a secret that is cut in two is no longer recognised."""
    line = one_line(mask(text))
    return line if len(line) <= limit else f"{line[: limit // 2]} [...] {line[-limit // 2 :]}"
