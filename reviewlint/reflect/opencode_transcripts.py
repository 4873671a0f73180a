"""Read transcripts through OpenCode's CLI.

It runs in a private directory: inside a repository it would run that repository's plugins and
write into .git. From there `session list` sees no project, so `db` does the listing.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError
from reviewlint.core.secrets import mask
from reviewlint.core.text import one_line
from reviewlint.engines.base import EngineError, EngineOptions
from reviewlint.engines.programs.opencode import OpenCode
from reviewlint.engines.programs.program import last_complaint, without_colour
from reviewlint.reflect.transcripts import Listed, Transcript, Turn

Parsed = TypeVar("Parsed")

_SECONDS = 120.0
LISTING = (
    "select s.id, s.title, s.directory, s.parent_id, s.time_updated, p.worktree "
    "from session s join project p on p.id = s.project_id"
)
_MESSAGE_LENGTH = 2000
_DETAIL_LENGTH = 300
# What a tool was pointed at. Its other inputs, like its output, may hold whole files.
_TARGETS = ("command", "filePath", "pattern", "path", "url", "description")


class _Row(Struct):
    id: str
    title: str
    directory: str
    worktree: str
    time_updated: int
    parent_id: str | None = None


class _State(Struct, frozen=True):
    status: str = ""
    input: dict[str, Any] = {}
    metadata: dict[str, Any] | None = None
    output: Any = ""
    error: Any = ""


class _Part(Struct):
    type: str
    text: str = ""
    # Text that OpenCode adds, such as an attached file's content, or keeps from the model.
    synthetic: bool = False
    ignored: bool = False
    tool: str = ""
    state: _State = _State()


class _Info(Struct):
    role: str
    # True on a summary that compaction wrote of earlier messages.
    summary: Any = None


class _Message(Struct):
    info: _Info
    parts: list[_Part]


class _Export(Struct):
    messages: list[_Message]


class OpenCodeTranscripts:
    def __init__(self, environment: Environment) -> None:
        self._cli = OpenCode(EngineOptions(name=OpenCode.name, environment=environment))

    def listing(self) -> list[Listed]:
        """Those of every project."""
        return [
            Listed(
                id=row.id,
                title=one_line(mask(row.title), _DETAIL_LENGTH),
                updated=row.time_updated / 1000,
                directory=Path(row.directory),
                project=Path(row.worktree),
                is_delegated=row.parent_id is not None,
            )
            for row in self._run(list[_Row], "db", "--format", "json", LISTING)
            if re.fullmatch(r"\w+", row.id)
        ]

    def read(self, listed: Listed) -> Transcript:
        messages = self._run(_Export, "export", listed.id).messages
        return Transcript(listed, [turn for message in messages for turn in _turns(message)])

    def _run(self, shape: type[Parsed], command: str, *arguments: str) -> Parsed:
        try:
            output = self._cli.run([command, "--pure", *arguments], _SECONDS)
            if output.exit_code:
                problem = last_complaint(output.stderr) or f"exit code {output.exit_code}"
            else:
                return msgspec.json.decode(_well_formed(output.stdout), type=shape)
        except EngineError as error:
            problem = str(error)
        except (msgspec.DecodeError, RecursionError) as error:
            problem = f"its output is not as expected ({error})"
        raise UserError(
            f"`opencode {command}` failed: {one_line(mask(problem), _DETAIL_LENGTH)}. "
            "Check that OpenCode works and is up to date."
        )


def _well_formed(json: str) -> str:
    """JavaScript cuts strings between the halves of an emoji, and escapes only such a half."""
    return re.sub(r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", lambda m: m[1] or "?", json)


def _turns(message: _Message) -> Iterator[Turn]:
    for part in () if message.info.summary is True else message.parts:
        if part.type == "tool":
            yield _tool_turn(part)
        elif part.type == "text" and part.text.strip() and not (part.synthetic or part.ignored):
            text = _shortened(part.text, _MESSAGE_LENGTH)
            yield Turn("developer" if message.info.role == "user" else "agent", text)


def _tool_turn(part: _Part) -> Turn:
    state = part.state
    target = next((state.input[key] for key in _TARGETS if state.input.get(key)), "")
    call = _shortened(f"{part.tool} {target}", _DETAIL_LENGTH)
    if state.status != "error" and not (state.metadata or {}).get("exit"):
        return Turn("tool", call)
    complaint = _shortened(without_colour(str(state.error or state.output)), _DETAIL_LENGTH)
    return Turn("failed tool", f"{call} => {complaint}")


def _shortened(text: str, limit: int) -> str:
    """Both ends. Masked first, since a secret that is cut in two is no longer recognised."""
    line = one_line(mask(text))
    return line if len(line) <= limit else f"{line[: limit // 2]} [...] {line[-limit // 2 :]}"
