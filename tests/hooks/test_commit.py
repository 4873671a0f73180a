"""Real commits, through pre-commit and prek."""

import socket

from tests.hooks.installing import CONFIG
from tests.hooks.project import NO_HOOKS
from tests.support.model import HANG, Http, finding
from tests.support.repos import Repo, clean, flawed


def test_a_defect_blocks_and_its_fix_passes(project, repo):
    before = repo.git("rev-parse", "HEAD")
    repo.stage({"src/app.py": flawed("app", 9)})
    blocked = project.commit(cwd=repo.root / "src")
    assert not blocked.passed
    assert "src/app.py:9" in blocked.said
    assert "anyway" not in blocked.said
    assert repo.git("rev-parse", "HEAD") == before

    repo.stage({"src/app.py": clean("app", 9)})
    passed = project.commit()
    assert passed.passed
    assert "Clean: 1 file reviewed" in passed.said
    assert repo.git("rev-parse", "HEAD~") == before


def test_reviews_exactly_what_the_commit_will_hold(project, repo):
    project.unreviewed({"a.py": clean("a", 8), "b.py": clean("b", 9)})
    repo.stage({"a.py": flawed("a", 8)})
    repo.write({"a.py": clean("a", 8), "b.py": flawed("b", 9), "untracked.py": flawed("u", 7)})
    assert not project.commit().passed
    assert project.places == {("a.py", 8)}

    assert not project.commit("--all").passed
    assert project.places == {("b.py", 9)}

    repo.write({"README.md": "Another line.\n"})
    assert project.commit("README.md").passed
    assert project.files == {"README.md": "reviewed"}
    assert repo.git("status", "--short").split("\n") == ["MM a.py", " M b.py", "?? untracked.py"]


def test_a_merge_answers_only_for_its_own_lines(project, repo):
    project.unreviewed({"both.py": "x = 0\n"})
    repo.git("switch", "--quiet", "--create", "side")
    project.unreviewed({"both.py": "x = 1\n", "theirs.py": flawed("theirs", 8)})
    repo.git("switch", "--quiet", "main")
    project.unreviewed({"both.py": "x = 2\n"})
    repo.git("merge", "side", status=1)
    repo.stage({"both.py": flawed("both", 7)})
    assert not project.commit().passed
    assert project.places == {("both.py", 7)}

    repo.stage({"both.py": "x = 3\n"})
    assert project.commit().passed
    assert project.files == {"both.py": "reviewed"}


def test_a_linked_worktree(project, repo, tmp_path):
    repo.git(*NO_HOOKS, "worktree", "add", "--quiet", str(tmp_path / "linked"))
    repo.stage({"main_only.py": flawed("main", 7)})
    linked = project.at(tmp_path / "linked")
    linked.repo.stage({"app.py": flawed("app", 8)})
    assert not linked.commit().passed
    assert linked.places == {("app.py", 8)}


def test_a_first_commit(project, tmp_path):
    fresh = project.at(Repo.init(tmp_path / "fresh").root)
    fresh.repo.stage({CONFIG: project.installation.config(), "app.py": flawed("app", 8)})
    assert fresh.execute(project.runner, "install").passed
    assert not fresh.commit().passed
    assert fresh.places == {("app.py", 8)}


def test_a_commit_that_only_deletes_goes_to_the_model_at_low_effort(project, repo, model):
    project.unreviewed({"auth.py": "check_permissions()\n"})
    model.finds(finding("auth.py", "check_permissions()", content="Nothing checks permissions."))
    repo.git("rm", "--quiet", "auth.py")
    blocked = project.commit()
    assert not blocked.passed
    assert "Nothing checks permissions." in blocked.said
    assert project.reports[-1]["manifest"]["effort"] == "low"
    assert [asked.files for asked in model.asked_for("findings")] == [["auth.py"]]


def test_configured_settings_count_and_findings_below_the_gate_show(project, repo):
    project.unreviewed({".reviewlint/config.toml": 'effort = "high"\n'})
    project.configure("- id: reviewlint\n  args: [--fail-on, never]")
    repo.stage({"app.py": flawed("app", 8)})
    passed = project.commit()
    assert passed.passed
    assert "app.py:8" in passed.said
    assert project.reports[-1]["manifest"]["effort"] == "high"


def test_more_files_than_a_command_line_holds_are_one_review(project, repo):
    directory = "/".join(["d" * 200] * 4)
    files = {f"{directory}/{number}.txt": f"{number}\n" for number in range(200)}
    repo.stage({**files, "app.py": flawed("app", 8)})
    blocked = project.commit()
    assert not blocked.passed
    assert len(project.reports) == 1
    assert project.files == dict.fromkeys([*files, "app.py"], "reviewed")
    assert project.runner == "prek" or "share its verdict" in blocked.said
    assert not project.commit().passed


def test_an_outage_blocks_in_words_that_are_no_finding(project, repo, model):
    model.always(Http(503, headers={"Retry-After": 0}))
    repo.stage({"app.py": clean("app", 8)})
    blocked = project.commit()
    assert not blocked.passed
    assert "Blocked because the review did not finish. That is not a finding." in blocked.said
    assert ("SKIP=reviewlint git commit" in blocked.said) == (project.runner == "pre-commit")
    assert "blocking" not in blocked.said
    assert project.follow(blocked, "To commit anyway: ", "-m", "Forced").passed
    assert repo.git("log", "-1", "--format=%s") == "Forced"


def test_offline_fails_without_waiting_for_the_deadline(repo, run, model):
    repo.stage({"app.py": clean("app", 8)})
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        result = run("hook", "--base-url", url)
    assert "cannot connect" in result.out and "deadline" not in result.out
    assert result.code == 3
    assert "To commit anyway: git commit --no-verify" in result.err


def test_the_deadline_ends_a_silent_engine(repo, run, model):
    model.always(HANG)
    repo.stage({"app.py": clean("app", 8)})
    result = run("hook", "--deadline", "1")
    assert result.code == 3
    assert "the deadline of 1 s passed" in result.out
    assert "To commit anyway" in result.err


def test_an_engine_that_cannot_start_says_how_to_commit_anyway(repo, run):
    repo.stage({"app.py": clean("app", 8)})
    result = run("hook", "--engine", "command", "--command", "no-such-reviewer")
    assert result.code == 2
    assert "Nothing was reviewed. To commit anyway: git commit --no-verify" in result.err


def test_the_post_commit_hook_returns_before_the_verdict(project, repo, run, model):
    project.configure("- id: reviewlint-detach\n  exclude: ^private/")

    def answer_once_released(asked):
        model.closing.wait(120)
        return {"findings": [finding("app.py", "x = 1")]} if asked.kind == "findings" else None

    model.script = answer_once_released
    repo.stage({"app.py": "x = 1\n", "private/plan.py": "hidden_name = 1\n"})
    committed = project.commit()
    assert committed.passed
    assert "There is no verdict yet" in committed.said
    assert run("verify", "last").code == 3

    model.closing.set()
    assert run("verify", "last", "--wait").code == 1
    assert project.reports[-1]["manifest"]["head"] == repo.git("rev-parse", "HEAD")
    assert "hidden_name" not in model.everything_sent


def test_the_entry_that_init_writes_works(project, repo, run):
    project.unreviewed({CONFIG: "# Our hooks\nrepos: []\n"})
    source = project.installation.directory / "source"
    assert run("init", "--hook", "--repo", source, "--rev", "v0.0.0").code == 0
    repo.stage({"app.py": flawed("app", 8)})
    assert not project.commit().passed
    assert project.places == {("app.py", 8)}
