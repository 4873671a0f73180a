"""Log the pinned CLIs in to the mock API, as a user would to a provider of their own."""

import shlex
from pathlib import Path

from reviewlint.core.environment import Environment
from reviewlint.engines.base import EngineOptions, Request
from reviewlint.engines.registry import create_engine
from tests.engines.desk import write_files

BIN = Path(__file__).parents[2] / ".tools/engines/node_modules/.bin"
MODELS = {
    "claude": "sonnet",
    "codex": "gpt-5.5",
    "opencode": "mock/team/m1",
    "gemini": "gemini-2.5-pro",
    "pi": "mock/team/m1",
    "copilot": "gpt-5.5",
}
SCHEMA = {"type": "object", "properties": {"findings": {"type": "array"}}}
REQUEST = Request(id="1", system="Review.", messages=("Code",), schema=SCHEMA, schema_name="x")
# Dollars for a million tokens.
_PRICES = {"input": 1, "output": 100}
_FREE_CACHE = {"cacheRead": 0, "cacheWrite": 0}


def log_in(home, url):
    """Fill a throw-away home directory, and return the variables that go with it."""
    opencode = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "{env:MOCK_KEY}"},
        "models": {"team/m1": {}, "thinker": {"reasoning": True, "cost": _PRICES}},
    }
    pi = {
        "baseUrl": f"{url}/v1",
        "api": "openai-completions",
        "apiKey": "$MOCK_KEY",
        "models": [
            {"id": "team/m1"},
            {"id": "thinker", "reasoning": True, "cost": {**_PRICES, **_FREE_CACHE}},
        ],
    }
    files = {
        ".codex/config.toml": 'model_provider = "mock"\n[model_providers.mock]\nname = "mock"\n'
        f'base_url = "{url}/v1"\nenv_key = "MOCK_KEY"\nwire_api = "responses"\n',
        ".config/opencode/opencode.json": {"provider": {"mock": opencode}},
        ".gemini/settings.json": {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        },
        ".gemini/.env": "GEMINI_API_KEY=dummy\n",
        ".pi/agent/models.json": {"providers": {"mock": pi}},
    }
    write_files(home, files)
    return {
        "MOCK_KEY": "dummy",
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_BASE_URL": url,
        "GOOGLE_GEMINI_BASE_URL": url,
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        # It unpacks 235 MB, which need not be done for every home.
        "COPILOT_PKG_CACHE_HOME": str(BIN.parents[1] / "copilot"),
        # Update checks and telemetry end at the mock, which refuses them.
        "HTTPS_PROXY": url,
        "NO_PROXY": "127.0.0.1",
    }


def create(desk, name, model, effort="medium", is_chosen=False):
    options = EngineOptions(
        name=name,
        environment=Environment(desk.cwd, desk.env),
        model=model,
        reasoning_effort=effort,
        reasoning_is_chosen=is_chosen,
    )
    return create_engine(options)


def wrap(desk, program, **variables):
    """Give a CLI variables that reviewlint would not pass on, such as its vendor's address."""
    exports = shlex.join(f"{name}={value}" for name, value in variables.items())
    script = f'#!/bin/sh\nexport {exports}\nexec {shlex.quote(str(BIN / program))} "$@"\n'
    write_files(desk.root, {f"wrappers/{program}": script})
    (desk.root / "wrappers" / program).chmod(0o755)
    desk.env["PATH"] = f"{desk.root / 'wrappers'}:{desk.env['PATH']}"


def use_github(desk, api):
    """Have Copilot use GitHub's models, played by the mock, rather than a provider of its own."""
    for name in ("COPILOT_OFFLINE", "COPILOT_PROVIDER_BASE_URL", "COPILOT_PROVIDER_API_KEY"):
        del desk.env[name]
    desk.env["COPILOT_DISABLE_KEYTAR"] = "1"
    wrap(desk, "copilot", COPILOT_DEBUG_GITHUB_API_URL=api.url, COPILOT_API_URL=api.url)
    efforts = {"reasoning_effort": ["low", "medium", "high", "xhigh"]}
    models = [
        {
            **dict.fromkeys(("id", "name", "version"), name),
            "model_picker_enabled": True,
            "supported_endpoints": ["/chat/completions"],
            "capabilities": {
                "type": "chat",
                "family": name,
                "limits": {"max_prompt_tokens": 128_000, "max_context_window_tokens": 200_000},
                "supports": {"streaming": True, "tool_calls": True, **more},
            },
        }
        for name, more in {"gpt-5.5": efforts, "claude-haiku-4.5": {}}.items()
    ]
    api.pages["/models"] = {"data": models}
    api.pages["/copilot_internal/user"] = {"login": "me", "chat_enabled": True, "cli_enabled": True}
