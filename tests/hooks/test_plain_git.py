"""Real commits and pushes, with no runner in between."""

import os
import shutil
import subprocess

import pytest

from tests.support.repos import Repo, clean, flawed
from tests.support.secrets import TOKEN


@pytest.fixture
def git(repo, run):
    """Whether a command passes its hooks."""
    return lambda *args: (
        subprocess.run(["git", *args], cwd=repo.root, env=run.env, capture_output=True).returncode
        == 0
    )


@pytest.fixture
def pushing(repo, tmp_path):
    repo.git("remote", "add", "origin", str(Repo.init(tmp_path / "remote", "--bare").root))
    repo.git("push", "-qu", "origin", "main")
    repo.write({".git/hooks/pre-push": '#!/bin/sh\nexec reviewlint hook --stage pre-push "$@"\n'})
    (repo.root / ".git/hooks/pre-push").chmod(0o755)


@pytest.mark.usefixtures("pushing")
def test_every_ref_is_reviewed(repo, git):
    for name, text in (("a", clean("a", 9)), ("b", flawed("b", 9))):
        repo.git("switch", "-qc", name, "main")
        repo.commit({f"{name}.py": text})
    repo.git("tag", "-am", "Tag", "v1")
    repo.git("switch", "-q", "main")
    assert not git("push", "origin", "a", "b") and not git("push", "origin", "v1")
    assert git("push", "origin", "a") and git("push", "origin", "a") and git("push", "origin", ":a")


@pytest.mark.usefixtures("pushing")
@pytest.mark.parametrize("how", ["rebase", "merge"])
def test_what_the_remote_has_already_does_not_block(repo, git, how):
    repo.git("switch", "-qc", "topic")
    repo.commit({"a.py": clean("a", 9)})
    assert git("push", "origin", "topic")
    repo.git("switch", "-q", "main")
    repo.commit({"old.py": flawed("old", 9), "key.py": f"K = '{TOKEN}'\n"})
    repo.commit({"key.py": "K = None\n"})
    assert not git("push") and git("push", "--no-verify")
    repo.git("switch", "-q", "topic")
    repo.git(how, "-q", "main")
    repo.commit({"b.py": flawed("b", 9)})
    assert not git("push", "-f", "origin", "topic")
    repo.commit({"b.py": clean("b", 9)})
    assert git("push", "-f", "origin", "topic")


@pytest.mark.usefixtures("pushing")
@pytest.mark.parametrize(
    "line",
    [
        "cat >/dev/null; reviewlint hook --stage pre-push",
        "reviewlint hook --stage pre-push </dev/null",
    ],
)
def test_without_gits_input_nothing_passes_unread(repo, git, line):
    repo.write({".git/hooks/pre-push": f"#!/bin/sh\n{line}\n"})
    repo.commit({"a.py": flawed("a", 9)})
    assert not git("push")


@pytest.mark.parametrize(
    ("hooks_path", "files"),
    [
        (None, {}),
        (None, {".git/hooks/pre-commit": "#!/bin/bash\nexec touch ran\n"}),
        (".githooks", {}),
        (".githooks", {".githooks/pre-commit": "#!/usr/bin/env bash\ntouch ran\nexit 0\n"}),
    ],
)
def test_init_gates_commits(repo, run, git, hooks_path, files):
    repo.configure({"core.hooksPath": hooks_path} if hooks_path else {})
    repo.write(files)
    assert run("init", "--hook").code == run("init", "--hook").code == 0
    repo.stage({"a.py": flawed("a", 9)})
    assert not git("commit", "-m", "Add")
    repo.stage({"a.py": clean("a", 9)})
    assert git("commit", "-m", "Add") and (repo.root / "ran").exists() == bool(files)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lefthook.yml", "# Nothing yet\n"),
        (
            "lefthook.yml",
            "pre-commit:\r\n   piped: true\r\n   commands:\r\n      a:\r\n         run: b\r\n",
        ),
        (
            ".lefthook.yaml",
            "pre-commit:\n  jobs:\n    - run: make\npre-push:\n  commands:\n    a:\n      run: b\n",
        ),
        ("lefthook.toml", "[pre-commit.commands.lint]\nrun = 'make'\n"),
        (".husky/pre-commit", "npx lint-staged\n"),
    ],
)
def test_init_only_adds_to_a_managers_file(repo, run, name, text):
    repo.write({name: text})
    assert run("init", "--hook").code == run("init", "--hook").code == 0
    edited = (repo.root / name).read_bytes().decode()
    assert edited.count("reviewlint hook") == 1 and set(text.splitlines(True)) <= set(
        edited.splitlines(True)
    )
    assert not (repo.root / ".pre-commit-config.yaml").exists()


def test_a_runners_config_is_read_as_the_runner_reads_it(repo, run):
    repo.commit({".pre-commit-config.yaml": "exclude: nothing\nexclude: ^a\nrepos: []\n"})
    repo.stage({"a.py": flawed("a", 9), "b.py": "b = 1\n"})
    assert run.json("hook", env={"PRE_COMMIT": "1"}).files["a.py"] == "excluded"


def test_a_teammates_clone_is_gated_whatever_is_on_its_path(repo, run, git):
    assert run("init", "--hook").code == 0
    (repo.root / ".git/hooks/pre-commit").unlink()
    assert "a plain git hook" in run("init", "--hook").out
    run.env["PATH"] = os.path.dirname(shutil.which("git"))
    repo.stage({"a.py": flawed("a", 9)})
    assert not git("commit", "-qm", "Bad")
    repo.stage({"a.py": clean("a", 9)})
    assert git("commit", "-qm", "Good")


def test_a_fix_or_a_dismissal_that_is_not_staged_is_pointed_out(repo, run):
    repo.stage({"a.py": flawed("a", 9)})
    repo.write({"other.py": "a = 1\n"})
    assert "Unstaged" not in run("hook").err
    assert run("dismiss", "a.py:9", "--reason", "Safe here").code == 0
    repo.write({"a.py": clean("a", 9)})
    result = run("hook")
    assert result.code == 1
    assert "Unstaged edits to .reviewlint/dismissed.toml, a.py do not count" in result.err


@pytest.mark.parametrize("option", ["--action", "--gitlab", "--skill", "--agent=codex"])
def test_what_init_writes_passes_the_hook(repo, run, git, option):
    assert run("init", "--hook", option).code == 0
    assert git("add", ".") and git("commit", "-qm", "Review with reviewlint")
