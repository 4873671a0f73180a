"""A CLI that cannot be used gets one line that says what to do."""

import pytest

from tests.engines.desk import write_files


def reason(result):
    assert result.code == 3
    [file] = result.json["files"]
    return file["reason"]


@pytest.mark.parametrize(
    ("engine", "advice"),
    [
        ("claude", "npm install -g @anthropic-ai/claude-code"),
        ("codex", "npm install -g @openai/codex"),
        ("opencode", "npm install -g opencode-ai"),
        ("cursor", "https://cursor.com/cli"),
        ("gemini", "npm install -g @google/gemini-cli"),
        ("pi", "npm install -g @earendil-works/pi-coding-agent"),
        ("copilot", "npm install -g @github/copilot"),
    ],
)
def test_missing(desk, engine, advice):
    result = desk.check(engine)
    assert (result.code, result.out) == (2, "")
    [line] = result.err.splitlines()
    assert advice in line


@pytest.mark.parametrize(
    ("engine", "stderr"),
    [
        ("claude", "error: unknown option '--safe-mode'"),
        ("codex", "Error: Unknown feature flag: sleep_tool"),
        ("codex", "error: unexpected argument '--ignore-rules' found\n\nUsage: codex exec"),
        ("copilot", "error: unexpected argument '--usage-output-file' found"),
        ("gemini", "Unknown argument: admin-policy\nUsage: gemini [options] [command]"),
        ("opencode", "opencode run [message..]\n\nrun opencode with a message\n\nPositionals:"),
    ],
)
def test_too_old_is_not_tried_with_fewer_flags(desk, engine, stderr):
    desk.stand_in(engine, fail=[1, stderr])
    line = reason(desk.check(engine, "--allow-incomplete"))
    assert f"{engine} is too old to lock down" in line
    assert "Update it with `npm install -g" in line
    assert len(desk.calls) == 1


def test_an_old_pi_never_gets_the_prompt(desk):
    desk.stand_in("pi", says={"--version": [0, "0.73.1"]})
    assert "pi is too old to lock down (it is 0.73.1, not 1.0 or later)" in reason(desk.check("pi"))
    assert desk.calls == []


@pytest.mark.parametrize(
    ("engine", "program", "stderr", "advice"),
    [
        ("cursor", "cursor-agent", "Error: Authentication required.", "`cursor-agent login`"),
        ("pi", "pi", "Use /login to log into a provider. See:\n  docs", "`pi auth login PROVIDER`"),
        ("gemini", "gemini", "Please set an Auth method in your settings", "set GEMINI_API_KEY"),
        ("copilot", "copilot", "Error: No authentication information found.", "`copilot login`"),
    ],
)
def test_logged_out_is_neither_retried_nor_forgiven(desk, engine, program, stderr, advice):
    desk.stand_in(program, fail=[1, stderr])
    assert advice in reason(desk.check(engine, "--allow-incomplete"))
    assert len(desk.calls) == 1


@pytest.mark.parametrize(
    ("engine", "file", "words"),
    [
        ("codex", ".codex/config.toml", "config.toml cannot be read"),
        ("copilot", ".copilot/settings.json", "settings.json is not a JSON object"),
    ],
)
def test_a_broken_config_stops_the_run_before_it_starts(desk, engine, file, words):
    desk.stand_in(engine)
    write_files(desk.home, {file: "[mcp_servers"})
    result = desk.check(engine)
    assert (result.code, desk.calls) == (2, [])
    assert words in result.err


def test_a_program_that_cannot_be_executed(desk):
    desk.stand_in("claude").write_text("#!/no/such/interpreter\n")
    assert "claude could not be run" in reason(desk.check("claude"))
    assert list(desk.temp.iterdir()) == []
