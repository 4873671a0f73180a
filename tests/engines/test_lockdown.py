"""What an engine's process is given, and that it never outlives the run."""

import json
import os
import signal
import time
from pathlib import Path

import psutil
import pytest

from tests.engines.desk import CHECK, FOUND, write_files
from tests.support.command import finish

PROGRAMS = {name: name for name in ("claude", "codex", "opencode", "gemini", "pi", "copilot")}
PROGRAMS |= {"cursor": "cursor-agent", "command": "reviewer"}
DESCENDANTS = ["plain", "detached", "orphan"]
MODEL_KEYS = {"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "CURSOR_API_KEY"}
NEVER_PASSED = {
    *("GIT_AUTHOR_NAME", "GIT_ASKPASS", "GITHUB_TOKEN", "GH_TOKEN", "GITHUB_ENV", "INPUT_TOKEN"),
    *("ACTIONS_RUNTIME_TOKEN", "NPM_TOKEN", "AWS_SECRET_ACCESS_KEY", "ANTHROPIC_ADMIN_KEY"),
}


@pytest.fixture(autouse=True)
def command_is_set(desk):
    desk.env["REVIEWLINT_COMMAND"] = "reviewer"


def assert_nothing_is_left(desk):
    def is_running(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    assert desk.calls
    assert [kind for c in desk.calls for kind, pid in c["pids"].items() if is_running(pid)] == []
    assert list(desk.temp.iterdir()) == []


@pytest.mark.parametrize(
    ("engine", "keys", "files"),
    [
        ("claude", {"ANTHROPIC_API_KEY"}, set()),
        ("codex", {"OPENAI_API_KEY"}, set()),
        ("opencode", {"OPENAI_API_KEY"}, set()),
        ("gemini", {"GEMINI_API_KEY"}, {".gemini/settings.json", ".geminiignore"}),
        ("pi", {"OPENAI_API_KEY"}, set()),
        ("copilot", set(), set()),
        ("cursor", {"CURSOR_API_KEY"}, {".cursor/cli.json"}),
        ("command", MODEL_KEYS, set()),
    ],
)
def test_reviews_from_stdin_in_a_private_directory(desk, engine, keys, files):
    desk.stand_in(PROGRAMS[engine])
    desk.env |= dict.fromkeys(MODEL_KEYS | NEVER_PASSED, "dummy")

    result = desk.check(engine, "--model", "openai/team/m1")

    assert (result.code, result.places) == (1, FOUND)
    [call] = desk.calls
    assert "total / len(values)" in call["stdin"]
    assert "len(values)" not in json.dumps([call["arguments"], call["env"]])
    assert call["env"].keys() & (MODEL_KEYS | NEVER_PASSED) == keys
    assert (call["env"]["HOME"], call["env"]["PWD"]) == (str(desk.home), call["cwd"])
    assert (call["files"].keys(), call["mode"]) == (files, 0o700)
    assert Path(call["cwd"]).is_relative_to(desk.temp)
    assert_nothing_is_left(desk)


@pytest.mark.parametrize(
    ("engine", "file", "text"),
    [
        (
            "codex",
            ".codex/config.toml",
            'model_provider = "lab"\n[model_providers.lab]\nenv_key = "LAB_TOKEN"',
        ),
        ("opencode", ".config/opencode/opencode.jsonc", '{"apiKey": "{env:LAB_TOKEN}"} // ours'),
        ("pi", ".pi/agent/models.json", '{"apiKey": "$LAB_TOKEN"}'),
    ],
)
def test_a_key_named_in_the_clis_own_config_is_passed(desk, engine, file, text):
    desk.stand_in(engine)
    write_files(desk.home, {file: text})
    desk.env |= {"LAB_TOKEN": "dummy", "OTHER_TOKEN": "dummy"}
    desk.check(engine)
    assert desk.calls[0]["env"].keys() & {"LAB_TOKEN", "OTHER_TOKEN"} == {"LAB_TOKEN"}


@pytest.mark.parametrize("engine", PROGRAMS)
def test_only_copilot_gets_its_github_token(desk, engine):
    desk.stand_in(PROGRAMS[engine])
    desk.env["COPILOT_GITHUB_TOKEN"] = "dummy"
    desk.check(engine)
    assert ("COPILOT_GITHUB_TOKEN" in desk.calls[0]["env"]) == (engine == "copilot")


def test_copilot_gets_no_variable_that_grants_trust(desk):
    desk.stand_in("copilot")
    trust = {"COPILOT_ALLOW_ALL": "true", "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS": "true"}
    desk.env |= {**trust, "COPILOT_HOME": str(desk.home)}
    desk.check("copilot")
    [call] = desk.calls
    assert call["env"].keys().isdisjoint(trust)
    assert Path(call["env"]["COPILOT_HOME"]).is_relative_to(desk.temp)


def test_claude_gets_cloud_credentials_only_for_that_cloud(desk):
    desk.stand_in("claude")
    desk.env |= {"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_PROFILE": "work", "AZURE_CLIENT_ID": "x"}
    desk.check("claude")
    assert desk.calls[0]["env"].keys() & {"AWS_PROFILE", "AZURE_CLIENT_ID"} == {"AWS_PROFILE"}


def test_a_temporary_folder_inside_the_repository_is_not_used(desk):
    desk.stand_in("claude")
    (desk.cwd / "tmp").mkdir()
    desk.env["TMPDIR"] = str(desk.cwd / "tmp")
    assert desk.check("claude").code == 1
    assert Path(desk.calls[0]["cwd"]).is_relative_to(desk.home)


@pytest.mark.parametrize("entry", ["", ".", "tools", "{repo}"])
def test_a_program_in_the_repository_is_not_picked_up(desk, entry):
    desk.stand_in("claude", desk.cwd)
    desk.stand_in("claude", desk.cwd / "tools")
    desk.env["PATH"] = os.pathsep.join([entry.format(repo=desk.cwd), desk.env["PATH"]])
    result = desk.check("claude")
    assert (result.code, desk.calls) == (2, [])
    assert "`claude` is not on PATH" in result.err


def test_a_timeout_kills_the_whole_tree(desk):
    desk.stand_in("claude", children=DESCENDANTS, hang="before")
    result = desk.check("claude", "--timeout", "6")
    assert result.code == 3
    assert "claude timed out after 6 s" in result.out
    assert_nothing_is_left(desk)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_kills_the_whole_tree(desk, signal_number):
    desk.stand_in("claude", children=DESCENDANTS, hang="before")
    process = desk.start(*CHECK, "--engine", "claude")
    while not desk.calls and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(signal_number)
    assert finish(process).code == 130
    assert_nothing_is_left(desk)


def test_what_outlives_a_finished_program_is_killed(desk):
    desk.stand_in("cursor-agent", children=DESCENDANTS, hang="after")
    assert desk.check("cursor").places == FOUND
    assert_nothing_is_left(desk)


def test_a_daemon_that_holds_the_output_open_is_killed(desk):
    desk.stand_in("reviewer", children=["plain", "orphan"])
    assert desk.check("command").places == FOUND
    assert_nothing_is_left(desk)


@pytest.mark.parametrize(("engine", "limit"), [("command", "4 MiB"), ("pi", "32 MiB")])
def test_endless_output_is_cut_off(desk, engine, limit):
    desk.stand_in(PROGRAMS[engine], flood=True)
    result = desk.check(engine)
    assert result.code == 3
    assert f"over the limit of {limit}" in result.out
    assert_nothing_is_left(desk)
