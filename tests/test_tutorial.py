"""The commands of the tutorial and the README, run as a reader would paste them."""

import re
import subprocess
from typing import NamedTuple

import pytest

from tests.support.command import CHECKOUT
from tests.support.model import finding, lookup

README = (CHECKOUT / "README.md").read_text(encoding="utf-8")
TUTORIAL = (CHECKOUT / "docs/tutorial.md").read_text(encoding="utf-8")
INSTALL = "pipx install .\n"
FINDING = finding(
    "prices.py",
    "    return sum(prices) / len(prices)",
    title="An empty cart now divides by zero",
    content="The guard for an empty list is gone, so `summary()` raises ZeroDivisionError.",
    evidence=[
        {"path": "cart.py", "code": "def summary(prices=()):", "note": "a cart starts out empty"},
        {"path": "prices.py", "code": "-    if not prices:", "note": "the old guard"},
    ],
)


class Step(NamedTuple):
    commands: str
    # From the opening of the block, as in "```sh exit=1".
    code: int
    # The text block that follows it, if any.
    shown: str


def steps_of(page):
    steps = []
    for kind, code, body in re.findall(r"(?ms)^```(\w+)(?: exit=(\d+))?\n(.*?)^```$", page):
        if kind == "sh":
            steps.append(Step(body, int(code or 0), ""))
        elif kind == "text":
            assert not steps[-1].shown
            steps[-1] = steps[-1]._replace(shown=body)
    return steps


def matches(shown, printed):
    """`...` stands for any text, and on a line of its own for any number of lines."""
    parts = re.split(r"(?m)^\.\.\.\n|\.\.\.", shown)
    return re.fullmatch("(?s)" + ".*".join(map(re.escape, parts)), printed)


def investigate(asked):
    if asked.kind != "findings":
        return None
    if asked.round == 1:
        return {"findings": [], "lookups": [lookup("references", "average")]}
    return {"findings": [FINDING]}


@pytest.fixture
def paste(run, model, tmp_path):
    """Runs a step in one terminal, which keeps its directory and variables. No engine is chosen."""
    model.script = investigate
    env = {name: value for name, value in run.env.items() if name not in model.env}
    env |= {"OPENAI_BASE_URL": model.url, "STATE": str(tmp_path / "state")}
    env["PYTHONPATH"] = str(CHECKOUT)
    (tmp_path / "clone").mkdir()
    (tmp_path / "state").write_text("cd clone\n")
    keep = """trap '{ export -p; echo "cd \\"$PWD\\""; } >"$STATE"' 0"""

    def paste(step):
        commands = step.commands.replace(INSTALL, "reviewlint --version\n")
        done = subprocess.run(
            ["sh", "-ec", f'. "$STATE"\n{keep}\n{commands}'],
            cwd=tmp_path,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == step.code, commands + done.stdout
        assert not step.shown or matches(step.shown, done.stdout), commands + done.stdout
        return done.stdout

    return paste


def section(page, heading):
    return re.search(rf"(?ms)^## {re.escape(heading)}.*?(?=^## |\Z)", page)[0]


@pytest.mark.parametrize("has_key", [True, False])
def test_the_tutorial_does_what_it_says(paste, model, tmp_path, has_key):
    page = TUTORIAL if has_key else TUTORIAL.replace(section(TUTORIAL, "3."), "")
    for step in steps_of(page):
        asked_before = len(model.requests)
        paste(step)
        assert (len(model.requests) > asked_before) == ("check prices.py" in step.commands)
    assert ("def summary" in model.everything_sent) == has_key
    workflow = (tmp_path / "shop/.github/workflows/reviewlint.yml").read_text()
    assert ("secrets.OPENAI_API_KEY" if has_key else "engine: builtin") in workflow
    history = paste(Step("git status --short; git log --format=%s", 0, ""))
    assert history == "Review with reviewlint\nAdd the export\nStart the shop\n"


def test_the_readme_shows_a_real_finding_and_its_commands_work(paste, tmp_path):
    paste(steps_of(section(TUTORIAL, "2."))[0])
    unguarded = f"def average(prices):\n{FINDING['existing_code']}\n"
    (tmp_path / "shop/prices.py").write_text(unguarded)
    paste(Step("git commit -qam Simplify; export OPENAI_API_KEY=dummy-key", 0, ""))
    first, *others = steps_of(README[README.index("## Your first review") :])
    shown = re.search(r"(?s)```text\n(.*?)```", README)[1]
    verdict = paste(first._replace(code=1, shown=f"{shown}...")).splitlines()[-1]
    assert "$" in verdict, "the model has a known price"
    for step in others:
        paste(step)
    assert (tmp_path / "shop/.git/hooks/pre-commit").exists()
    assert (tmp_path / "shop/.github/workflows/reviewlint.yml").exists()
