"""The Action in a container job and on a self-hosted runner."""

import subprocess
from pathlib import Path

import pytest

from tests.github import events
from tests.support.command import CHECKOUT
from tests.support.repos import flawed

# Stands in for an interpreter. As a venv it copies itself, and it does nothing else.
PYTHON = """\
#!/bin/bash
{precondition} || exit 127
if [ "$3" = venv ]; then mkdir -p "$5/bin" && cp "$0" "$5/bin/python"; fi
if [ "$1" = --name ]; then echo {name}; fi
"""
NEEDS_ITS_LIBRARY = '[ -e "${LD_LIBRARY_PATH%%:*}/libpython3.12.so.1.0" ]'


@pytest.mark.parametrize("directory", [".", "src"])
def test_a_checkout_that_another_user_owns_is_reviewed(action, hub, repo, directory):
    repo.commit({"src/run.py": flawed("run", 9)})
    env = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    event = events.pull_request(repo)
    run = action(event, env, comments="true", working_directory=directory)
    assert (run.code, hub.places) == (1, [("src/run.py", 9)])
    elsewhere = action(event, env | {"GITHUB_WORKSPACE": ""})
    assert "dubious ownership" in elsewhere.annotations("error")[0]


def test_the_label_keeps_uploads_apart(action, repo):
    repo.commit({"run.py": flawed("run", 9)})
    (upload,) = action(events.pull_request(repo), upload_sarif="true", label="security").uploads
    assert upload["runs"][0]["automationDetails"]["id"] == "reviewlint/security/"


@pytest.mark.parametrize(
    ("set_up", "own", "chosen"),
    [
        pytest.param(NEEDS_ITS_LIBRARY, "true", "set-up", id="outside the usual tool cache"),
        pytest.param("false", "true", "own", id="built for another system"),
        pytest.param(None, "true", "own", id="no build"),
        pytest.param(None, "false", None, id="no python at all"),
    ],
)
def test_the_install_step_finds_a_python_that_runs(tmp_path, set_up, own, chosen):
    def interpreter(name, program, precondition):
        (file := tmp_path / name / "bin" / program).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(PYTHON.format(name=name, precondition=precondition))
        file.chmod(0o755)
        return str(file)

    (tmp_path / "set-up/lib").mkdir(parents=True)
    (tmp_path / "set-up/lib/libpython3.12.so.1.0").touch()
    for program in ("python", "python3"):
        interpreter("own", program, own)
    env = {
        "PYTHON": interpreter("set-up", "python", set_up) if set_up else "",
        "PATH": f"{tmp_path}/own/bin:/usr/bin:/bin",
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_ACTION_PATH": str(CHECKOUT),
        "GITHUB_OUTPUT": str(tmp_path / "output"),
    }
    script = CHECKOUT / "scripts/install_action.sh"
    done = subprocess.run(["bash", script], env=env, capture_output=True, text=True)
    if not chosen:
        assert (done.returncode, "Put Python 3.11 or later" in done.stdout) == (2, True)
        return
    python = Path(env["GITHUB_OUTPUT"]).read_text().strip().removeprefix("python=")
    assert subprocess.check_output([python, "--name"], text=True) == f"{chosen}\n"
