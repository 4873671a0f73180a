"""How each coding agent calls a hook, and what it understands in reply."""

from typing import Any, NamedTuple

from msgspec import Struct

# A hook that is killed counts as passed, so the review ends well before that.
HOOK_SECONDS = 600
REVIEW_SECONDS = 540.0


class _Task(Struct):
    type: str = ""


class HookInput(Struct):
    session_id: str = ""
    cwd: str = ""
    tool_input: dict[str, Any] = {}
    # Claude Code's.
    background_tasks: list[_Task] = []
    # Cursor's.
    conversation_id: str = ""
    workspace_roots: list[str] = []
    status: str = "completed"

    @property
    def is_unfinished(self) -> bool:
        """A subagent's end wakes the agent, which then stops again. A server may never end."""
        is_waiting = any(task.type == "subagent" for task in self.background_tasks)
        return is_waiting or self.status != "completed"


class Word(NamedTuple):
    """With nothing for the agent, it may stop."""

    to_agent: str = ""
    to_person: str = ""


class Agent(NamedTuple):
    settings_file: str
    # Its names for the start of a turn, and for the end.
    events: tuple[str, str]
    timeout: int = HOOK_SECONDS
    advice: str = ""


AGENTS = {
    "claude": Agent(".claude/settings.json", ("UserPromptSubmit", "Stop")),
    "codex": Agent(
        ".codex/hooks.json",
        ("UserPromptSubmit", "Stop"),
        advice="Codex skips a hook until you trust it: type /hooks in Codex.",
    ),
    "gemini": Agent(
        ".gemini/settings.json",
        ("BeforeAgent", "AfterAgent"),
        HOOK_SECONDS * 1000,
        advice="Gemini skips these hooks until you trust the folder. --skip-trust is not enough.",
    ),
    "cursor": Agent(".cursor/hooks.json", ("beforeSubmitPrompt", "stop")),
}


def reply_for(agent: str, step: str, word: Word) -> dict[str, object]:
    if agent == "cursor":
        if step == "start":
            return {"continue": True}
        return {"followup_message": word.to_agent} if word.to_agent else {}
    reply: dict[str, object] = {"systemMessage": word.to_person} if word.to_person else {}
    if word.to_agent and step == "plan":
        denial = {"permissionDecision": "deny", "permissionDecisionReason": word.to_agent}
        return reply | {"hookSpecificOutput": {"hookEventName": "PreToolUse", **denial}}
    return reply | ({"decision": "block", "reason": word.to_agent} if word.to_agent else {})
