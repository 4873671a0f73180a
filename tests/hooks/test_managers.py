"""Real commits and pushes, under the real husky and lefthook."""

import os
import subprocess

import pytest

from tests.support.command import CHECKOUT
from tests.support.repos import Repo, clean, flawed

pytestmark = pytest.mark.managers
PUSH = "reviewlint hook --stage pre-push"
# As docs/hooks.md gives them.
FILES = {
    "husky": {".husky/pre-push": f'{PUSH} "$@"\n'},
    "lefthook": {
        "lefthook.yml": "pre-push:\n  scripts:\n    reviewlint: {runner: sh, use_stdin: true}\n",
        ".lefthook/pre-push/reviewlint": f'{PUSH} "$@"\n',
    },
}


@pytest.fixture(params=FILES)
def passes(request, repo, run, tmp_path):
    tools = CHECKOUT / ".tools/hooks/node_modules/.bin"
    env = run.env | {"PATH": f"{tools}{os.pathsep}{run.env['PATH']}"}

    def passes(*command):
        done = subprocess.run(command, cwd=repo.root, env=env, capture_output=True, text=True)
        print(done.stdout, done.stderr)
        assert not done.returncode or "python-shell-injection" in done.stdout + done.stderr
        return not done.returncode

    repo.write(FILES[request.param])
    assert run("init", "--hook").code == 0
    repo.commit({})
    repo.git("remote", "add", "origin", str(Repo.init(tmp_path / "remote", "--bare").root))
    repo.git("push", "-qu", "origin", "main")
    assert passes(*{"husky": ["husky"], "lefthook": ["lefthook", "install"]}[request.param])
    return passes


def test_commits(repo, passes):
    repo.stage({"a.py": flawed("a", 9)})
    assert not passes("git", "commit", "-m", "Add")
    repo.stage({"a.py": clean("a", 9)})
    assert passes("git", "commit", "-m", "Add")
    repo.git("rm", "-q", "a.py")
    assert passes("git", "commit", "-m", "Remove")
    assert len(list(repo.root.glob(".git/reviewlint/reports/*.json"))) == 3


@pytest.mark.parametrize("checked_out", ["topic", "main"])
def test_pushes(repo, passes, checked_out):
    for text, is_passing in ((flawed("a", 9), False), (clean("a", 9), True)):
        repo.git("switch", "-qC", "topic", "main")
        repo.stage({"a.py": text})
        repo.git("commit", "-qnm", "Add")
        repo.git("switch", "-q", checked_out)
        assert passes("git", "push", "origin", "topic") == is_passing
