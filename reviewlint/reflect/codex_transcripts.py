"""Read Codex's transcripts. Messages come from its events, which hold no injected text."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from reviewlint.reflect.session_files import SessionFiles, SessionHead, rows_in, text_of
from reviewlint.reflect.transcripts import Turn
from reviewlint.reflect.turns import failed, message_turn, tool_turn

_PATCHED_FILE = re.compile(r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.*)")
# Codex records no status with an output, so its own wording before the output has to tell.
_FAILURE = re.compile(
    r"(?:(?!Output:).*\n){0,3}(?:Process exited with code|Exit code:) -?[1-9]"
    r"|unsupported call|aborted|patch rejected|unable to |failed to |\w+ (verification )?failed"
)


class _Item(Struct, frozen=True):
    type: str = ""
    content: Any = None


class _Payload(Struct, frozen=True):
    type: str = ""
    # Of the session.
    id: str | None = ""
    cwd: str | None = ""
    source: Any = None
    # Of an event. Codex's legacy history has a message in place of the item.
    item: _Item = _Item()
    message: Any = ""
    # Of a call.
    call_id: str | None = ""
    name: str | None = ""
    arguments: Any = ""
    input: Any = ""
    output: Any = ""


class _Row(Struct):
    type: str = ""
    payload: _Payload = _Payload()


class _Name(Struct):
    id: str
    thread_name: str


class CodexTranscripts(SessionFiles):
    @cached_property
    def _home(self) -> Path:
        return self.environment.directory_of("CODEX_HOME", "~/.codex")

    @cached_property
    def _names(self) -> dict[str, str]:
        with suppress(OSError):
            rows = rows_in(self._home / "session_index.jsonl", _Name, lenient=True)
            return {row.id: row.thread_name for row in rows}
        return {}

    def files(self) -> Iterable[Path]:
        return self._home.glob("sessions/*/*/*/rollout-*.jsonl")

    def opening(self, file: Path) -> SessionHead | None:
        rows = rows_in(file, _Row, lenient=True)
        session = next(rows, _Row()).payload
        if not session.id or not (first := next(filter(None, map(_message, rows)), None)):
            return None
        # The source is a word such as "cli", unless Codex itself started the session.
        is_delegated = isinstance(session.source, dict) and "custom" not in session.source
        title = self._names.get(session.id) or first.text
        return SessionHead(session.id, session.cwd or "", title, is_delegated)

    def turns(self, file: Path) -> Iterable[Turn]:
        turns: dict[int | str | None, Turn] = {}
        for number, row in enumerate(rows_in(file, _Row, lenient=False)):
            payload = row.payload
            if message := _message(row):
                turns[number] = message
            elif payload.type in ("function_call", "custom_tool_call"):
                turns[payload.call_id] = tool_turn(payload.name or "", _inputs(payload))
            elif payload.type.endswith("call_output") and (call := turns.get(payload.call_id)):
                output = text_of(payload.output)
                if _FAILURE.match(output):
                    turns[payload.call_id] = failed(call, output.split("\nOutput:\n", 1)[-1])
        return turns.values()


def _message(row: _Row) -> Turn | None:
    payload = row.payload
    kind = payload.item.type if payload.type == "item_completed" else payload.type
    by_developer = kind in ("UserMessage", "user_message")
    if row.type != "event_msg" or not (by_developer or kind in ("AgentMessage", "agent_message")):
        return None
    text = text_of(payload.item.content or payload.message)
    return message_turn(text, by_developer=by_developer) if text.strip() else None


def _inputs(call: _Payload) -> dict[str, Any]:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(str(call.arguments), type=dict[str, Any])
    return {"path": " ".join(_PATCHED_FILE.findall(str(call.input)))}
