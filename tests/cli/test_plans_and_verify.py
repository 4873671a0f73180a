import json
import os
import signal
import threading

import pytest

from tests.support.model import HANG, Http, finding
from tests.support.repos import flawed

PLAN = "# Plan\n\nDrop the users table in `db/store.py`.\nShip on Friday without a test.\n"
REVIEW = ("scan", "--profile", "plan", "PLAN.md", "--effort", "low")


@pytest.fixture(autouse=True)
def plan(repo):
    repo.commit({"db/store.py": "TABLES = ['users']\n", "db/other.py": "UNNAMED = 1\n"})
    repo.write({"PLAN.md": PLAN})


@pytest.fixture
def release(model):
    """The model answers only once this is set."""
    event = threading.Event()
    model.script = lambda asked: None if event.wait(60) else HANG
    yield event
    event.set()


def detach(run, *args):
    result = run(*(args or REVIEW), "--detach")
    assert (result.code, "no verdict yet" in result.out) == (0, True), result.err
    return result.out.split()[0]


def test_a_plan_is_reviewed_with_the_files_that_it_names_and_revised(repo, run, model):
    model.finds(
        finding("PLAN.md", "Drop the users table", content="This loses data."),
        finding("PLAN.md", "Ship on Friday without a test.", content="Nothing is tested."),
    )
    assert (run(*REVIEW).code, run("verify", "last").code) == (1, 1)
    assert (
        "TABLES = ['users']" in model.requests[0].prompt and "UNNAMED" not in model.everything_sent
    )
    assert "holds no approved plan" in run("check", "--plan", "last").err

    repo.write({"PLAN.md": "# Plan\n\nArchive the users first.\nShip soon, still untested.\n"})

    def judge(asked):
        listed = asked.prompt.partition("# Candidates\n")[2].splitlines()
        ids = [int(line[0]) for line in listed if "loses data" in line]
        return {"verdicts": [{"id": n, "verdict": "dismiss", "reason": "archived"} for n in ids]}

    model.script = lambda asked: judge(asked) if asked.kind == "verdicts" else None
    result = run(*REVIEW, "--previous", "last")
    assert (result.code, "Nothing is tested" in result.out) == (1, True)
    assert "addressed: PLAN.md: high[review/bug] This loses data." in result.out


def test_a_change_is_reviewed_against_the_approved_text(repo, run, model):
    approved = detach(run)
    assert run("verify", approved, "--wait").code == 0
    repo.write({"db/store.py": "TABLES = []\n"})
    assert "note:" not in run("check", "db", "--plan", approved).out
    repo.write({"PLAN.md": "Anything goes.\n"})
    result = run("check", "db", "--plan", approved, "--no-cache")
    assert "PLAN.md has been edited since it was approved" in result.out
    assert "Drop the users table" in model.requests[-1].prompt
    assert "Anything goes" not in model.everything_sent


def test_an_edit_during_a_detached_review_makes_it_stale(repo, run, model, release):
    report = detach(run)
    running = run("verify", report)
    assert (running.code, running.out[:7]) == (3, "Running")
    repo.write({"PLAN.md": PLAN + "And then some.\n"})
    release.set()
    stale = run("verify", report, "--wait")
    assert (stale.code, stale.out.endswith("  - PLAN.md\n")) == (3, True)
    assert "And then some" not in model.everything_sent
    repo.write({"PLAN.md": PLAN})
    assert run("verify", report).code == 0


def test_a_newer_revision_supersedes_a_running_one(repo, run, model, tmp_path):
    model.script = lambda asked: None if "Second" in asked.prompt else HANG
    to_file = (*REVIEW, "--also", "json=../verdict.json")
    first = detach(run, *to_file)
    model.await_requests(1)
    repo.write({"PLAN.md": "Second revision.\n"})
    second = detach(run, *to_file)
    superseded = run("verify", first, "--wait")
    assert (superseded.code, second in superseded.out) == (3, True)
    assert [run("verify", name, "--wait").code for name in ("last", "../verdict.json")] == [0, 0]
    assert json.loads((tmp_path / "verdict.json").read_text())["plan"] == {
        "PLAN.md": "Second revision."
    }


def test_a_killed_review_is_reported_as_dead(repo, run, model, release):
    report = detach(run)
    model.await_requests(1)
    record = json.loads((repo.root / f".git/reviewlint/reports/{report}.run").read_text())
    os.kill(record["pid"], signal.SIGKILL)
    result = run("verify", "last", "--wait")
    assert (result.code, result.out[:4]) == (3, "Died")


def test_detach_reports_what_keeps_it_from_starting_and_runs_no_code_of_the_change(repo, run):
    repo.write({"reviewlint/__init__.py": "open('ran', 'w')\n"})
    result = run("check", "--detach", "--engine", "openai")
    assert (result.code, "OPENAI_API_KEY" in result.err) == (2, True)
    assert not (repo.root / "ran").exists()


def test_verify_follows_the_content_through_a_commit(repo, run):
    run("check", "-f", "json", "-o", "report.json")
    repo.git("add", "PLAN.md")
    repo.git("commit", "-qm", "Plan")
    assert run("verify", "report.json").code == 0
    repo.write({"new.py": "a = 1\n"})
    assert "new.py" in run("verify", "report.json").out


def test_a_reviewed_commit_is_stale_after_an_edit_or_another_commit(repo, run):
    repo.commit({})
    run("check", "--commit", "HEAD")
    assert run("verify", "last").code == 0
    repo.write({"PLAN.md": "Edited.\n"})
    assert run("verify", "last").code == 3
    repo.commit({"PLAN.md": PLAN, "bad.py": flawed("bad", 8)})
    assert "bad.py" in run("verify", "last").out


def test_neither_a_forgiven_outage_nor_one_shard_verifies(run, model):
    model.always(Http(503, headers={"Retry-After": 0}))
    assert (run("check", "--allow-incomplete").code, run("verify", "last").code) == (0, 3)
    assert (run("check", "--shard", "2/2").code, run("verify", "last").code) == (0, 3)


def test_ask_puts_a_question_with_the_same_context(run, model):
    model.finds(finding("PLAN.md", "Drop the users table", content="This loses data."))
    fingerprint = run.json(*REVIEW).findings[0]["fingerprint"]
    model.always({"answer": "Archive it first.\x1b[2J"})
    for about in ([fingerprint[:8]], []):
        result = run("ask", "last", *about, "What else could we do?")
        assert (result.code, result.out) == (0, "Archive it first.\\x1b[2J\n")
        expected = ("What else", "This loses data", "Ship on Friday", "TABLES")
        assert all(text in model.requests[-1].prompt for text in expected)
    assert run("ask", "last", "Why?", "--engine", "builtin").code == 2
    model.always(Http(401))
    assert run("ask", "last", "Why?").code == 3


def test_a_plan_outside_the_repository_is_reviewed_against_it(repo, run, model):
    (run.home / "plan.md").write_text(PLAN)
    report = detach(run, "scan", "--profile", "plan", run.home / "plan.md")
    assert run("verify", report, "--wait").code == 0
    assert "TABLES = ['users']" in model.requests[0].prompt
    assert "note:" not in run("check", "--plan", report).out
    (run.home / "plan.md").write_text("Anything goes.\n")
    assert run("verify", report).code == 3


def test_last_is_a_scan_of_another_directory_too(run):
    (run.home / "a.py").write_text(flawed("a", 8))
    assert (run("check").code, run("scan", run.home / "a.py").code) == (0, 1)
    assert (run("verify", "last").code, run("fix", "last").code) == (1, 2)


def test_only_a_model_approves_a_plan(run):
    assert (run(*REVIEW).code, run("verify", "last").code) == (0, 3)
    assert run("check", "--plan", "last").code == 2


def test_a_late_result_does_not_overwrite_a_foreground_one(repo, run, release, tmp_path):
    output = ("check", "-f", "json", "-o", "../r.json")
    report = run(*output, "--detach").json["id"]
    repo.write({"bad.py": flawed("bad", 8)})
    assert run(*output, "--engine", "builtin").code == 1
    release.set()
    assert [run("verify", name, "--wait").code for name in (report, "../r.json")] == [3, 1]


def test_ask_leaves_out_what_the_review_left_out(repo, run, model):
    repo.write({"private/notes.py": "WITHHELD = 1\n"})
    run(*REVIEW[:3], ".", "--exclude", "private/**", "--exclude", "db/store.py")
    model.always({"answer": "Yes."})
    assert run("ask", "last", "Anything?").code == 0
    assert "WITHHELD" not in model.everything_sent and "TABLES" not in model.everything_sent
