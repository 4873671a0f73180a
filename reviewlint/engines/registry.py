"""What is known of each engine without loading it. Its module offers `create` and `status`."""

from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from types import ModuleType
from typing import Literal, NamedTuple

from msgspec.structs import replace

from reviewlint.core.documents import nearest
from reviewlint.core.errors import UserError
from reviewlint.engines.base import Engine, EngineOptions, EngineStatus

# `builtin` is a stage of the pipeline that asks no model, so it has no row here.
BUILTIN = "builtin"


class EngineInfo(NamedTuple):
    module: str
    # Otherwise its reply is set apart by markers.
    takes_schema: bool = False
    # Engines that serve many providers have no one variable.
    key_variable: str | None = None
    # The setting that it cannot work without.
    needs: Literal["model", "command"] | None = None
    npm_package: str | None = None
    # A reply that it stores itself needs no place in the cache.
    keeps_replies: bool = False
    reports_cost: bool = False

    @property
    def is_api(self) -> bool:
        return self.module.startswith("apis.")

    def load(self) -> ModuleType:
        return import_module(f"reviewlint.engines.{self.module}")


ENGINES = {
    "openai": EngineInfo("apis.openai", True, "OPENAI_API_KEY", "model"),
    "anthropic": EngineInfo("apis.anthropic", True, "ANTHROPIC_API_KEY", "model"),
    "claude": EngineInfo(
        "programs.claude",
        True,
        "ANTHROPIC_API_KEY",
        npm_package="@anthropic-ai/claude-code",
        reports_cost=True,
    ),
    "codex": EngineInfo("programs.codex", True, "CODEX_API_KEY", npm_package="@openai/codex"),
    "opencode": EngineInfo("programs.opencode", npm_package="opencode-ai", reports_cost=True),
    "cursor": EngineInfo("programs.cursor", False, "CURSOR_API_KEY"),
    "gemini": EngineInfo("programs.gemini", False, "GEMINI_API_KEY", None, "@google/gemini-cli"),
    "pi": EngineInfo(
        "programs.pi", npm_package="@earendil-works/pi-coding-agent", reports_cost=True
    ),
    "copilot": EngineInfo(
        "programs.copilot", False, "COPILOT_GITHUB_TOKEN", npm_package="@github/copilot"
    ),
    "command": EngineInfo("programs.command", needs="command"),
    "handoff": EngineInfo("handoff", True, keeps_replies=True),
}


def check_engine_name(name: str) -> None:
    names = (BUILTIN, *ENGINES)
    if name not in names:
        raise UserError(
            f"there is no engine `{name}`. Did you mean `{nearest(name, names)}`? "
            f"The engines are {', '.join(names)}."
        )


def takes_schema(name: str) -> bool:
    return name in ENGINES and ENGINES[name].takes_schema


def create_engine(options: EngineOptions) -> Engine:
    check_engine_name(options.name)
    engine: Engine = ENGINES[options.name].load().create(options)
    return engine


_BUILTIN_STATUS = EngineStatus(
    name=BUILTIN, state="ready", detail="pattern and secret rules, no model", destination="nowhere"
)


def probe_engines(options: EngineOptions, *, models: bool) -> list[EngineStatus]:
    """Every engine, `builtin` first. Each module's `status` keeps to PROBE_SECONDS."""

    def probe(name: str) -> EngineStatus:
        # A model, URL or key belongs to the chosen engine, and must not reach another.
        bare = replace(
            options,
            name=name,
            model=None,
            base_url=None,
            api_key_env=None,
            api_key_command=None,
            headers={},
        )
        own = options if name == options.name else bare
        status: EngineStatus = ENGINES[name].load().status(own, models=models)
        return status

    with ThreadPoolExecutor(len(ENGINES)) as pool:
        return [_BUILTIN_STATUS, *pool.map(probe, ENGINES)]
