"""The reasoning effort that the real CLIs send to the model, and the cost that they report."""

import pytest

from reviewlint.engines.base import EngineError
from tests.engines.desk import write_files
from tests.engines.mock_api import effort_in
from tests.engines.real_clis import REQUEST, create, use_github

pytestmark = pytest.mark.engines


def efforts(api):
    return [effort_in(body) for body in api.requests]


@pytest.mark.parametrize(
    ("name", "model", "effort", "is_chosen", "sent"),
    [
        ("claude", "sonnet", "max", False, "max"),
        ("claude", "sonnet", "none", True, "low"),
        ("claude", "claude-3-5-haiku-20241022", "high", True, None),
        ("codex", "gpt-5.5", "high", False, "high"),
        ("codex", "gpt-5.5", "max", True, "xhigh"),
        ("codex", "gpt-5.5", "none", True, "low"),
        ("codex", None, "high", False, "high"),
        ("codex", "unlisted", "high", False, None),
        ("codex", "unlisted", "high", True, "high"),
        ("opencode", "mock/thinker", "low", False, "low"),
        ("opencode", "mock/thinker", "max", True, "high"),
        ("opencode", "mock/team/m1", "high", False, None),
        ("opencode", "mock/team/m1", "high", True, None),
        ("pi", "mock/thinker", "low", False, "low"),
        ("pi", "mock/thinker", "max", True, "high"),
        ("pi", "mock/thinker", "none", True, None),
        ("pi", "mock/thinker:low", "high", False, "low"),
        ("pi", "mock/team/m1", "high", True, None),
        ("copilot", "m1", "high", False, None),
        ("copilot", "m1", "high", True, "high"),
    ],
)
def test_the_nearest_effort_arrives(desk, api, name, model, effort, is_chosen, sent):
    create(desk, name, model, effort, is_chosen).complete(REQUEST, 60)
    assert efforts(api) == [sent]


def test_codex_fits_the_effort_to_the_model_in_its_configuration(desk, api):
    config = (desk.home / ".codex/config.toml").read_text()
    write_files(desk.home, {".codex/config.toml": f'model = "gpt-5.5"\n{config}'})
    create(desk, "codex", None, "max").complete(REQUEST, 60)
    assert efforts(api) == ["xhigh"]


@pytest.mark.parametrize(
    ("model", "effort", "is_chosen", "sent"),
    [
        ("gpt-5.5", "high", False, "high"),
        ("gpt-5.5", "max", True, "xhigh"),
        ("gpt-5.5", "none", True, "low"),
        ("claude-haiku-4.5", "high", False, None),
        ("claude-haiku-4.5", "high", True, None),
    ],
)
def test_the_nearest_effort_arrives_at_github(desk, api, model, effort, is_chosen, sent):
    use_github(desk, api)
    desk.env["COPILOT_GITHUB_TOKEN"] = "github_pat_dummy"
    create(desk, "copilot", model, effort, is_chosen).complete(REQUEST, 60)
    assert efforts(api) == [sent]


@pytest.mark.parametrize("name", ["codex", "copilot"])
def test_an_effort_that_the_server_refuses_is_lowered_then_left_out(desk, api, name):
    api.refused_efforts = {"xhigh", "high"}
    engine = create(desk, name, "unlisted", "xhigh", is_chosen=True)
    engine.complete(REQUEST, 60)
    engine.complete(REQUEST, 60)
    assert efforts(api) == ["xhigh", "high", None, None]


def test_a_refusal_that_outlasts_the_effort_is_reported(desk, api):
    api.refused_efforts = {"high", None}
    with pytest.raises(EngineError, match="Unsupported value"):
        create(desk, "codex", "unlisted", "high", is_chosen=True).complete(REQUEST, 60)
    assert efforts(api) == ["high", None]


@pytest.mark.parametrize(
    ("name", "model", "cost"),
    [
        ("claude", "claude-opus-5-6", 0.00552),
        ("claude", "unlisted", None),
        ("opencode", "mock/thinker", 0.0046),
        ("pi", "mock/thinker", 0.0046),
    ],
)
def test_the_cost_is_the_clis_own(desk, api, name, model, cost):
    assert create(desk, name, model).complete(REQUEST, 60).cost == pytest.approx(cost)
