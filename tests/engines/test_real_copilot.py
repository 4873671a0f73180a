"""What is particular to the real Copilot CLI, which runs with a home directory of its own."""

import subprocess

import pytest

from reviewlint.engines.base import EngineError, Failure
from tests.engines.desk import FOUND, write_files
from tests.engines.mock_api import ROUTES, responses_events
from tests.engines.real_clis import REQUEST, create, use_github

pytestmark = pytest.mark.engines


def saved_files(desk):
    return {path: path.read_bytes() for path in desk.home.glob(".copilot/**/*") if path.is_file()}


def test_the_login_and_the_default_model_carry_over_and_nothing_is_saved(desk, api):
    use_github(desk, api)
    write_files(desk.home, {".copilot/settings.json": {"storeTokenPlaintext": True}})
    login = ["copilot", "login", "--with-token"]
    subprocess.run(login, input=b"github_pat_dummy", env=desk.env, cwd=desk.temp, check=True)
    settings = '{/* see http://x */ "model": "claude-haiku-4.5", // cheap\n}'
    write_files(desk.home, {".copilot/settings.json": settings})
    before = saved_files(desk)

    assert desk.check("copilot").places == FOUND

    [request] = api.requests
    assert (request["model"], request.get("tools")) == ("claude-haiku-4.5", None)
    assert "No limit on the number of words" in request["messages"][0]["content"]
    assert saved_files(desk) == before


def test_a_provider_in_its_own_file_carries_over(desk, api):
    del desk.env["COPILOT_PROVIDER_BASE_URL"], desk.env["COPILOT_PROVIDER_API_KEY"]
    providers = {
        "providers": [{"name": "lab", "type": "openai", "baseUrl": f"{api.url}/v1"}],
        "models": [{"id": "m1", "provider": "lab"}],
    }
    write_files(desk.home, {".copilot/providers.json": providers})
    assert desk.check("copilot", "--model", "lab/m1").places == FOUND


def test_a_providers_refusal_of_the_key_does_not_advise_a_github_login(desk, api):
    api.fault = 401
    assert "Set COPILOT_PROVIDER_API_KEY" in desk.check("copilot", "--model", "m1").out


def responses_with_output(turn):
    """Unlike Codex, it reads the answer from the last event."""
    items = []
    for event in responses_events(turn):
        if "item" in event:
            items.append(event["item"])
        elif items:
            event["response"] |= {"output": items, "status": event["type"].partition(".")[2]}
        yield event


@pytest.mark.parametrize(
    "variable", ["COPILOT_PROVIDER_WIRE_API=responses", "COPILOT_PROVIDER_TYPE=anthropic"]
)
@pytest.mark.parametrize(
    ("fault", "failure"),
    [
        (None, None),
        ("cut", Failure.OUTAGE),
        (429, Failure.RATE_LIMIT),
        ("max_tokens", Failure.TOO_LONG),
    ],
)
def test_its_other_apis(desk, api, monkeypatch, variable, fault, failure):
    monkeypatch.setitem(ROUTES, "/responses", responses_with_output)
    desk.env.update([variable.split("=")])
    api.fault = fault
    engine = create(desk, "copilot", "m1")
    if failure is None:
        assert "Division by zero" in engine.complete(REQUEST, 30).text
        return
    with pytest.raises(EngineError) as caught:
        engine.complete(REQUEST, 30)
    assert caught.value.failure is failure, caught.value
