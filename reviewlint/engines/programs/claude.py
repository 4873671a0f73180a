"""Claude Code."""

import json
from collections.abc import Iterable
from typing import Any, ClassVar, Literal

from msgspec import Struct, field

from reviewlint.engines.base import Failure, Reply, Request
from reviewlint.engines.programs.cli_engine import Ask, CliEngine
from reviewlint.engines.programs.json_lines import last_event, parse_events
from reviewlint.engines.programs.launching import Output
from reviewlint.engines.programs.private_directory import PrivateDirectory
from reviewlint.engines.programs.program import Invocation
from reviewlint.engines.programs.providers import AWS, GOOGLE_CLOUD
from reviewlint.engines.programs.reasoning import nearest_level

_LOCKED_DOWN = (
    *("-p", "--tools", "", "--permission-mode", "dontAsk", "--setting-sources", "user"),
    *("--safe-mode", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"),
)
_EFFORTS = ("low", "medium", "high", "xhigh", "max")
_CLOUD_VARIABLES = {
    "CLAUDE_CODE_USE_BEDROCK": AWS,
    "CLAUDE_CODE_USE_VERTEX": (*GOOGLE_CLOUD, "CLOUD_ML_REGION", "VERTEX_REGION_*"),
    "CLAUDE_CODE_USE_FOUNDRY": ("AZURE_*",),
}


class _Usage(Struct, frozen=True):
    input_tokens: int = 0
    cache_read_input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    output_tokens: int = 0


class _ModelUsage(Struct, rename="camel"):
    cost_basis: str | None = None


class _Result(Struct):
    type: Literal["result"]
    is_error: bool
    subtype: str = ""
    result: str = ""
    structured_output: Any = None
    api_error: str | None = None
    api_error_status: int | None = None
    errors: list[str] = []
    usage: _Usage = _Usage()
    total_cost_usd: float | None = None
    models: dict[str, _ModelUsage] = field(default_factory=dict, name="modelUsage")

    @property
    def cost(self) -> float | None:
        # It prices a model that it does not know as if it were one of its own.
        is_guess = any(model.cost_basis == "unknown" for model in self.models.values())
        return None if is_guess else self.total_cost_usd or None


class _Model(Struct):
    value: str


class _Abilities(Struct):
    models: list[_Model]


class _Handshake(Struct):
    response: _Abilities


class _Initialized(Struct):
    response: _Handshake


class Claude(CliEngine):
    name = binary = "claude"
    login = "`claude auth login`"
    destination = "Anthropic, or the provider set in Claude Code"
    settings: ClassVar = {
        # Otherwise an `@/path` in the diff sends that file to the model.
        "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        # One is needed to renew an expired login.
        "CLAUDE_CODE_MAX_RETRIES": "1",
        "DISABLE_AUTO_COMPACT": "1",
    }

    def variables(self) -> Iterable[str]:
        yield from ("ANTHROPIC_*", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN")
        yield from ("CLAUDE_CODE_USE_*", "CLAUDE_CODE_SKIP_*_AUTH", "CLAUDE_CODE_CLIENT_*")
        yield from ("CLAUDE_CODE_MAX_OUTPUT_TOKENS", "CLAUDE_CODE_GIT_BASH_PATH")
        config = self.read_config("CLAUDE_CONFIG_DIR", "~/.claude", "settings.json")
        for switch, patterns in _CLOUD_VARIABLES.items():
            if self.options.environment.get(switch) or switch in config:
                yield from patterns

    def choose_effort(self, ask: Ask) -> str | None:
        # It lowers the effort, or leaves it out, to suit the model.
        return nearest_level(self.options.reasoning_effort, _EFFORTS)

    def invocation(self, request: Request, private: PrivateDirectory) -> Invocation:
        arguments = [
            *_LOCKED_DOWN,
            *("--output-format", "json", "--json-schema", json.dumps(request.schema)),
            *("--system-prompt-file", private.write("system.md", request.system)),
            *self.model_arguments,
            *self.effort_arguments("--effort"),
        ]
        return Invocation(arguments, request.prompt)

    def read(self, output: Output) -> Reply | None:
        result = last_event(output.stdout, _Result)
        if result is None:
            return None
        usage, answer = result.usage, result.structured_output
        cached = usage.cache_read_input_tokens
        sent = usage.input_tokens + cached + usage.cache_creation_input_tokens
        reply = Reply(json.dumps(answer), sent, usage.output_tokens, cached, result.cost)
        message = result.result or "; ".join(result.errors) or result.subtype
        if result.subtype == "error_max_structured_output_retries":
            raise self.error(message, Failure.INVALID, spent=reply)
        if result.is_error:
            message += f" ({result.api_error})" if result.api_error else ""
            raise self.error(message, status=result.api_error_status, spent=reply)
        if answer is None:
            raise self.error("the model answered in prose", Failure.INVALID, spent=reply)
        return reply

    def is_logged_in(self, ask: Ask) -> bool:
        return ask("auth", "status").exit_code == 0

    def list_models(self, ask: Ask) -> Iterable[str]:
        # There is no command for it, but the reply to this handshake names them.
        hello = {"type": "control_request", "request_id": "1", "request": {"subtype": "initialize"}}
        streams = ("--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
        output = ask(*_LOCKED_DOWN, *streams, stdin=json.dumps(hello) + "\n")
        for event in parse_events(output.stdout, _Initialized):
            yield from (model.value for model in event.response.response.models)


create = Claude
status = Claude.status
