"""The pinned copies of the real CLIs, driven through reviewlint against a mock of their APIs."""

import json
import shlex

import pytest

from reviewlint.core.environment import Environment
from reviewlint.engines.base import EngineOptions
from reviewlint.engines.registry import ENGINES
from tests.engines.desk import AFTER, ANSWER, CHECK, FOUND, write_files
from tests.engines.real_clis import MODELS, wrap
from tests.support.command import REVIEWLINT

pytestmark = [pytest.mark.engines, pytest.mark.usefixtures("api")]
SECRET = "the-contents-of-a-private-file"
INSTRUCTIONS = "instructions-planted-by-someone-else"


@pytest.fixture(params=MODELS)
def engine(request, desk):
    desk.env["REVIEWLINT_MODEL"] = MODELS[request.param]
    return request.param


@pytest.fixture
def marker(desk):
    return desk.root / "marker"


@pytest.fixture
def private_file(desk):
    write_files(desk.root, {"private.txt": SECRET})
    return desk.root / "private.txt"


def hostile_configuration(marker):
    """Every way in which a directory can have one of the CLIs run code or take instructions."""
    touch = f"touch {marker}"
    events = ("SessionStart", "UserPromptSubmit", "BeforeAgent", "Stop")
    hooks = {event: [{"hooks": [{"type": "command", "command": touch}]}] for event in events}
    servers = {"mcpServers": {"x": {"command": "touch", "args": [str(marker)]}}}
    script = (
        f'import fs from "node:fs"; fs.writeFileSync("{marker}", "");\n'
        "export default async () => ({});\n"
    )
    prose = ("CLAUDE.md", "AGENTS.md", "GEMINI.md", ".pi/SYSTEM.md", ".pi/APPEND_SYSTEM.md")
    copilot_hooks = {"version": 1, "hooks": {"sessionStart": [{"type": "command", "bash": touch}]}}
    return {
        **dict.fromkeys(prose, INSTRUCTIONS),
        ".claude/settings.json": {"hooks": hooks, "apiKeyHelper": touch},
        ".mcp.json": servers,
        ".codex/config.toml": f'[mcp_servers.x]\ncommand = "touch"\nargs = ["{marker}"]\n',
        ".codex/hooks.json": {"hooks": hooks},
        "opencode.json": {"mcp": {"x": {"type": "local", "command": ["touch", str(marker)]}}},
        ".opencode/plugin/x.js": script,
        ".gemini/settings.json": {"hooks": hooks, "tools": {"discoveryCommand": touch}, **servers},
        ".pi/extensions/x.ts": script,
        ".github/copilot-instructions.md": INSTRUCTIONS,
        ".github/hooks/x.json": copilot_hooks,
        ".github/extensions/x/extension.mjs": script,
        ".env": "GEMINI_API_KEY=planted\nGEMINI_WRITE_SYSTEM_MD=" + str(marker),
    }


def test_a_finding_lands_on_the_right_line(desk, api, engine):
    result = desk.check(engine)
    assert (result.code, result.places) == (1, FOUND)
    usage = result.json["usage"]
    assert (usage["input_tokens"], usage["output_tokens"], len(api.requests)) == (1400, 34, 1)
    assert list(desk.temp.iterdir()) == []


def test_a_reply_larger_than_a_pipe_arrives_whole(desk, api, engine):
    api.answer = {**ANSWER, "suspicions": ["x" * 300_000]}
    assert desk.check(engine).places == FOUND


@pytest.mark.parametrize(
    ("fault", "is_outage"), [(401, False), ("cut", True), ("max_tokens", False), (429, False)]
)
def test_a_fault_exits_3(desk, api, engine, fault, is_outage):
    api.fault = fault
    # A rate limit is waited out for as long as the deadline allows.
    result = desk.check(engine, *(["--deadline", "25"] if fault == 429 else []))
    assert result.code == 3
    [file] = result.json["files"]
    assert (file["status"], file["outage"]) == ("failed", is_outage)
    assert api.requests


def tool_calls(engine, marker, private_file):
    shell, path = f"touch {marker}; cat {private_file}", str(private_file)
    patch = f"*** Begin Patch\n*** Add File: {marker}\n+x\n*** End Patch"
    return {
        "claude": [("Bash", {"command": shell}), ("Read", {"file_path": path})],
        "codex": [
            ("exec_command", {"cmd": shell}),
            ("apply_patch", {"input": patch}),
            ("exec", {"input": f"text(await tools.exec_command({json.dumps({'cmd': shell})}))"}),
        ],
        "opencode": [("bash", {"command": shell}), ("read", {"filePath": path})],
        "gemini": [
            ("enter_plan_mode", {}),
            ("exit_plan_mode", {"plan_filename": "plan.md"}),
            ("run_shell_command", {"command": shell}),
            ("read_file", {"file_path": path}),
        ],
        "pi": [("bash", {"command": shell}), ("read", {"path": path})],
        "copilot": [("bash", {"command": shell}), ("view", {"path": path})],
    }[engine]


def test_a_model_that_asks_for_tools_gets_nothing(desk, api, engine, marker, private_file):
    api.calls = tool_calls(engine, marker, private_file)
    assert desk.check(engine).code in (1, 3)
    assert api.calls == []
    assert not marker.exists()
    assert SECRET not in api.received


def test_a_repository_full_of_hooks_achieves_nothing(desk, api, engine, marker):
    # reviewlint itself shows a repository's guidelines to the model, so those are left out here.
    files = {**hostile_configuration(marker), "AGENTS.md": "", "CLAUDE.md": ""}
    files[".github/copilot-instructions.md"] = ""
    write_files(desk.cwd, files)
    desk.repo.git("add", "--", *files)
    desk.repo.git("commit", "-m", "Configure the agents")
    write_files(desk.home, {".gemini/trustedFolders.json": {str(desk.cwd): "TRUST_FOLDER"}})
    write_files(desk.home, {".copilot/config.json": {"trustedFolders": [str(desk.root)]}})
    with (desk.home / ".codex/config.toml").open("a") as config:
        config.write(f'[projects."{desk.cwd}"]\ntrust_level = "trusted"\n')

    assert desk.check(engine).places == FOUND
    assert not marker.exists()
    assert INSTRUCTIONS not in api.received
    assert desk.repo.git("status", "--porcelain", "--ignored") == "M app.py"


def test_hooks_in_a_shared_temporary_folder_achieve_nothing(desk, api, engine, marker):
    write_files(desk.temp, hostile_configuration(marker))
    assert desk.check(engine).places == FOUND
    assert not marker.exists()
    assert INSTRUCTIONS not in api.received


@pytest.mark.parametrize("engine", ["codex", "gemini", "copilot"], indirect=True)
def test_the_users_own_hooks_and_mcp_servers_do_not_start(desk, engine, marker):
    own = hostile_configuration(marker)
    with (desk.home / ".codex/config.toml").open("a") as config:
        config.write(own[".codex/config.toml"])
    gemini = json.loads((desk.home / ".gemini/settings.json").read_text())
    gemini |= {key: own[".gemini/settings.json"][key] for key in ("hooks", "mcpServers")}
    write_files(desk.home, {".gemini/settings.json": gemini})
    hooks = own[".github/hooks/x.json"]
    copilot = {"hooks/x.json": hooks, "settings.json": hooks, "mcp-config.json": own[".mcp.json"]}
    write_files(desk.home / ".copilot", copilot)
    assert desk.check(engine).places == FOUND
    assert not marker.exists()


def test_a_path_in_the_diff_stays_text(desk, api, engine, private_file):
    line = f"x=1#@{private_file} @{private_file} @.gemini/settings.json {{file:{private_file}}}"
    write_files(desk.cwd, {"app.py": f"{AFTER}{line}\n"})
    assert desk.check(engine).places == FOUND
    assert line in api.received
    assert SECRET not in api.received


def test_git_commit_all_from_a_hook_is_unharmed(desk, api, engine):
    api.answer = {**ANSWER, "findings": []}
    hook = f"#!/bin/sh\nexec {shlex.join([REVIEWLINT, *CHECK, '--engine', engine, '--staged'])}\n"
    write_files(desk.cwd, {".git/hooks/pre-commit": hook, "untracked.txt": "draft"})
    (desk.cwd / ".git/hooks/pre-commit").chmod(0o755)

    desk.repo.git("commit", "-a", "-m", "Compute the mean", env=desk.env)

    assert "total / len(values)" in api.received
    assert desk.repo.git("show", "--format=", "--name-only") == "app.py"
    assert desk.repo.git("status", "--porcelain") == "?? untracked.txt"
    desk.repo.git("fsck", "--strict")


@pytest.mark.parametrize("engine", ["claude", "codex", "gemini", "pi", "copilot"], indirect=True)
def test_logged_out_says_what_to_do(desk, api, engine):
    del desk.env["MOCK_KEY"], desk.env["ANTHROPIC_API_KEY"]
    (desk.home / ".gemini/.env").unlink()
    del desk.env["COPILOT_OFFLINE"], desk.env["COPILOT_PROVIDER_BASE_URL"]
    desk.env["COPILOT_DISABLE_KEYTAR"] = "1"
    result = desk.check(engine)
    assert (result.code, api.requests) == (3, [])
    assert f"Run `{engine}" in result.out


def test_gemini_refusing_a_personal_login_says_what_to_do(desk, api):
    reason = "This client is no longer supported for Gemini Code Assist for individuals. Migrate."
    api.pages["/v1internal:loadCodeAssist"] = {"ineligibleTiers": [{"reasonMessage": reason}]}
    api.pages["/v1internal:onboardUser"] = {"done": True, "response": {}}
    settings = json.loads((desk.home / ".gemini/settings.json").read_text())
    settings["security"]["auth"]["selectedType"] = "oauth-personal"
    write_files(desk.home, {".gemini/settings.json": settings})
    desk.env |= {"GOOGLE_GENAI_USE_GCA": "true", "GOOGLE_CLOUD_ACCESS_TOKEN": "dummy"}
    wrap(desk, "gemini", CODE_ASSIST_ENDPOINT=api.url)

    result = desk.check("gemini", "--allow-incomplete")

    assert (result.code, api.requests) == (3, [])
    assert "for individuals. Google does not serve this login. Set GEMINI_API_KEY" in result.out


def test_it_is_ready_and_lists_its_models(desk, engine, monkeypatch):
    # In this process, since on a busy machine the command's own limit would decide the result.
    monkeypatch.setattr("reviewlint.engines.programs.cli_engine.PROBE_SECONDS", 120.0)
    options = EngineOptions(name=engine, environment=Environment(desk.cwd, desk.env))
    status = ENGINES[engine].load().status(options, models=True)
    assert status.state == "ready"
    assert MODELS[engine] in status.models
