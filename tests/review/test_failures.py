"""Whatever goes wrong with a model, the run is bounded and never passes."""

import json
import signal
import socket

import pytest

from tests.support.command import finish
from tests.support.model import CUT, DROP, HANG, TRICKLE, Http, Say, finding, lookup, streamed
from tests.support.repos import flawed, many_lines

EMPTY = '{"findings": []}'
OVERFLOW = {"error": {"type": "exceed_context_size_error", "message": "too large"}}


@pytest.fixture(autouse=True)
def change(repo):
    repo.write({"app.py": "ratio = total / count\n"})


def spread_over_groups(repo, groups):
    repo.write({f"d{n}/a.py": many_lines(f"d{n}", 900) for n in range(groups)})


@pytest.mark.parametrize(
    ("answer", "requests", "reason", "forgiven"),
    [
        ("Looks good to me!", 2, "invalid twice", False),
        ("", 2, "invalid twice", False),
        ("{}", 2, "invalid twice", False),
        ({"findings": None}, 2, "must be a list", False),
        ({"findings": [finding(severity="dire")]}, 2, "findings[0].severity", False),
        (f'{EMPTY} or rather {{"findings": [{{"path": ', 2, "cut short", False),
        (f"<think>{EMPTY}", 2, "invalid twice", False),
        (CUT, 1, "token limit", False),
        (Say(EMPTY, stop="length"), 1, "token limit", False),
        (Say(EMPTY, stop="content_filter"), 1, "refused", False),
        (Say(EMPTY, stop="refusal"), 1, "refused", False),
        (Say(EMPTY, stop="SAFETY"), 1, "refused", False),
        (Http(200, b"<html>"), 2, "no reply of this API", False),
        (Http(200, {"choices": []}), 2, "no reply of this API", False),
        (Http(200, b" " * 5_000_000), 1, "over the limit", False),
        (Http(200, {"error": {"code": 402, "message": "No credit"}}), 1, "billing", False),
        (Http(302, headers={"Location": "/elsewhere"}), 1, "base URL", False),
        (Http(400), 3, "HTTP 400", False),
        (Http(401, {"error": {"message": "Bad key dummy-key"}}), 1, "Bad key [MASKED]", False),
        (Http(404), 1, "Check the model", False),
        (Http(429, {"error": {"code": "insufficient_quota"}}), 1, "billing", False),
        (Http(500, OVERFLOW), 1, "--max-tokens", False),
        (Http(429, headers={"Retry-After": "3600"}), 1, "HTTP 429", False),
        (Http(500, headers={"Retry-After": "0"}), 3, "HTTP 500", True),
        (Say(EMPTY, lost_events=3), 3, "broke off", True),
        (streamed({"error": {"type": "server_error", "message": "Oops"}}), 3, "Oops", True),
        (DROP, 3, "broke", True),
        (HANG, 2, "timed out", True),
        (TRICKLE, 2, "timed out", True),
    ],
    ids=lambda value: str(value)[:24],
)
@pytest.mark.usefixtures("impatient")
def test_a_failure_exits_3_and_only_an_outage_is_forgiven(
    run, model, answer, requests, reason, forgiven
):
    model.always(answer)
    timeout = 3 if answer in (HANG, TRICKLE) else 60
    result = run.json("check", "--timeout", timeout, "--fail-on", "never")
    assert (result.code, result.json["status"], len(model.requests)) == (3, "incomplete", requests)
    assert reason in result.files["app.py"]
    assert run("merge", "last", "--allow-incomplete").code == (0 if forgiven else 3)


@pytest.mark.parametrize(
    "dressing",
    ["```json\n{}\n```", "Here it is: {} Anything else?", '<think>{{"findings": [ hm</think>{}'],
)
def test_a_reply_may_come_in_a_fence_or_amid_prose(run, model, dressing):
    model.always(dressing.format(json.dumps({"findings": [finding(code="ratio = total / count")]})))
    result = run.json("check", "--effort", "low", "--no-filter")
    assert (result.code, result.places, len(model.requests)) == (1, {("app.py", 1)}, 1)


def test_one_repair_says_what_was_wrong(run, model):
    model.script = lambda asked: None if len(model.requests) > 1 else {"findings": [{}]}
    assert run("check").code == 0
    assert "findings[0].content" in model.requests[1].prompt


@pytest.mark.parametrize("header", [{"Retry-After": "1.2"}, {"retry-after-ms": "1200"}])
def test_retry_after_is_honoured(run, model, header):
    model.script = lambda asked: None if len(model.requests) > 1 else Http(429, headers=header)
    assert run("check").code == 0
    assert model.requests[1].time - model.requests[0].time >= 1.2


def test_a_bad_key_stops_the_run_at_once(repo, run, model):
    spread_over_groups(repo, 6)
    model.script = lambda asked: Http(401) if len(model.requests) > 1 else HANG
    result = run.json("check", "--concurrency", "2")
    assert (result.code, len(model.requests)) == (3, 2)
    assert all("OPENAI_API_KEY" in reason for reason in result.files.values())


def test_one_failed_group_wins_over_findings_elsewhere(repo, run, model):
    spread_over_groups(repo, 2)
    repo.write({"bad.py": flawed("bad", 8)})
    model.script = lambda a: Http(500, headers={"Retry-After": 0}) if "d1/a.py" in a.files else None
    result = run.json("check")
    assert (result.code, result.places) == (3, {("bad.py", 8)})
    assert [path for path, state in result.files.items() if state != "reviewed"] == ["d1/a.py"]
    assert run("check", "--allow-incomplete").code == 1


def test_a_cut_reply_splits_the_group_and_a_rerun_goes_straight_to_the_halves(repo, run, model):
    repo.write({f"m{n}.py": f"value = {n}\n" for n in range(3)})
    model.script = lambda asked: CUT if len(asked.files) > 1 else None
    assert set(run.json("check").files.values()) == {"reviewed"}
    assert len(model.requests) == 7
    assert (run("check").code, len(model.requests)) == (0, 7)


def test_a_model_that_always_runs_out_is_not_asked_for_ever(repo, run, model):
    repo.write({f"m{n}.py": many_lines("m", 25) for n in range(32)})
    model.always(CUT)
    result = run.json("check")
    assert (result.code, "reviewed" in result.files.values()) == (3, False)
    assert len(model.requests) <= 12


def test_a_context_too_small_for_the_instructions_asks_for_a_larger_one(run, model):
    # From llama.cpp 9222.
    error = {
        "code": 400,
        "message": "request (815 tokens) exceeds the available context size (512 tokens), "
        "try increasing it",
        "type": "exceed_context_size_error",
        "n_prompt_tokens": 815,
        "n_ctx": 512,
    }
    model.always(Http(400, {"error": error}))
    result = run.json("check")
    assert (result.code, len(model.requests)) == (3, 1)
    assert "give the model more context" in result.files["app.py"]


def test_a_failed_second_round_is_incomplete_and_keeps_the_first(run, model):
    found = {"findings": [finding(code="ratio = total / count", severity="low")]}
    found["lookups"] = [lookup("references", "count")]
    model.script = lambda asked: found if asked.round == 1 else "no"
    result = run.json("check")
    assert (result.code, result.places) == (3, {("app.py", 1)})


def test_no_server_is_an_outage(run, model):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = run("check", "--base-url", f"http://127.0.0.1:{unused.getsockname()[1]}/v1")
    assert result.code == 3
    assert "cannot connect" in result.out and "Incomplete" in result.out


def test_the_deadline_covers_all_requests(repo, run, model):
    spread_over_groups(repo, 3)
    model.always(HANG)
    result = run.json("check", "--deadline", "2", "--concurrency", "1")
    assert result.code == 3
    assert all("deadline of 2 s" in reason for reason in result.files.values())


def test_a_run_over_budget_is_refused_before_any_request(repo, run, model):
    spread_over_groups(repo, 2)
    result = run("check", "--budget", "5000")
    assert (result.code, model.requests) == (2, [])
    assert "Raise --budget" in result.err


def test_later_rounds_are_held_to_the_budget_too(run, model):
    asking = {"findings": [finding(content="Long. " * 2000)], "lookups": [lookup("search", "a")]}
    model.script = lambda asked: asking
    estimate = run.json("preview").json["estimated_tokens"]
    result = run.json("check", "--budget", 2 * estimate + 100)
    assert (result.code, len(model.requests)) == (3, 1)
    assert "budget" in result.files["app.py"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_keeps_its_report_and_what_it_paid_for(repo, run, model, how):
    spread_over_groups(repo, 2)
    model.script = lambda asked: HANG if len(model.requests) == 2 else None
    process = run.start("check", "--concurrency", "1")
    model.await_requests(2)
    process.send_signal(how)
    assert finish(process).code == 130
    assert run.json("merge", "last").json["status"] == "incomplete"
    assert list(run.temp.iterdir()) == []
    assert run.json("check").json["usage"]["requests"] == 1
