"""GitHub Copilot CLI."""

import json
import re
from collections.abc import Iterable
from typing import ClassVar

from msgspec import Struct

from reviewlint.core.errors import UserError
from reviewlint.engines.base import EngineOptions, Failure, Reply, Request
from reviewlint.engines.diagnosis import classify, needs_login
from reviewlint.engines.programs.cli_engine import Ask, CliEngine
from reviewlint.engines.programs.json_lines import last_event, parse_events
from reviewlint.engines.programs.launching import Output
from reviewlint.engines.programs.private_directory import PrivateDirectory
from reviewlint.engines.programs.program import Invocation, whole_prompt

_LOCKED_DOWN = (
    # A name that no tool has, so that the list allows nothing.
    *("--available-tools=none", "--deny-tool=shell", "--deny-tool=write", "--deny-tool=url"),
    *("--disable-builtin-mcps", "--no-custom-instructions", "--no-ask-user", "--disallow-temp-dir"),
    *("--no-remote-export", "--disable-client-telemetry"),
)
_SETTINGS = {
    "disableAllHooks": True,
    "memory": False,
    "ide": {"autoConnect": False},
    "customAgents": {"defaultLocalOnly": True},
}
# Its system prompt cannot be replaced, and asks for at most 100 words. An agent adds to it.
_AGENT = """---
description: Answers reviewlint's requests
tools: []
---
You have no tools. Answer in one message, in the format that the user specifies.
No limit on the number of words applies to that answer.
"""
# What a run takes from the user's files: the login, the default model and the way to the network.
_KEPT = (
    *("loggedInUsers", "lastLoggedInUser", "authTokens", "copilotTokens", "storeTokenPlaintext"),
    *("model", "contextTier", "autoTier", "proxyUrl", "proxyKerberosServicePrincipal"),
)
_TOKEN = "COPILOT_GITHUB_TOKEN"
_STRING = r'("(?:[^"\\]|\\.)*")'


class _Data(Struct, frozen=True, rename="camel"):
    content: str = ""
    tool_requests: list[object] = []
    turn_id: str = "0"
    message: str = ""
    error_message: str = ""
    status_code: int | None = None
    transport: str = "http"


class _Event(Struct, rename="camel"):
    type: str
    data: _Data = _Data()
    exit_code: int | None = None

    @property
    def is_failure(self) -> bool:
        # After a 401 it renews its login, and after a broken WebSocket it falls back to HTTP.
        is_final = self.data.status_code != 401 and self.data.transport == "http"
        return self.type == "session.error" or (self.type == "model.call_failure" and is_final)

    @property
    def is_second_turn(self) -> bool:
        """It goes on after a tool call or a cut at the token limit, and prints only the rest."""
        return self.type == "assistant.turn_start" and self.data.turn_id != "0"


class _Usage(Struct, frozen=True, rename="camel"):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0


class _Metrics(Struct):
    usage: _Usage = _Usage()


class _Report(Struct, rename="camel"):
    model_metrics: dict[str, _Metrics] = {}


class Copilot(CliEngine):
    name = binary = "copilot"
    login = f"`copilot login`, or set {_TOKEN}"
    destination = "GitHub, or the provider set in Copilot"
    settings: ClassVar = {"COPILOT_AUTO_UPDATE": "false"}
    refusals: ClassVar = {
        r"BYOK providers require an explicit model": "Name one with --model.",
        r'Model ".*" .*is not available': "Choose another with --model.",
    }

    def __init__(self, options: EngineOptions) -> None:
        super().__init__(options)
        self._login = self._kept("config.json")
        self._preferences = self._kept("settings.json")
        self._providers = self.read_config("COPILOT_HOME", "~/.copilot", "providers.json")

    def variables(self) -> Iterable[str]:
        yield from ("COPILOT_PROVIDER_*", "COPILOT_PROVIDERS_CONFIG", "COPILOT_MODEL")
        yield from ("COPILOT_OFFLINE", "COPILOT_GH_HOST", "COPILOT_PROXY_*", "COPILOT_*CACHE_HOME")
        yield from filter(None, ["COPILOT_DISABLE_KEYTAR", self.options.api_key_env])

    def environment(self) -> dict[str, str]:
        # The one GitHub token that a program gets, since it is set for this program alone.
        token = self.options.environment.get(_TOKEN)
        return super().environment() | ({_TOKEN: token} if token else {})

    def choose_effort(self, ask: Ask) -> str | None:
        # The flag fails for a model that does not reason, unlike the setting in `invocation`.
        return self.chosen_effort

    def invocation(self, request: Request, private: PrivateDirectory) -> Invocation:
        # No flag stops the user's own hooks, plugins and MCP servers, or the saving of the prompt.
        home, report = private.root / "copilot", private.root / "usage.json"
        effort = {"effortLevel": self.options.reasoning_effort}
        private.write(home / "settings.json", json.dumps(self._preferences | _SETTINGS | effort))
        private.write(home / "config.json", json.dumps(self._login))
        private.write(home / "agents/reviewlint.agent.md", _AGENT)
        if self._providers:
            private.write(home / "providers.json", self._providers)
        arguments = [
            *("--output-format", "json", "--usage-output-file", str(report), *_LOCKED_DOWN),
            *("--agent", "reviewlint", *self.model_arguments),
            *self.effort_arguments("--reasoning-effort"),
        ]
        return Invocation(arguments, whole_prompt(request), {"COPILOT_HOME": str(home)}, report)

    def is_last(self, line: str) -> bool:
        event = last_event(line, _Event)
        return event is not None and (event.is_failure or event.is_second_turn)

    def read(self, output: Output) -> Reply | None:
        events = parse_events(output.stdout, _Event)
        messages = [event.data for event in events if event.type == "assistant.message"]
        report = last_event(output.report, _Report) or _Report()
        tokens = [metrics.usage for metrics in report.model_metrics.values()]
        reply = Reply(
            "\n".join(message.content for message in messages),
            sum(used.input_tokens for used in tokens),
            sum(used.output_tokens for used in tokens),
            sum(used.cache_read_tokens for used in tokens),
        )
        if any(message.tool_requests for message in messages):
            raise self.error("the model asked for a tool", Failure.INVALID, spent=reply)
        if any(event.is_second_turn for event in events):
            raise self.error("the reply was cut at the token limit", Failure.TOO_LONG, spent=reply)
        if failed := next((event.data for event in events if event.is_failure), None):
            problem = failed.message or failed.error_message.strip('"')
            status = failed.status_code
            raise self.error(problem, _failure(problem, status), status=status, spent=reply)
        finished = any(event.type == "result" and event.exit_code == 0 for event in events)
        return reply if finished else None

    def remedy(self, message: str, status: int | None) -> str:
        if needs_login(message, status) and "COPILOT_PROVIDER_BASE_URL" in self.environment():
            return "Set COPILOT_PROVIDER_API_KEY to a key for that provider."
        return super().remedy(message, status)

    def is_logged_in(self, ask: Ask) -> bool | None:
        # No command tells, and it can also borrow the login of `gh`.
        variables = self.environment().keys() & {_TOKEN, "COPILOT_PROVIDER_BASE_URL"}
        return True if variables or self._login.get("loggedInUsers") else None

    def list_models(self, ask: Ask) -> Iterable[str]:
        section = re.search(r"`model`:.*((?:\n +- .*)+)", ask("help", "config").stdout)
        return re.findall(r'"(\S+)"', section[1]) if section else []

    def _kept(self, name: str) -> dict[str, object]:
        text = self.read_config("COPILOT_HOME", "~/.copilot", name)
        # It allows comments and trailing commas.
        for extra in (r"//[^\n]*|/\*.*?\*/", r",(?=\s*[}\]])"):
            text = re.sub(f"{_STRING}|{extra}", r"\1", text, flags=re.S)
        try:
            values = dict(json.loads(text.strip() or "{}"))
        except (ValueError, TypeError):
            raise UserError(f"Copilot's {name} is not a JSON object. Correct it.") from None
        return {key: values[key] for key in _KEPT if key in values}


def _failure(problem: str, status: int | None) -> Failure:
    if re.search(r"prompt budget|max_prompt_tokens_exceeded", problem):
        return Failure.TOO_LONG
    is_cut = re.search(r"Failed to finalize .*stream", problem)
    return Failure.OUTAGE if is_cut else classify(problem, status)


create = Copilot
status = Copilot.status
