"""Rounds extend one conversation, and verification starts another."""

import time
from itertools import pairwise

import pytest

from tests.support.model import Http, finding, lookup
from tests.support.repos import many_lines
from tests.support.secrets import TOKEN

STEPS = "".join(f"    step_{n}()\n" for n in range(12))
APP = f"def charge(order):\n{STEPS}    order.state = 'paid'\n    return order.total\n"
SHOP = "def checkout(cart):\n    a = 1\n    b = 2\n    return charge(cart) + 1\n"
CODE = "return None"
READ = lookup("read", path="long.py")
FINAL = "No more look-ups can be answered."


@pytest.fixture(autouse=True)
def change(repo):
    repo.commit({"app.py": APP, "shop.py": SHOP, "long.py": many_lines("row", 4000)})
    repo.write({"app.py": APP.replace("return order.total", CODE)})


def scripted(model, *replies, verdicts=None):
    model.script = lambda a: replies[a.round - 1] if a.kind == "findings" else verdicts


def curious(asked):
    if asked.kind == "findings":
        return {"findings": [finding(code=CODE)] * (FINAL in asked.text), "lookups": [READ]}
    return None


@pytest.mark.parametrize(
    ("effort", "has_function", "has_callers"),
    [("low", True, False), ("medium", False, False), ("high", True, True)],
)
def test_effort_decides_the_first_request(run, model, effort, has_function, has_callers):
    run("check", "--effort", effort)
    first = model.requests[-1]
    assert ("step_1()" in first.prompt) == has_function
    assert ("@@ checkout\n4 return charge(cart) + 1" in first.prompt) == has_callers
    assert ("lookups" in first.system) == (effort != "low")


@pytest.mark.parametrize("engine", ["openai", "anthropic"])
@pytest.mark.parametrize(("effort", "before", "rounds"), [("medium", 0, 4), ("high", 4, 6)])
def test_nothing_that_was_sent_is_rewritten(run, model, engine, effort, before, rounds):
    model.script = curious
    args = ("check", "--effort", effort, "--engine", engine, "--max-tokens", 100_000)
    assert run(*args).code == 1
    asked = model.asked_for("findings")[before:]
    assert [FINAL in one.text for one in asked] == [False] * (rounds - 1) + [True]
    for earlier, later in pairwise(asked):
        assert (later.system, later.messages[:-2]) == (earlier.system, earlier.messages)
    paid = len(model.requests)
    assert (run(*args).code, len(model.requests)) == (1, paid)


@pytest.mark.parametrize(
    "limit", [("--max-tokens", 6000), ("--budget", 9000), ("--deadline", 12)], ids=str
)
def test_without_room_for_more_it_asks_for_the_final_findings(run, model, limit):
    model.script = lambda asked: time.sleep(3 * (limit[0] == "--deadline")) or curious(asked)
    result = run.json("check", "--no-filter", *limit)
    assert (result.code, result.json["status"]) == (1, "complete")
    assert 2 <= len(model.requests) < 4
    assert max(len(asked.text) for asked in model.requests) <= 4 * max(limit[1], 8000)


def test_with_room_for_one_request_no_lookups_are_offered(run, model):
    assert run("check", "--budget", 2500).code == 0
    assert "Nothing can be looked up" in model.requests[0].system


def test_later_rounds_leave_the_budget_of_waiting_groups_alone(repo, run, model):
    repo.write({f"d{n}/a.py": many_lines(f"d{n}", 700) for n in range(4)})
    model.script = curious
    result = run.json("check", "--budget", 80_000, "--concurrency", 1, "--no-filter")
    assert result.json["status"] == "complete"
    assert result.json["usage"]["input_tokens"] <= 80_000


def test_answers_that_overflow_the_server_are_left_out(run, model):
    overflow = Http(400, {"error": {"code": "context_length_exceeded", "message": "too long"}})
    model.script = lambda asked: overflow if "row_100" in asked.text else curious(asked)
    assert run.json("check").places == {("app.py", 15)}


def test_silence_withdraws_nothing(run, model):
    scripted(model, {"findings": [finding(code=CODE)], "lookups": [READ]}, {"findings": []})
    assert run("check").code == 1
    assert "# Your findings so far\n1. app.py:15 " in model.requests[1].messages[-1]


def test_a_finding_can_be_corrected_or_withdrawn(run, model):
    first = [finding(code=CODE), finding(code="step_11()", content="Runs twice.")]
    second = {
        "findings": [finding(code=CODE, content="Only tests call it.", severity="low", replaces=1)],
        "withdrawn": [{"id": 2, "reason": "it is idempotent"}, {"id": 7, "reason": "unknown"}],
    }
    scripted(model, {"findings": first, "lookups": [READ]}, second)
    result = run.json("check")
    assert (result.code, [f["content"] for f in result.findings]) == (0, ["Only tests call it."])
    assert [f["reason"] for f in result.json["dismissed"]] == ["withdrawn: it is idempotent"]


def test_evidence_is_anchored_and_reaches_verification(run, model):
    evidence = [
        {"path": "shop.py", "code": "return charge(cart) + 1", "note": "adds to the result"},
        {"path": "app.py", "code": "-    return order.total", "note": "was a number"},
        {"path": "shop.py", "code": "invented()", "note": "made up"},
    ]
    model.finds(finding(code=CODE, title="charge returns\nNone", evidence=evidence))
    (found,) = run.json("check").findings
    assert found["title"] == "charge returns None"
    assert [(e["path"], e["start_line"], e["removed"]) for e in found["evidence"]] == [
        ("shop.py", 4, False),
        ("app.py", 15, True),
    ]
    (verification,) = model.asked_for("verdicts")
    assert "-    return order.total" in verification.prompt
    assert "4     return charge(cart) + 1" in verification.prompt


def test_changed_code_as_evidence_makes_a_distant_finding_gate(run, model):
    evidence = [{"path": "app.py", "code": CODE, "note": "no longer a number"}]
    model.finds(finding("shop.py", "return charge(cart) + 1", evidence=evidence))
    assert run("check").code == 1


def test_only_what_would_block_is_verified_whatever_its_confidence(run, model):
    guess = finding(code=CODE, confidence="low")
    model.finds(guess, finding(code="step_11()", content="Logs twice.", severity="medium"))
    result = run.json("check")
    assert (result.code, result.findings[0]["confidence"]) == (1, "medium")
    assert "Logs twice" not in model.asked_for("verdicts")[0].prompt
    run("check", "--fail-on", "medium")
    assert "Logs twice" in model.asked_for("verdicts")[1].prompt


@pytest.mark.parametrize(("said", "severity"), [("medium", "medium"), (None, "high")])
def test_verification_may_look_things_up_and_correct_a_severity(run, model, said, severity):
    verdict = {"id": 1, "verdict": "keep", "reason": "one caller", "severity": said}
    replies = {
        1: {"verdicts": [], "lookups": [lookup("references", "charge")]},
        2: {"verdicts": [verdict]},
    }
    model.script = lambda a: (
        replies[a.round] if a.kind == "verdicts" else {"findings": [finding(code=CODE)]}
    )
    result = run.json("check")
    assert (result.code, result.findings[0]["severity"]) == (severity == "high", severity)
    assert "@@ checkout" in model.requests[-1].messages[-1]


def test_the_first_request_has_whole_messages_and_the_other_files_names(repo, run, model):
    others = {"yarn.lock": "x\n", ".env": "A=1\n", "private/plan.py": "a = 1\n"}
    repo.stage(others)
    repo.git(
        "commit", "-qm", "Charge nothing\n\nTrials are free.\n\nSigned-off-by: A <a@b.invalid>"
    )
    run("check", "--commit", "HEAD", "--exclude", "private")
    assert 'Commit messages: ["Charge nothing Trials are free."]' in model.requests[0].prompt
    assert 'Other changed files: ["yarn.lock"] and 2 more' in model.requests[0].prompt


def test_a_quote_stays_at_the_line_that_the_model_gave(repo, run, model):
    twice = f"def a():\n    save(flag)\n{STEPS}\n\ndef b():\n    save(flag)\n    end()\n"
    repo.commit({"c.py": twice})
    repo.write(
        {"c.py": twice.replace("    save(flag)\n    step", "    step").replace("end", "stop")}
    )
    model.finds(finding("c.py", "save(flag)", start_line=17))
    (found,) = run.json("check").findings
    assert (found["start_line"], found["removed"]) == (17, False)


def test_a_rerun_keeps_what_was_found_before_a_group_was_split(repo, run, model):
    repo.write({"a.py": "a = total / count\n", "b.py": "b = 1\n"})
    wordy = [
        finding("a.py", "a = total / count", content=f"{n} {'Long. ' * 600}") for n in range(9)
    ]
    first = {"findings": wordy, "lookups": [lookup("search", "count")]}
    model.script = lambda asked: first if len(asked.files) == 2 else None
    args = ("check", "a.py", "b.py", "--no-filter", "--max-tokens", "6000")
    assert run(*args).code == 1
    assert [len(asked.files) for asked in model.requests] == [2, 1, 1]
    assert (run(*args).code, len(model.requests)) == (1, 3)


def test_high_adds_a_second_reviewer_who_learns_why_the_removed_lines_were_written(
    repo, run, model
):
    repo.git("commit", "-qam", "Return nothing\n\nTrials must not be charged.")
    repo.write({"app.py": APP})
    model.finds(finding(code="return order.total", content="Logs twice.", severity="medium"))
    assert run("check", "--effort", "high").code == 0
    first, second, verification = model.requests
    assert (second.round, "Trials must not be charged." in second.prompt) == (1, True)
    assert "Trials" not in first.prompt
    assert "Logs twice." in second.prompt and "Logs twice." in verification.prompt


def test_lookups_past_the_limit_are_not_dropped_in_silence(run, model):
    model.looks_up(*(lookup("search", f"word{n}") for n in range(30)))
    run("check")
    assert model.requests[1].messages[-1].count("Too much was asked at once") == 1
    assert model.requests[1].messages[-1].endswith("You may look things up 2 more times.")


def test_a_query_that_looks_like_a_secret_is_not_answered_with_other_lines(repo, run, model):
    repo.commit({"other.py": "MAKES = 1\n"})
    repo.write({"a.py": "a = 1\n"})
    model.looks_up(lookup("search", TOKEN))
    run("check")
    assert "Not searched, since" in model.everything_sent and "MAKES" not in model.everything_sent
