"""The engines by name. Each module is imported only when chosen, and offers `create`."""

from importlib import import_module

from reviewlint.core.documents import nearest
from reviewlint.core.errors import UserError
from reviewlint.engines.base import Engine, EngineFactory, EngineOptions

# `builtin` is a stage of the pipeline that asks no model, so it has no module here.
BUILTIN = "builtin"
MODEL_ENGINES = (
    "openai",
    "anthropic",
    "claude",
    "codex",
    "opencode",
    "cursor",
    "gemini",
    "pi",
    "command",
    "handoff",
)
SCHEMA_ENGINES = ("openai", "anthropic", "claude", "codex", "handoff")


def check_engine_name(name: str) -> None:
    names = (BUILTIN, *MODEL_ENGINES)
    if name not in names:
        raise UserError(
            f"there is no engine `{name}`. Did you mean `{nearest(name, names)}`? "
            f"The engines are {', '.join(names)}."
        )


def create_engine(options: EngineOptions) -> Engine:
    check_engine_name(options.name)
    create: EngineFactory = import_module(f"reviewlint.engines.{options.name}").create
    return create(options)
