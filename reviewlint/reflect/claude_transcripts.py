"""Read Claude Code's transcripts. Most of their `user` rows are not the developer's."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from msgspec import Struct

from reviewlint.reflect.session_files import SessionFiles, SessionHead, rows_in, text_of
from reviewlint.reflect.transcripts import Turn
from reviewlint.reflect.turns import failed, message_turn, tool_turn

# Claude Code keeps repeating a session's title at the end of its file.
_TAIL_BYTES = 256_000
_INJECTED = re.compile(
    r"(?s)<(system-reminder|task-notification|teammate-message|user-prompt-submit-hook"
    r"|command-message|local-command-\w+|bash-\w+|ide_\w+)\b.*?(</\1>|\Z)"
    r"|</?command-(name|args)>|^\[Request interrupted by user.*?\]"
)


class _Block(Struct):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: dict[str, Any] = {}
    tool_use_id: str = ""
    is_error: bool | None = False
    content: Any = ""


class _Message(Struct, frozen=True):
    content: str | list[_Block] = ""
    model: str = ""


class _Attachment(Struct, frozen=True, rename="camel"):
    type: str = ""
    prompt: str | list[_Block] = ""
    command_mode: str = "prompt"
    is_meta: bool = False
    origin: Any = None


class _Row(Struct, rename="camel"):
    type: str = ""
    cwd: str = ""
    message: _Message = _Message()
    attachment: _Attachment = _Attachment()
    # Hook feedback, and the text of a skill or a command.
    is_meta: bool = False
    is_compact_summary: bool = False
    # A subagent's.
    is_sidechain: bool = False
    origin: Any = None
    custom_title: str = ""
    ai_title: str = ""


class ClaudeTranscripts(SessionFiles):
    def files(self) -> Iterable[Path]:
        home = self.environment.directory_of("CLAUDE_CONFIG_DIR", "~/.claude")
        return home.glob("projects/*/*.jsonl")

    def opening(self, file: Path) -> SessionHead | None:
        for row in rows_in(file, _Row, lenient=True):
            if row.type == "user" and (prompt := _words(row)):
                tail = [*rows_in(file, _Row, lenient=True, last_bytes=_TAIL_BYTES)][::-1]
                titles = [*(x.custom_title for x in tail), *(x.ai_title for x in tail)]
                return SessionHead(file.stem, row.cwd, next(filter(None, titles), prompt))
        return None

    def turns(self, file: Path) -> Iterable[Turn]:
        turns: dict[int | str, Turn] = {}
        for number, row in enumerate(rows_in(file, _Row, lenient=False)):
            if words := _words(row):
                turns[number] = message_turn(words, by_developer=row.type != "assistant")
            for block in _blocks(row):
                if block.type == "tool_use":
                    turns[block.id] = tool_turn(block.name, block.input)
                elif block.is_error and (call := turns.get(block.tool_use_id)):
                    output = _INJECTED.sub(" ", text_of(block.content))
                    turns[block.tool_use_id] = failed(call, output)
        return turns.values()


def _blocks(row: _Row) -> list[_Block]:
    # What the developer types while the agent works arrives as an attachment.
    queued = row.attachment
    if queued.type == "queued_command" and queued.command_mode == "prompt":
        content = queued.prompt if _is_typed(queued) else ""
    elif row.type in ("user", "assistant") and row.message.model != "<synthetic>":
        is_own = _is_typed(row) and not (row.is_compact_summary or row.is_sidechain)
        content = row.message.content if is_own else ""
    else:
        return []
    return [_Block("text", content)] if isinstance(content, str) else content


def _is_typed(item: _Row | _Attachment) -> bool:
    kind = item.origin.get("kind") if isinstance(item.origin, dict) else None
    return not item.is_meta and kind in (None, "human")


def _words(row: _Row) -> str:
    texts = (block.text for block in _blocks(row) if block.type == "text")
    return " ".join(_INJECTED.sub(" ", text) for text in texts).strip()
