import os
import pty
import shutil
import subprocess
import tomllib

import jsonschema
import pytest
from ruamel.yaml import YAML

from reviewlint.onboarding.hook_entry import with_hook
from tests.support.command import BIN, finish
from tests.support.repos import flawed

CHOICE = ("--engine", "openai", "--model", "m", "--base-url", "http://127.0.0.1:1/v1")


@pytest.fixture(autouse=True)
def no_engine_clis(repo, run, tmp_path):
    """`init` probes the CLIs on PATH, so it holds only git and bash."""
    (tmp_path / "bin").mkdir()
    for program in ("git", "bash"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    run.env["PATH"] = f"{tmp_path / 'bin'}{os.pathsep}{BIN}"


def test_init_saves_the_engine_for_the_user_and_policy_for_the_repository(repo, run):
    result = run("init", *CHOICE)
    assert "sends code to: 127.0.0.1:1" in result.out
    assert tomllib.loads((run.config_dir / "config.toml").read_text())["model"] == "m"
    assert tomllib.loads((repo.root / ".reviewlint/config.toml").read_text()) == {"fail_on": "high"}
    assert run.json("preview").json["engine"] == "openai"


def test_init_harms_nothing_that_is_there(repo, run):
    mine = '# Mine\nengine = "claude"\nmodel = "opus"\ntimeout = 5 # short\n'
    mine += "[auto_design_review]\nenabled = true\n"
    (run.config_dir / "config.toml").write_text(mine)
    kept = {"pyproject.toml": '[tool.reviewlint]\nfail_on = "low"\n', ".reviewlint/rules.yml": "{}"}
    repo.commit(kept)
    assert run("init", "--engine", "handoff").code == 0
    expected = mine.replace("engine =", "# engine =").replace("model =", "# model =")
    assert (run.config_dir / "config.toml").read_text() == f'engine = "handoff"\n{expected}'
    assert repo.git("status", "--porcelain") == ""


def test_init_chooses_no_engine_unless_asked(run):
    result = run("init", env={"OPENAI_API_KEY": "dummy"})
    assert "api.openai.com" in result.out and "No engine is chosen" in result.out
    assert not (run.config_dir / "config.toml").exists()


def test_init_asks_on_a_terminal(run):
    ours, theirs = pty.openpty()
    os.write(ours, b"anthropic\nsome-model\n")
    result = finish(run.start("init", stdin=theirs))
    assert (result.code, "Set ANTHROPIC_API_KEY" in result.out) == (0, True)
    saved = tomllib.loads((run.config_dir / "config.toml").read_text())
    assert saved == {"engine": "anthropic", "model": "some-model"}


def test_init_writes_the_hook_the_workflow_and_the_skill_once(repo, run):
    repo.commit({".pre-commit-config.yaml": "# Ours\nrepos: []\n"})
    args = (
        "init",
        "--hook",
        "--action",
        "--skill",
        "--repo",
        "https://github.com/o/r.git",
        "--rev",
        "v1",
    )
    assert run(*args).code == 0
    hooks = (repo.root / ".pre-commit-config.yaml").read_text()
    assert hooks.startswith("# Ours\n") and YAML().load(hooks)["repos"][0]["rev"] == "v1"
    assert "uses: o/r@v1" in (repo.root / ".github/workflows/reviewlint.yml").read_text()
    assert "reviewlint submit" in (repo.root / ".agents/skills/reviewlint/SKILL.md").read_text()
    repo.commit({})
    assert (run(*args).code, repo.git("status", "--porcelain")) == (0, "")


def test_the_schemas_accept_what_reviewlint_writes_and_refuse_a_typo(repo, run):
    run("init", "--yes")
    config, rules, report = (run("schema", kind).json for kind in ("config", "rules", "report"))
    jsonschema.validate(tomllib.loads((repo.root / ".reviewlint/config.toml").read_text()), config)
    jsonschema.validate(YAML().load(repo.root / ".reviewlint/rules.yaml"), rules)
    jsonschema.validate({"rules": [{"id": "a", "path": "*.py", "rule": "Text."}]}, rules)
    jsonschema.validate(run.json("check").json, report)
    for document, schema in (
        ({"fail_no": "low"}, config),
        ({"rules": [{"severity": "big"}]}, rules),
    ):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(document, schema)


def test_bash_completes_commands_and_options(run):
    script = run("completion", "bash").out + (
        "COMP_WORDS=(reviewlint check --sta); COMP_CWORD=2\n"
        '_reviewlint_completion reviewlint; echo "${COMPREPLY[@]}"'
    )
    env = {**run.env, "PATH": f"{run.env['PATH']}:/usr/bin:/bin"}
    assert subprocess.check_output(["bash", "-c", script], env=env, text=True) == "--staged\n"


def test_a_copy_of_unknown_origin_gets_a_local_hook_that_blocks(repo, run):
    repo.stage({".pre-commit-config.yaml": with_hook("", "", ""), "app.py": flawed("app", 8)})
    done = subprocess.run(
        [BIN / "pre-commit", "run"], cwd=repo.root, env=run.env, capture_output=True
    )
    assert (done.returncode, b"python-shell-injection" in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("name", "text"), [("prek.toml", "# Ours\n"), (".pre-commit-config.yml", "# Ours\nrepos: []\n")]
)
def test_the_hook_goes_into_the_file_that_prek_reads(repo, run, name, text):
    repo.commit({name: text})
    for _ in range(2):
        assert run("init", "--hook", "--repo", "https://example.invalid/r", "--rev", "v1").code == 0
    edited = (repo.root / name).read_text()
    assert (edited[:7], edited.count("example.invalid")) == ("# Ours\n", 1)
    assert not (repo.root / ".pre-commit-config.yaml").exists()
    subprocess.run([BIN / "prek", "validate-config", name], cwd=repo.root, env=run.env, check=True)


def test_the_workflow_sends_code_where_init_said(repo, run):
    run("init", *CHOICE, "--action")
    workflow = YAML().load(repo.root / ".github/workflows/reviewlint.yml")
    assert workflow["jobs"]["review"]["steps"][-1]["with"]["base-url"] == CHOICE[-1]


def test_init_saves_no_model_for_handoff(run):
    assert run("init", "--engine", "handoff", "--model", "m").code == 2
    assert not (run.config_dir / "config.toml").exists()
