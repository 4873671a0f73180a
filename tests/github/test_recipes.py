"""The recipes of the docs and of `init --action`, run as they are written."""

import re
import subprocess

import pytest

from reviewlint.onboarding.workflow import starter_workflow
from tests.github import events
from tests.github.recipes import parsed, recipes
from tests.github.runner import ACTION
from tests.github.samples import AVERAGE, ZERO_DIVISION
from tests.support.command import CHECKOUT
from tests.support.repos import flawed, many_lines

FLAWED = {"run.py": flawed("run", 9)}
*ACTION_RECIPES, SHARDS_RECIPE = recipes("ci.md")
WORKFLOWS = [*ACTION_RECIPES, starter_workflow("anthropic", "a: b", "OWNER/reviewlint@REF")]
SHARDS = parsed(SHARDS_RECIPE)


def shell(script, cwd, env):
    return subprocess.run(["bash", "-ec", script], cwd=cwd, env=env, capture_output=True, text=True)


@pytest.mark.parametrize("text", WORKFLOWS, ids=["pull_request", "pull_request_target", "starter"])
def test_a_workflow_reviews_and_comments(action, hub, repo, model, text):
    workflow = parsed(text)
    checkout, step = workflow["jobs"]["review"]["steps"]
    assert checkout["with"] == {"persist-credentials": False}
    inputs = {name: str(value).lower() for name, value in step["with"].items()}
    assert step["with"]["api-key"] == "${{ secrets.ANTHROPIC_API_KEY }}"
    model.finds(ZERO_DIVISION)
    repo.commit({"app.py": AVERAGE})
    name = next(iter(workflow["on"]))
    event = events.pull_request(repo, name=name, fork=name == "pull_request_target")
    run = action(event, **inputs | {"api-key": "the-secret"})
    assert (run.code, hub.places) == (1, [("app.py", 3)])
    assert model.requests[0].headers["x-api-key"] == "the-secret"


def test_the_docs_list_every_input_and_output():
    rows = re.findall(r"(?m)^\| (`.*?) \|", (CHECKOUT / "docs" / "ci.md").read_text())
    assert set(re.findall(r"`([\w-]+)`", "".join(rows))) >= {*ACTION["inputs"], *ACTION["outputs"]}


def test_shards(run, hub, repo, model):
    repo.commit({**FLAWED, **{f"part{n}/code.py": many_lines(f"p{n}", 800) for n in range(3)}})
    review, gate = (
        next(step["run"] for step in job["steps"] if step.get("run", "").startswith("reviewlint"))
        for job in SHARDS["jobs"].values()
    )
    env = run.env | {"BASE": "main", "HEAD": "feature", "RUNNER_TEMP": str(run.temp)}
    for shard in SHARDS["jobs"]["shard"]["strategy"]["matrix"]["shard"]:
        shell(review, repo.root, env | {"SHARD": str(shard)})
    gated = shell(gate, run.temp, env)
    whole = run("check", "--from", "main", "--format", "github")
    assert (gated.returncode, gated.stdout) == (1, whole.out)
    (run.temp / "shard-2.json").unlink()
    assert shell(gate, run.temp, env).returncode == 3
