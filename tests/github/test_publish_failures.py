"""How `publish` copes with GitHub's limits and refusals, and with the wrong input."""

import json

import pytest

from tests.github import events
from tests.github.hub import BODY_LIMIT, TOKEN, Refusal
from tests.support.repos import clean, flawed

FLAWED = {"run.py": flawed("run", 9)}


def test_its_own_comments_are_found_on_later_pages(push, publish, hub):
    hub.threads += [hub.comment("Nice.", "mona", path="a", line=1) for _ in range(250)]
    # A full page of these is larger than any reply may be.
    hub.comments += [hub.comment("x" * BODY_LIMIT, "mona") for _ in range(101)]
    push(FLAWED)
    assert "0 new comments, 1 already there" in publish().out
    assert hub.writes == ["review", "comment"]


def test_a_line_that_github_refuses_moves_to_the_summary(push, hub):
    hub.unshown = {"huge.py"}
    first_page = {f"a{n}.txt": "Text.\n" for n in range(100)}
    assert push({**first_page, **FLAWED, "huge.py": flawed("huge", 8)}).code == 0
    assert (hub.reviews, hub.places) == (["reviewlint: 1 new finding."], [("run.py", 9)])
    in_full, _, inline = hub.comments[0].text.partition("### In review comments")
    assert "`huge.py:8:5`" in in_full
    assert "`run.py:9:5`" in inline


def test_a_review_that_is_refused_twice_leaves_the_summary(push, hub):
    hub.instead["review"] = [Refusal(422, "was submitted too quickly")] * 2
    result = push(FLAWED)
    assert (result.code, hub.threads) == (0, [])
    assert "summary comment only. GitHub answered HTTP 422: was submitted" in result.err
    assert "### Findings" in hub.comments[0].text


@pytest.mark.parametrize(
    ("kind", "refusal"),
    [
        ("review", Refusal(403, "You have exceeded a secondary rate limit", {"retry-after": 1})),
        ("comment", Refusal(429, "Too Many Requests", {"retry-after": 1})),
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
def test_a_rate_limit_is_waited_out(push, hub, kind, refusal):
    hub.instead[kind] = [refusal]
    result = push(FLAWED)
    assert (result.code, result.err, len(hub.threads), len(hub.comments)) == (0, "", 1, 1)


def test_a_long_rate_limit_is_not_taken_for_a_read_only_token(push, hub):
    hub.instead["review"] = [Refusal(403, "secondary rate limit", {"retry-after": 3000})]
    result = push(FLAWED)
    assert result.code == 2
    assert "rate limit is used up. Run again in 3,000 s." in result.err


@pytest.mark.parametrize("kind", ["review", "comment"])
def test_a_write_that_was_stored_despite_a_502_is_not_repeated(push, hub, kind):
    hub.after[kind] = [Refusal(502, "Server Error")]
    assert push(FLAWED).code == 0
    assert hub.writes == ["review", "comment"]


def test_a_read_only_token_gets_annotations_instead(push, hub):
    hub.may_write = set()
    result = push(FLAWED)
    assert result.code == 0
    assert "it needs `pull-requests: write`" in result.err
    assert result.out.startswith("::error file=run.py,line=9,")


def test_without_the_right_to_resolve_the_comment_still_says_so(push, publish, hub):
    hub.may_write = {"pull-requests"}
    push(FLAWED)
    assert "`contents: write`" in push({"run.py": clean("run", 9)}).err
    assert hub.threads[0].text.startswith("**Resolved**")
    assert publish().err == ""


def test_a_report_of_an_older_commit_is_refused(push, publish, hub, repo):
    push(FLAWED)
    repo.commit({"README.md": "Edited.\n"})
    result = publish()
    assert result.code == 2
    assert f"the head of octo/shop#7 is {hub.head[:12]}" in result.err


@pytest.mark.parametrize(
    ("review", "args", "env", "problem"),
    [
        ("scan", (), {}, "not about commits"),
        ("check --from main --shard 1/2", (), {}, "one shard"),
        ("check --from main", (), {"GITHUB_TOKEN": ""}, "Set GITHUB_TOKEN"),
        ("check --from main", (), {"GITHUB_TOKEN": "old"}, "Bad credentials. Check the token."),
        ("check --from main", (), {"GITHUB_REPOSITORY": ""}, "Pass --repo"),
        ("check --from main", ("--pr", "8"), {}, "Could not resolve to a PullRequest"),
        ("check --from main", ("--label", "a --> b"), {}, "a label is"),
    ],
)
def test_wrong_input_is_explained(run, publish, hub, repo, review, args, env, problem):
    repo.commit(FLAWED)
    run(*review.split())
    result = publish(*args, env=env)
    assert (result.code, hub.writes) == (2, [])
    assert problem in result.err


def test_a_job_with_no_checkout_takes_the_number_from_its_event(run, hub, repo, tmp_path):
    repo.commit(FLAWED)
    run("check", "--from", "main", "--format", "json", "-o", tmp_path / "report.json")
    (tmp_path / "event.json").write_text(json.dumps(events.pull_request(repo).payload))
    env = hub.env | {"GH_TOKEN": TOKEN, "GITHUB_EVENT_PATH": "event.json"}
    for _ in range(2):
        assert run("publish", "report.json", cwd=tmp_path, env=env).code == 0
    assert hub.places == [("run.py", 9)]
