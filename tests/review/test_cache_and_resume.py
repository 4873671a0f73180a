import os

import pytest

from reviewlint.llm import cache
from tests.support.command import finish
from tests.support.model import HANG, Http, finding
from tests.support.repos import many_lines

DOWN = Http(503, headers={"Retry-After": 0})


@pytest.fixture(autouse=True)
def three_groups(repo):
    repo.stage({f"d{n}/a.py": many_lines(f"d{n}", 900) for n in range(3)})


def test_an_unchanged_rerun_is_free_even_after_a_reworded_commit(repo, run, model):
    # Only in its own group: groups that verify the same finding would race for one cache entry.
    found = {"findings": [finding("d0/a.py", "d0_5 = compute(5, limit=6)")]}
    model.script = lambda a: found if a.kind == "findings" and "d0/a.py" in a.files else None
    repo.git("commit", "-qm", "First wording")
    first = run.json("check", "--commit", "HEAD")
    paid = len(model.requests)
    assert len(first.findings) == 1
    repo.git("commit", "-q", "--amend", "-m", "Second wording")
    second = run.json("check", "--commit", "HEAD", "--budget", "1")
    assert (second.findings, len(model.requests)) == (first.findings, paid)
    assert second.json["usage"]["cache_hits"] == 3
    assert second.json["usage"]["input_tokens"] == 0


def test_an_edit_pays_for_its_own_group(repo, run, model):
    run("check")
    repo.write({"d1/a.py": many_lines("d1", 901)})
    run("check")
    assert [asked.files for asked in model.requests[3:]] == [["d1/a.py"]]


@pytest.mark.parametrize(
    "args", [("--model", "other"), ("--profile", "design"), ("-b", "Why"), ("--no-cache",)]
)
def test_another_question_is_a_miss(run, model, args):
    run("check")
    run("check", *args)
    assert len(model.requests) == 6


def test_failures_and_damaged_entries_are_misses(repo, run, model):
    model.script = lambda asked: "prose" if "d0/a.py" in asked.files else None
    assert run("check").code == 3
    for number, file in enumerate(sorted((repo.root / ".git/reviewlint/cache").iterdir())):
        entry = file.read_bytes()
        file.write_bytes(entry[:20] if number % 2 else entry[:-3] + b" " + entry[-3:])
    model.always(None)
    assert run.json("check").json["usage"]["requests"] == 3


def test_a_killed_run_repeats_only_what_was_in_flight(run, model):
    model.script = lambda asked: HANG if len(model.requests) == 3 else None
    process = run.start("check", "--concurrency", "1")
    model.await_requests(3)
    process.kill()
    finish(process)
    assert (run("check").code, len(model.requests)) == (0, 4)


def test_two_runs_at_once_agree(run, model):
    model.finds(finding("d0/a.py", "d0_5 = compute(5, limit=6)"))
    one, other = map(finish, [run.start("check", "--format", "json") for _ in range(2)])
    assert (one.code, one.findings) == (other.code, other.findings) and one.code == 1
    assert run.json("check").json["usage"]["requests"] == 0


def test_a_cache_directory_that_a_change_can_fill_is_refused(repo, run, model):
    (repo.root / "linked").symlink_to("../elsewhere")
    repo.stage({"replies/planted.json": "{}"})
    for directory in ("replies", "linked/cache", "."):
        result = run("check", "--cache-dir", directory)
        assert (result.code, "tracked files" in result.err) == (2, True)


def test_the_cache_drops_what_was_used_longest_ago(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "CACHE_BYTES", 2 * 4096)
    replies, keys = cache.ReplyCache(tmp_path / "cache"), [letter * 32 for letter in "abc"]
    for age, key in enumerate(keys):
        replies.put(key, "{}")
        os.utime(tmp_path / "cache" / f"{key}.json", (age, age))
    (tmp_path / "cache/notes.json").write_text("mine")
    replies.get(keys[0])
    replies.trim()
    assert [replies.get(key) for key in keys] == ["{}", None, "{}"]
    assert (tmp_path / "cache/notes.json").exists()


def test_resume_redoes_only_the_failed_files_and_needs_no_cache(run, model):
    found = {"findings": [finding("d0/a.py", "d0_5 = compute(5, limit=6)")]}
    model.script = lambda a: (
        DOWN if "d2/a.py" in a.files else found if "d0/a.py" in a.files else None
    )
    assert run("check", "--staged", "--no-cache", "--no-filter").code == 3
    model.requests.clear()
    model.always(None)
    result = run.json("check", "--resume", "last", "--no-cache")
    assert [asked.files for asked in model.requests] == [["d2/a.py"]]
    assert (result.code, result.places) == (1, {("d0/a.py", 6)})
    assert set(result.files.values()) == {"reviewed"}


@pytest.mark.parametrize(
    ("args", "difference"),
    [
        (("--model", "other"), "model"),
        (("--engine", "anthropic"), "engine"),
        (("--effort", "low"), "effort"),
        (("--profile", "security"), "profile"),
        (("-b", "Why"), "background"),
        (("--exclude", "*.md"), "rules"),
        (("d0", "d1"), "content (d2/a.py)"),
    ],
)
def test_resume_refuses_and_names_what_differs(run, model, args, difference):
    model.always(Http(401))
    run("check")
    model.requests.clear()
    result = run("check", "--resume", "last", *args)
    assert (result.code, model.requests) == (2, [])
    assert f"that report: {difference}." in result.err
