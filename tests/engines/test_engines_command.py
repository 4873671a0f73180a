"""`reviewlint engines`."""

import json
import re

from reviewlint.core.environment import Environment
from reviewlint.engines.base import EngineOptions
from reviewlint.engines.programs.opencode import OpenCode
from tests.engines.mock_api import MockApi

PI_TABLE = "provider  model    context  max-out\nlab       team/m1  128K     16.4K"


def listing(desk, *arguments):
    """Each engine's lines, with the padding between columns turned into ` | `."""
    result = desk("engines", *arguments)
    assert (result.code, result.err) == (0, "")
    blocks = re.findall(r"(?m)^[* ] (\w+) +(.*(?:\n {3}.*)*)", result.out)
    return {name: re.sub(r"\s{2,}", " | ", text) for name, text in blocks}


def test_shows_the_state_of_every_engine(desk):
    desk.stand_in("claude", says={"status": [0, "{}"]})
    desk.stand_in("codex", says={"status": [1, "Not logged in"]})
    desk.stand_in("opencode", says={"list": [0, "0 credentials"]})
    desk.stand_in("pi", says={"--version": [0, "0.9.0"]})
    desk.stand_in("cursor-agent", says={"status": [0, "Not logged in"]})

    shown = listing(desk)

    assert {name: text.partition(" | ")[0] for name, text in shown.items()} == {
        "builtin": "ready",
        "openai": "not set up",
        "anthropic": "not set up",
        "claude": "ready",
        "codex": "logged out",
        "opencode": "installed",
        "cursor": "logged out",
        "gemini": "not installed",
        "pi": "too old",
        "copilot": "not installed",
        "command": "not set up",
        "handoff": "ready",
    }
    assert shown["claude"].startswith("ready | version 9.9.9 | sends code to: Anthropic")
    assert shown["codex"] == "logged out | version 9.9.9; run `codex login`"
    assert "Set OPENAI_API_KEY" in shown["openai"]
    assert desk.calls == []


def test_lists_models_on_request(desk):
    catalogue = {"models": [{"slug": "gpt-a"}, {"slug": "gpt-b", "visibility": "hide"}]}
    desk.env["GEMINI_API_KEY"] = "dummy"
    desk.stand_in("codex", says={"status": [0, ""], "models": [0, json.dumps(catalogue)]})
    desk.stand_in("opencode", says={"list": [0, "1 credentials"], "models": [0, "a/b/c:free"]})
    desk.stand_in("gemini", says={"--list-models": [0, "Models:\n\nauto (Auto)\n  Limit (1M)"]})
    desk.stand_in("pi", says={"--list-models": [0, PI_TABLE]})
    desk.stand_in("cursor-agent", says={"status": [0, ""], "models": [0, "Models\n\nc1 - C 1"]})

    shown = listing(desk, "--models")

    expected = {
        "codex": ["gpt-a"],
        "opencode": ["a/b/c:free"],
        "gemini": ["auto"],
        "pi": ["lab/team/m1"],
        "cursor": ["c1"],
    }
    assert {name: shown[name].split(" | ")[3:] for name in expected} == expected


def test_a_cli_that_hangs_is_given_up_on(desk):
    desk.stand_in("claude", says={"--version": [0, None]})
    assert listing(desk)["claude"].startswith("installed | no answer in 5 s")
    assert list(desk.temp.iterdir()) == []


def test_an_api_is_asked_only_for_models_and_only_with_its_own_key(desk):
    with MockApi() as api:
        desk.env |= {"REVIEWLINT_ENGINE": "openai", "REVIEWLINT_BASE_URL": f"{api.url}/v1"}
        desk.env |= {"REVIEWLINT_API_KEY_ENV": "LAB_KEY", "LAB_KEY": "dummy"}
        ready = f"ready | key in LAB_KEY | sends code to: {api.url.removeprefix('http://')}"
        assert (listing(desk)["openai"], api.listings) == (ready, [])

        shown = listing(desk, "--models")

    assert shown["openai"] == f"{ready} | team/lab/m1"
    assert shown["anthropic"].startswith("not set up")
    assert [headers["authorization"] for headers in api.listings] == ["Bearer dummy"]


def test_a_cli_can_be_run_for_its_stdout(desk, monkeypatch):
    monkeypatch.setattr("os.environ", desk.env)
    desk.stand_in("opencode", says={"export": [0, "é" * 100_000]}, fail=[1, "Error: no such id"])
    opencode = OpenCode(EngineOptions(name="opencode", environment=Environment.of_process()))
    assert opencode.run(["export"], timeout=60).stdout == "é" * 100_000 + "\n"
    failed = opencode.run(["other"], timeout=60)
    assert failed.exit_code == 1
    assert "no such id" in str(opencode.unexplained(failed))
