"""What needs downloaded tools: the workflow linters, and the Action's install step."""

import os
import shutil
import subprocess

import pytest

from reviewlint.engines.registry import BUILTIN, ENGINES
from reviewlint.onboarding.gitlab_ci import starter_jobs
from reviewlint.onboarding.workflow import starter_workflow
from tests.github import events
from tests.github.recipes import recipes
from tests.support.command import CHECKOUT
from tests.support.repos import flawed

pytestmark = pytest.mark.linters

TOOLS = CHECKOUT / ".tools" / "linters" / "bin"
PLACEHOLDER = "OWNER/reviewlint@REF"


def lint(tool, *args, cwd=CHECKOUT):
    done = subprocess.run([TOOLS / tool, *args], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def write_workflows(repo, uses):
    texts = [
        *(starter_workflow(engine, None, PLACEHOLDER) for engine in (BUILTIN, *ENGINES)),
        starter_workflow("openai", "vendor/model:8b", PLACEHOLDER),
        *recipes("ci.md"),
        (CHECKOUT / ".github" / "workflows" / "ci.yml").read_text(),
    ]
    files = {
        f".github/workflows/{n}.yml": t.replace(PLACEHOLDER, uses) for n, t in enumerate(texts)
    }
    repo.write(files)
    return list(files)


def test_the_action():
    lint("check-jsonschema", "--builtin-schema", "vendor.github-actions", "action.yml")
    lint("zizmor", "--offline", "--strict-collection", "action.yml")


def test_workflows_are_valid_and_safe(repo):
    files = write_workflows(repo, f"OWNER/reviewlint@{'1' * 40}")
    lint("check-jsonschema", "--builtin-schema", "vendor.github-workflows", *files, cwd=repo.root)
    lint("zizmor", "--offline", "--strict-collection", *files, cwd=repo.root)


def test_workflows_fit_the_inputs_of_the_action(repo):
    """actionlint reads action.yml only where a workflow uses it by path."""
    shutil.copy(CHECKOUT / "action.yml", repo.root)
    lint("actionlint", *write_workflows(repo, "./"), cwd=repo.root)


@pytest.mark.parametrize("engine", [BUILTIN, "openai", "claude"])
def test_the_gitlab_jobs(tmp_path, engine):
    (tmp_path / "ci.yml").write_text(starter_jobs(engine, None, "SOURCE@REF"))
    lint("check-jsonschema", "--builtin-schema", "vendor.gitlab-ci", tmp_path / "ci.yml")


def test_the_install_step_takes_nothing_from_the_checkout(action, repo, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    modules = ("pip", "venv", "setup", "hatchling", "reviewlint")
    repo.commit({"run.py": flawed("run", 9), **{f"{name}.py": trap for name in modules}})
    action.installs = True
    # pip needs this machine's own settings to reach its index.
    pip_settings = {
        name: value
        for name, value in os.environ.items()
        if name.upper().startswith(("PIP_", "SSL_")) or name.upper().endswith("_PROXY")
    }
    run = action(events.pull_request(repo), pip_settings | {"PYTHONPATH": "."})
    assert (run.steps["install"], run.code, run.places) == (0, 1, {("run.py", 9)})
    assert not (tmp_path / "ran").exists()
