"""Real pushes, through pre-commit and prek."""

import pytest

from tests.hooks.installing import CONFIG
from tests.hooks.project import NO_HOOKS
from tests.support.model import Http
from tests.support.repos import Repo, clean, flawed
from tests.support.secrets import TOKEN


@pytest.fixture(autouse=True)
def remote(project, repo, tmp_path):
    project.configure("- id: reviewlint-push")
    remote = Repo.init(tmp_path / "remote", "--bare")
    repo.git("remote", "add", "origin", str(remote.root))
    return remote


def publish(repo):
    repo.git(*NO_HOOKS, "push", "--quiet", "origin", "main")


def test_a_defect_in_any_pushed_commit_blocks_and_its_fix_passes(project, repo, remote):
    project.unreviewed({"old.py": flawed("old", 7)})
    publish(repo)
    project.unreviewed({"app.py": flawed("app", 9)})
    project.unreviewed({"later.py": clean("later", 8)})
    assert not project.push("main").passed
    assert project.places == {("app.py", 9)}
    assert project.reports[-1]["manifest"]["effort"] == "medium"

    project.unreviewed({"app.py": clean("app", 9)})
    assert project.push("main").passed
    assert project.files == {"app.py": "reviewed", "later.py": "reviewed"}
    assert remote.git("rev-parse", "main") == repo.git("rev-parse", "HEAD")


def test_a_secret_that_a_later_commit_removes_still_blocks_the_push(project, repo):
    publish(repo)
    project.unreviewed({"app.py": f'T = "{TOKEN}"\n'})
    added = repo.git("rev-parse", "HEAD")
    project.unreviewed({"app.py": "T = None\n"})
    blocked = project.push("main")
    assert not blocked.passed
    assert f"Commit {added[:12]} added it" in blocked.said


def test_a_first_push_is_reviewed_whole_by_its_own_policy(project, repo):
    repo.git("switch", "--quiet", "--create", "first")
    policy = {".reviewlint/config.toml": 'exclude = ["legacy.py"]\n'}
    project.unreviewed({"app.py": flawed("app", 9), "legacy.py": flawed("legacy", 7), **policy})
    repo.git("switch", "--quiet", "main")
    blocked = project.push("first")
    assert not blocked.passed
    assert "all of it is reviewed" in blocked.said
    assert project.places == {("app.py", 9)}
    assert project.files[CONFIG] == "reviewed"


def test_a_new_branch_that_is_not_checked_out(project, repo):
    publish(repo)
    repo.git("switch", "--quiet", "--create", "topic")
    project.unreviewed({"app.py": flawed("app", 9)})
    repo.git("switch", "--quiet", "main")
    assert not project.push("topic").passed
    assert project.files == {"app.py": "reviewed"}


def test_a_forced_push_even_of_an_unrelated_history(project, repo):
    project.unreviewed({"app.py": clean("app", 9)})
    publish(repo)
    repo.stage({"app.py": flawed("app", 9)})
    repo.git(*NO_HOOKS, "commit", "--quiet", "--amend", "--no-edit")
    assert not project.push("--force", "main").passed
    assert project.files == {"app.py": "reviewed"}

    repo.git("checkout", "--quiet", "--orphan", "rewritten")
    project.unreviewed({})
    assert not project.push("--force", "rewritten:main").passed
    assert project.places == {("app.py", 9)}
    assert project.files["README.md"] == "reviewed"


def test_an_outage_says_how_to_push_anyway(project, repo, remote, model):
    model.always(Http(503, headers={"Retry-After": 0}))
    blocked = project.push("main")
    assert not blocked.passed
    assert project.follow(blocked, "To push anyway: ", "origin", "main").passed
    assert remote.git("rev-parse", "main") == repo.git("rev-parse", "HEAD")


def test_without_a_push_there_is_no_pass(project):
    refused = project.run("--hook-stage", "pre-push")
    assert not refused.passed
    assert "no push is under way" in refused.said
