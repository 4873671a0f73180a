"""Codex."""

import json
import re
import tomllib
from collections.abc import Iterable
from functools import cached_property

import msgspec
from msgspec import Struct

from reviewlint.core.errors import UserError
from reviewlint.engines.base import Reply, Request
from reviewlint.engines.programs.cli_engine import Ask, CliEngine
from reviewlint.engines.programs.json_lines import last_event, parse_events
from reviewlint.engines.programs.launching import Output
from reviewlint.engines.programs.private_directory import PrivateDirectory
from reviewlint.engines.programs.program import Invocation
from reviewlint.engines.programs.providers import provider_variables
from reviewlint.engines.programs.reasoning import nearest_level

_OVERRIDES = (
    *('approval_policy="never"', 'web_search="disabled"', "notify=[]", "agents.enabled=false"),
    *("project_doc_max_bytes=0", "skills.include_instructions=false"),
    *("include_environment_context=false", "include_permissions_instructions=false"),
)
_DISABLED_FEATURES = (
    *("shell_tool", "unified_exec", "shell_snapshot", "view_image", "image_generation", "apps"),
    *("plugins", "hooks", "multi_agent", "goals", "sleep_tool", "code_mode_host"),
    "unbounded_connection_retries",
)


class _Provider(Struct):
    base_url: str | None = None
    env_key: str | None = None
    env_http_headers: dict[str, str] = {}


class _Config(Struct):
    model: str | None = None
    model_provider: str = "openai"
    model_providers: dict[str, _Provider] = {}
    mcp_servers: dict[str, object] = {}


class _Item(Struct):
    type: str
    text: str = ""


class _Usage(Struct, frozen=True):
    input_tokens: int = 0
    cached_input_tokens: int = 0
    output_tokens: int = 0


class _Error(Struct):
    message: str


class _Event(Struct):
    type: str
    item: _Item | None = None
    usage: _Usage = _Usage()
    message: str = ""
    error: _Error | None = None


class _Level(Struct):
    effort: str


class _Model(Struct):
    slug: str
    visibility: str = "list"
    supported_reasoning_levels: list[_Level] = []


class _Catalogue(Struct):
    models: list[_Model]


class Codex(CliEngine):
    name = binary = "codex"
    login = "`codex login`"
    destination = "OpenAI, or the provider set in Codex"

    @cached_property
    def _config(self) -> _Config:
        text = self.read_config("CODEX_HOME", "~/.codex", "config.toml")
        try:
            return msgspec.convert(tomllib.loads(text), _Config)
        except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
            # Without it, the user's MCP servers could not be switched off.
            raise UserError(f"Codex's config.toml cannot be read: {error}. Correct it.") from None

    @property
    def _custom_provider(self) -> _Provider | None:
        return self._config.model_providers.get(self._config.model_provider)

    def variables(self) -> Iterable[str]:
        yield from ("CODEX_HOME", "CODEX_SQLITE_HOME", "CODEX_CA_CERTIFICATE")
        yield from ("CODEX_API_KEY", "CODEX_ACCESS_TOKEN")
        yield from provider_variables(f"{self._config.model_provider}/")
        if provider := self._custom_provider:
            yield from filter(None, [provider.env_key, *provider.env_http_headers.values()])

    def choose_effort(self, ask: Ask) -> str | None:
        # It sends whatever it is given. Its default model comes first in the catalogue.
        slug = self.options.model or self._config.model
        model = next((model for model in _catalogue(ask) if slug in (None, model.slug)), None)
        if model is None:
            return self.chosen_effort
        offered = (level.effort for level in model.supported_reasoning_levels)
        return nearest_level(self.options.reasoning_effort, offered)

    def invocation(self, request: Request, private: PrivateDirectory) -> Invocation:
        instructions = private.write("system.md", request.system)
        servers = ",".join(f"{_toml(name)}={{enabled=false}}" for name in self._config.mcp_servers)
        overrides = [
            *_OVERRIDES,
            f"model_instructions_file={_toml(instructions)}",
            f"mcp_servers={{{servers}}}",
        ]
        if effort := self.effort:
            overrides.append(f"model_reasoning_effort={_toml(effort)}")
        arguments = [
            *("exec", "--json", "--sandbox", "read-only", "--ephemeral", "--ignore-rules"),
            "--skip-git-repo-check",
            *("--output-schema", private.write("schema.json", json.dumps(request.schema))),
            *(word for override in overrides for word in ("-c", override)),
            *(word for feature in _DISABLED_FEATURES for word in ("--disable", feature)),
            *self.model_arguments,
            "-",
        ]
        return Invocation(arguments, request.prompt)

    def is_last(self, line: str) -> bool:
        # The first retry over HTTPS. Those over a WebSocket start at 2, and end in a fallback.
        event = last_event(line, _Event)
        return event is not None and event.message.startswith("Reconnecting... 1/")

    def read(self, output: Output) -> Reply | None:
        events = parse_events(output.stdout, _Event)
        if not events:
            return None
        last = events[-1]
        if last.type in ("turn.failed", "error"):
            message = last.error.message if last.error else last.message
            raise self.error(re.sub(r"^Reconnecting\S* \S+ \((.*)\)$", r"\1", message))
        if last.type != "turn.completed":
            return None
        texts = [e.item.text for e in events if e.item and e.item.type == "agent_message"]
        usage = last.usage
        text = texts[-1] if texts else ""
        return Reply(text, usage.input_tokens, usage.output_tokens, usage.cached_input_tokens)

    def is_logged_in(self, ask: Ask) -> bool | None:
        if provider := self._custom_provider:
            return provider.env_key in self.environment() if provider.env_key else None
        if self._config.model_provider != "openai":
            return None
        return "CODEX_API_KEY" in self.environment() or ask("login", "status").exit_code == 0

    def list_models(self, ask: Ask) -> Iterable[str]:
        return [model.slug for model in _catalogue(ask) if model.visibility == "list"]


def _catalogue(ask: Ask) -> list[_Model]:
    catalogue = last_event(ask("debug", "models").stdout, _Catalogue)
    return catalogue.models if catalogue else []


def _toml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


create = Codex
status = Codex.status
