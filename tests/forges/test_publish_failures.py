"""How `publish` copes with a forge's limits and refusals, and with the wrong input."""

import json
import re

import pytest

from tests.forges.only import on_github
from tests.forges.stand_in import TOKEN, Refusal
from tests.github import events
from tests.support.repos import clean, flawed

FLAWED = {"run.py": flawed("run", 9)}


def test_its_own_comments_are_found_on_later_pages(push, publish, forge):
    forge.threads += [forge.comment("Nice.", "mona", path="a", line=1) for _ in range(250)]
    # A full page of these is larger than any reply may be.
    forge.comments += [forge.comment("x" * 65_536, "mona") for _ in range(101)]
    push(FLAWED)
    assert "0 new comments, 1 already there" in publish().out
    assert forge.writes == ["thread", "comment"]


def test_a_line_that_the_forge_does_not_show_moves_to_the_summary(push, forge):
    forge.unshown = {"huge.py"}
    first_page = {f"a{n}.txt": "Text.\n" for n in range(100)}
    assert push({**first_page, **FLAWED, "huge.py": flawed("huge", 8)}).code == 0
    assert forge.places == [("run.py", 9)]
    in_full, _, inline = forge.comments[0].text.partition("### In review comments")
    assert "`huge.py:8:5`" in in_full
    assert "`run.py:9:5`" in inline


def test_a_thread_that_is_refused_leaves_the_summary(push, forge):
    forge.instead["thread"] = [Refusal(forge.refusal_status, "was submitted too quickly")] * 2
    result = push(FLAWED)
    assert (result.code, forge.threads) == (0, [])
    assert re.search(r"summary comment only. Git.+ answered HTTP 4..: was submitted", result.err)
    assert "### Findings" in forge.comments[0].text


@on_github
def test_one_review_holds_all_the_comments(push, forge):
    push({**FLAWED, "other.py": flawed("other", 8)})
    assert forge.reviews == ["reviewlint: 2 new findings."]


def test_a_rate_limit_is_waited_out(push, forge):
    forge.instead["comment"] = [Refusal(429, "Too Many Requests", {"retry-after": 1})]
    result = push(FLAWED)
    assert (result.code, result.err, len(forge.threads), len(forge.comments)) == (0, "", 1, 1)


@on_github
@pytest.mark.parametrize(
    ("kind", "refusal"),
    [
        ("thread", Refusal(403, "You have exceeded a secondary rate limit", {"retry-after": 1})),
        (
            "query",
            Refusal(
                200,
                {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]},
                {"x-ratelimit-remaining": 0, "x-ratelimit-reset": 1},
            ),
        ),
    ],
)
def test_so_are_the_limits_that_github_reports_otherwise(push, forge, kind, refusal):
    forge.instead[kind] = [refusal]
    result = push(FLAWED)
    assert (result.code, result.err, len(forge.threads), len(forge.comments)) == (0, "", 1, 1)


@on_github
def test_a_long_rate_limit_is_not_taken_for_a_read_only_token(push, forge):
    forge.instead["thread"] = [Refusal(403, "secondary rate limit", {"retry-after": 3000})]
    result = push(FLAWED)
    assert result.code == 2
    assert "rate limit is used up. Run again in 3,000 s." in result.err


@pytest.mark.parametrize("kind", ["thread", "comment"])
def test_a_write_that_was_stored_despite_a_502_is_not_repeated(push, forge, kind):
    forge.after[kind] = [Refusal(502, "Server Error")]
    assert push(FLAWED).code == 0
    assert forge.writes == ["thread", "comment"]


def test_with_a_read_only_token_the_findings_go_to_the_log(push, forge):
    forge.may_comment = False
    result = push(FLAWED)
    assert result.code == 0
    assert re.search("it needs (`pull-requests: write`|the `api` scope)", result.err)
    assert ("run.py:9" if "GITLAB_CI" in forge.env else "::error file=run.py,line=9,") in result.out


def test_without_the_right_to_resolve_the_comment_still_says_so(push, publish, forge):
    forge.may_resolve = False
    push(FLAWED)
    assert "resolves a thread only for a token with" in push({"run.py": clean("run", 9)}).err
    assert forge.threads[0].text.startswith("**Resolved**")
    assert publish().err == ""


def test_a_report_of_an_older_commit_is_refused(push, publish, forge, repo):
    push(FLAWED)
    repo.commit({"README.md": "Edited.\n"})
    result = publish()
    assert result.code == 2
    assert f"the head of {forge.name} is {forge.head[:12]}" in result.err


@pytest.mark.parametrize(
    ("review", "args", "env", "problem"),
    [
        ("scan", (), {}, "not about commits"),
        ("check --from main --shard 1/2", (), {}, "one shard"),
        ("check --from main", (), {"token_variable": ""}, "Set GIT(HUB|LAB)_TOKEN"),
        ("check --from main", (), {"token_variable": "old"}, "HTTP 401: .* Check the token."),
        ("check --from main", (), {"repository_variable": ""}, "Pass --repo"),
        ("check --from main", ("--pr", "8"), {}, "Could not resolve to a PullRequest|HTTP 404"),
        ("check --from main", ("--label", "a --> b"), {}, "a label is"),
    ],
)
def test_wrong_input_is_explained(run, publish, forge, repo, review, args, env, problem):
    repo.commit(FLAWED)
    run(*review.split())
    result = publish(*args, env={getattr(forge, name): value for name, value in env.items()})
    assert (result.code, forge.writes) == (2, [])
    assert re.search(problem, result.err)


@on_github
def test_a_job_with_no_checkout_takes_the_number_from_its_event(run, forge, repo, tmp_path):
    repo.commit(FLAWED)
    run("check", "--from", "main", "--format", "json", "-o", tmp_path / "report.json")
    (tmp_path / "event.json").write_text(json.dumps(events.pull_request(repo).payload))
    env = forge.env | {"GH_TOKEN": TOKEN, "GITHUB_EVENT_PATH": "event.json"}
    for _ in range(2):
        assert run("publish", "report.json", cwd=tmp_path, env=env).code == 0
    assert forge.places == [("run.py", 9)]
