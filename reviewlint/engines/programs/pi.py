"""Pi."""

import re
from collections.abc import Iterable
from typing import ClassVar, Literal

from msgspec import Struct

from reviewlint.engines.base import Failure, Reply, Request
from reviewlint.engines.programs.cli_engine import Ask, CliEngine
from reviewlint.engines.programs.json_lines import last_event
from reviewlint.engines.programs.launching import Output
from reviewlint.engines.programs.private_directory import PrivateDirectory
from reviewlint.engines.programs.program import Invocation
from reviewlint.engines.programs.providers import provider_variables

_LOCKED_DOWN = (
    *("--no-tools", "--no-session", "--no-extensions", "--no-skills", "--no-prompt-templates"),
    *("--no-themes", "--no-context-files", "--offline"),
)
_LEVEL_IN_MODEL = r":(?:off|minimal|low|medium|high|xhigh|max)$"
_STOPS = {"length": Failure.TOO_LONG, "toolUse": Failure.INVALID}


class _Content(Struct):
    type: str
    text: str = ""


class _Cost(Struct, frozen=True):
    total: float | None = None


class _Usage(Struct, frozen=True, rename="camel"):
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cost: _Cost = _Cost()


class _Message(Struct, rename="camel"):
    role: Literal["assistant"]
    stop_reason: str
    content: list[_Content] = []
    usage: _Usage = _Usage()
    error_message: str | None = None


class _MessageEnd(Struct):
    type: Literal["message_end"]
    message: _Message


class Pi(CliEngine):
    name = binary = "pi"
    login = "`pi auth login PROVIDER`"
    destination = "the provider set in Pi"
    settings: ClassVar = {"PI_TELEMETRY": "0"}
    oldest_version = (1, 0)

    def variables(self) -> Iterable[str]:
        yield from ("PI_CODING_AGENT_DIR", "PI_PACKAGE_DIR")
        yield from provider_variables(self.options.model)
        yield from filter(None, [self.options.api_key_env])
        models = self.read_config("PI_CODING_AGENT_DIR", "~/.pi/agent", "models.json")
        yield from re.findall(r'["${]([A-Z][A-Z0-9]*_\w+)', models)

    def choose_effort(self, ask: Ask) -> str | None:
        # It fits the level to the model itself. The flag would override one in the model's name.
        is_named = re.search(_LEVEL_IN_MODEL, self.options.model or "")
        effort = self.chosen_effort if is_named else self.options.reasoning_effort
        return "off" if effort == "none" else effort

    def invocation(self, request: Request, private: PrivateDirectory) -> Invocation:
        arguments = [
            *("--print", "--mode", "json", *_LOCKED_DOWN, "--append-system-prompt", ""),
            *("--system-prompt", private.write("system.md", request.system)),
            *self.model_arguments,
            *self.effort_arguments("--thinking"),
        ]
        return Invocation(arguments, request.prompt)

    def is_last(self, line: str) -> bool:
        # What follows a failed message is Pi's own retrying, or compaction.
        event = last_event(line, _MessageEnd)
        return event is not None and event.message.stop_reason != "stop"

    def read(self, output: Output) -> Reply | None:
        event = last_event(output.stdout, _MessageEnd)
        if event is None:
            return None
        message, usage = event.message, event.message.usage
        text = "".join(part.text for part in message.content if part.type == "text")
        sent = usage.input + usage.cache_read + usage.cache_write
        # Zero is also what a model without a known price costs.
        reply = Reply(text, sent, usage.output, usage.cache_read, usage.cost.total or None)
        if message.stop_reason != "stop":
            problem = (
                message.error_message or f"the reply stopped early (reason: {message.stop_reason})"
            )
            raise self.error(problem, _STOPS.get(message.stop_reason), spent=reply)
        return reply

    def is_logged_in(self, ask: Ask) -> bool:
        # It lists only the models that it has credentials for, and asks no server.
        return any(self.list_models(ask))

    def list_models(self, ask: Ask) -> Iterable[str]:
        output = ask(*_LOCKED_DOWN, "--list-models")
        rows = re.findall(r"(?m)^(\S+) {2,}(\S+) +\d", f"{output.stdout}\n{output.stderr}")
        return [f"{provider}/{model}" for provider, model in rows]


create = Pi
status = Pi.status
