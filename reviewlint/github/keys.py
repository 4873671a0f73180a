"""Give the Action's `api-key` to the chosen engine."""

import os
from collections.abc import Mapping

from reviewlint.config.layers import user_settings
from reviewlint.core.errors import UserError
from reviewlint.engines.registry import BUILTIN

# Engines that serve many providers have no one variable, and take their key from the step's `env`.
KEY_VARIABLES = {
    "openai": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "claude": "ANTHROPIC_API_KEY",
    "codex": "CODEX_API_KEY",
    "cursor": "CURSOR_API_KEY",
    "gemini": "GEMINI_API_KEY",
}


def install_key(key: str, flags: Mapping[str, object]) -> str | None:
    """Put `key` where the engine looks for it. Returns that variable's name if it stays empty."""
    settings = user_settings(flags)
    engine = settings.engine.lower()
    variable = None if engine == BUILTIN else settings.api_key_env or KEY_VARIABLES.get(engine)
    if key and not variable:
        raise UserError(
            f"the {engine} engine takes no `api-key`. Name an engine that does "
            f"({', '.join(KEY_VARIABLES)}), or set its own variable under the step's `env`."
        )
    if key and variable:
        os.environ[variable] = key
    return variable if variable and not os.environ.get(variable, "").strip() else None
