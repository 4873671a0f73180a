"""Log the pinned CLIs in to the mock API, as a user would to a provider of their own."""

import shlex
from pathlib import Path

from tests.engines.desk import write_files

BIN = Path(__file__).parents[2] / ".tools/engines/node_modules/.bin"
MODELS = {
    "claude": "sonnet",
    "codex": "gpt-5.5",
    "opencode": "mock/team/m1",
    "gemini": "gemini-2.5-pro",
    "pi": "mock/team/m1",
}


def log_in(home, url):
    """Fill a throw-away home directory, and return the variables that go with it."""
    opencode = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "{env:MOCK_KEY}"},
        "models": {"team/m1": {}},
    }
    pi = {
        "baseUrl": f"{url}/v1",
        "api": "openai-completions",
        "apiKey": "$MOCK_KEY",
        "models": [{"id": "team/m1"}],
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
        # Update checks and telemetry end at the mock, which refuses them.
        "HTTPS_PROXY": url,
        "NO_PROXY": "127.0.0.1",
    }


def wrap(desk, program, **variables):
    """Give a CLI variables that reviewlint would not pass on, such as its vendor's address."""
    exports = shlex.join(f"{name}={value}" for name, value in variables.items())
    script = f'#!/bin/sh\nexport {exports}\nexec {shlex.quote(str(BIN / program))} "$@"\n'
    write_files(desk.root, {f"wrappers/{program}": script})
    (desk.root / "wrappers" / program).chmod(0o755)
    desk.env["PATH"] = f"{desk.root / 'wrappers'}:{desk.env['PATH']}"
