"""The hooks of `init --agent` in the real CLIs, which a loopback model tells what to do."""

import json
import re
import time

import pytest

from tests.engines.mock_api import MockApi, Turn
from tests.engines.real_agents import NAMES, RealAgent
from tests.support.model import Http, finding
from tests.support.repos import clean, flawed

pytestmark = pytest.mark.engines
FINDING = "a.py:9:5: high[python-shell-injection]"
STILL_OPEN = "sent the agent back 3 times. Still open:"


def only(*names):
    return pytest.mark.parametrize("agent", names, indirect=True)


@pytest.fixture
def run(desk):
    """So that `model` serves the desk."""
    return desk


@pytest.fixture
def agent(request, desk):
    with MockApi() as api:
        agent = RealAgent(request.param, desk, api)
        assert desk("init", "--agent", agent.name).code == 0
        # Only the start hook keeps this from being taken for the agent's work.
        desk.repo.write({"mine.py": flawed("mine", 9)})
        yield agent


def times_sent_back(agent):
    assert "mine.py:9" not in agent.api.received
    return json.dumps(agent.api.requests[-1]).count(FINDING)


@only(*NAMES)
def test_it_writes_a_defect_is_sent_back_fixes_it_and_stops(agent, desk):
    calls = [agent.writing("a.py", flawed("a", 9)), None, agent.writing("a.py", clean("a", 9))]
    output = agent.work("Write a.py", calls)
    assert (len(agent.api.requests), STILL_OPEN in output) == (4, False)
    assert FINDING not in json.dumps(agent.api.requests[1]) and times_sent_back(agent)
    assert (desk.cwd / "a.py").read_text() == clean("a", 9)


@only(*NAMES)
def test_one_that_never_fixes_it_stops_after_three_returns(agent):
    output = agent.work("Write a.py", [agent.writing("a.py", flawed("a", 9))])
    assert len(agent.api.requests) == 5 and times_sent_back(agent) >= 3
    assert STILL_OPEN not in agent.api.received
    # `codex exec` prints nothing that a hook says.
    assert (STILL_OPEN in output) == (agent.name != "codex")


@only("codex")
def test_codex_runs_hooks_once_trusted_and_tells_its_interface(agent, desk):
    defect = [agent.writing("a.py", flawed("a", 9))]
    agent.work("Trust this project.", [])
    with agent.codex_host(defect) as host:
        (listed,) = host.ask("hooks/list", cwds=[str(desk.cwd)])["data"]
        assert [hook["trustStatus"] for hook in listed["hooks"]] == ["untrusted"] * 2
        # What /hooks does.
        trust = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listed["hooks"]}
        host.ask("config/value/write", keyPath="hooks.state", value=trust, mergeStrategy="upsert")
        host.take_turn("Write a.py")
    assert f'"kind":"warning","text":"reviewlint has {STILL_OPEN}' in host.heard


@only("claude", "gemini")
def test_a_review_that_fails_is_told_to_the_person_and_not_to_the_agent(agent, model):
    model.always(Http(401))
    output = agent.work("Write a.py", [agent.writing("a.py", "a = 1\n")])
    assert "could not review" in output and len(agent.api.requests) == 2


@only(*NAMES)
def test_with_handoff_it_reads_a_request_and_answers_it(agent, desk):
    def answer(body):
        name, file = re.findall(r"\\n(\w{12})  (\S+)", json.dumps(body))[-1]
        return agent.running(f"cat {file} && reviewlint submit {name} < answer.json")

    desk.env["REVIEWLINT_ENGINE"] = "handoff"
    desk.repo.write({"answer.json": '{"findings": []}'})
    (desk.cwd / ".git/reviewlint").mkdir(exist_ok=True)
    # The leave that docs/agents.md tells the user to give.
    leave = {
        "claude": ("--allowedTools", "Bash"),
        "codex": ("--add-dir", ".git/reviewlint"),
        "gemini": ("--allowed-tools", "run_shell_command"),
    }
    agent.work("Write a.py", [agent.writing("a.py", "a = 1\n"), None, answer], *leave[agent.name])
    assert len(agent.api.requests) == 4 and "Stored the answer" in agent.api.received


@only("claude")
def test_what_a_subagent_writes_after_the_agent_has_paused_is_reviewed(agent, monkeypatch):
    scripted, writes = agent.api.next_turn, [agent.writing("a.py", flawed("a", 9))]

    def next_turn(body):
        if "Your part" in json.dumps(body["messages"][0]) and writes:
            time.sleep(5)
            return Turn(call=writes.pop())
        return scripted(body)

    monkeypatch.setattr(agent.api, "next_turn", next_turn)
    task = {"description": "Write", "prompt": "Your part", "subagent_type": "general-purpose"}
    assert STILL_OPEN in agent.work("Delegate it.", [("Agent", task)])


@only("claude")
def test_a_plan_is_denied_and_its_revision_reaches_the_person(agent, desk, model):
    def plan(text):
        return lambda body: agent.writing(re.search(r"plan at (\S+)", json.dumps(body))[1], text)

    def revision(body):
        verdicts = {"verdicts": [{"id": 1, "verdict": "dismiss", "reason": "addressed"}]}
        model.script = lambda asked: verdicts if asked.kind == "verdicts" else None
        return plan("Copy the table first.\n")(body)

    desk("init", "--agent", "claude", "--plans")
    model.finds(finding("outside-1/plan.md", "Drop the table."))
    submit = ("ExitPlanMode", {})
    calls = [plan("Drop the table.\n"), submit, revision, submit]
    with agent.claude_host(calls, "--permission-mode", "plan") as host:
        host.say("Make a plan.")
        question = host.until(type="control_request")
        consent = {"behavior": "allow", "updatedInput": question["request"]["input"]}
        answer = {"subtype": "success", "request_id": question["request_id"], "response": consent}
        host.send(type="control_response", response=answer)
        host.until(type="result")
    assert "found problems in this plan" in json.dumps(agent.api.requests[2])
    assert question["request"]["input"]["plan"] == "Copy the table first.\n"
    assert "reviewlint approved this plan" in host.heard
    desk("check", "--plan", "last")
    assert "Copy the table first." in model.requests[-1].prompt
