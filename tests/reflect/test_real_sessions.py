"""`reflect` on the sessions that the real Claude Code and Codex record."""

import pytest

from tests.engines.mock_api import MockApi
from tests.engines.real_agents import RealAgent
from tests.reflect.session_recording import RECORDS, record_in, record_session

pytestmark = pytest.mark.engines


@pytest.fixture
def run(desk):
    return desk


def reflect(run, model):
    """With no agent on PATH, since their files are all that it needs."""
    result = run.json("reflect", "--transcripts", 5, env={"PATH": str(run.bin)})
    assert result.code == 0, result.err
    return list(result.json["titles"].values()), record_in(model.requests[-1].prompt, run.cwd)


@pytest.mark.parametrize("name", RECORDS)
def test_only_words_and_calls_are_read(run, model, name):
    run.env["REVIEWLINT_ENGINE"] = "builtin"
    with MockApi() as api:
        record_session(RealAgent(name, run, api))
    run.env |= model.env
    assert reflect(run, model)[1] == RECORDS[name]


@pytest.mark.parametrize("history", ["paginated", "legacy"])
def test_a_named_thread_of_codex_in_either_form_of_history(run, model, history):
    with MockApi() as api:
        agent = RealAgent("codex", run, api)
        with agent.codex_host([agent.running("cat app.py")]) as host:
            thread = host.take_turn("Look.", historyMode=history)
            host.ask("thread/name/set", threadId=thread, name="Named")
    record = ['developer: "Look."', 'tool: "exec_command cat app.py"', 'agent: "\\"Done.\\""']
    assert reflect(run, model) == (["Named"], record)
