"""Read transcripts through OpenCode's CLI.

It runs in a private directory: inside a repository it would run that repository's plugins and
write into .git. From there `session list` sees no project, so `db` does the listing.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError
from reviewlint.engines.base import EngineError, EngineOptions
from reviewlint.engines.programs.inheritance import find_program
from reviewlint.engines.programs.opencode import OpenCode
from reviewlint.engines.programs.program import last_complaint
from reviewlint.reflect.transcripts import Listed, Transcript, Turn
from reviewlint.reflect.turns import brief, failed, message_turn, tool_turn, well_formed

Parsed = TypeVar("Parsed")

_SECONDS = 120.0
LISTING = (
    "select s.id, s.title, s.directory, s.parent_id, s.time_updated, p.worktree "
    "from session s join project p on p.id = s.project_id"
)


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
        self._environment = environment

    @cached_property
    def _cli(self) -> OpenCode:
        return OpenCode(EngineOptions(name=OpenCode.name, environment=self._environment))

    def listing(self) -> list[Listed]:
        if find_program(OpenCode.binary, self._environment) is None:
            return []
        return [
            Listed(
                id=row.id,
                title=brief(row.title),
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
                return msgspec.json.decode(well_formed(output.stdout), type=shape)
        except EngineError as error:
            problem = str(error)
        except (msgspec.DecodeError, RecursionError) as error:
            problem = f"its output is not as expected ({error})"
        raise UserError(
            f"`opencode {command}` failed: {brief(problem)}. "
            "Check that OpenCode works and is up to date."
        )


def _turns(message: _Message) -> Iterator[Turn]:
    for part in () if message.info.summary is True else message.parts:
        if part.type == "tool":
            yield _tool_turn(part)
        elif part.type == "text" and part.text.strip() and not (part.synthetic or part.ignored):
            yield message_turn(part.text, by_developer=message.info.role == "user")


def _tool_turn(part: _Part) -> Turn:
    state = part.state
    turn = tool_turn(part.tool, state.input)
    has_failed = state.status == "error" or (state.metadata or {}).get("exit")
    return failed(turn, str(state.error or state.output)) if has_failed else turn
