"""Each CLI's reader, on what the real CLI printed."""

import json
from pathlib import Path

import pytest

from reviewlint.core.environment import Environment
from reviewlint.engines.base import EngineError, EngineOptions, Failure
from reviewlint.engines.diagnosis import classify, requested_pause
from reviewlint.engines.programs.launching import Output
from reviewlint.engines.registry import create_engine

CAPTURES = Path(__file__).with_name("captures")
CAPTURED_ANSWER = {"findings": [{"path": "app.py", "line": 2, "message": "Division by zero"}]}
SUCCESSES = [f"{name}-success" for name in ("claude", "codex", "opencode", "gemini", "pi")]
SUCCESSES += ["copilot-success"]


def captured(name):
    return (CAPTURES / f"{name}.txt").read_text(encoding="utf-8")


@pytest.fixture
def read(desk, monkeypatch):
    monkeypatch.setattr("os.environ", desk.env)

    def read(capture, exit_code=0, edit=str):
        name, text = capture.partition("-")[0], edit(captured(capture))
        desk.stand_in(name)
        streams = ("", text) if capture.endswith(".stderr") else (text, "")
        report = captured(f"{capture}.report") if capture == "copilot-success" else ""
        return create_engine(
            EngineOptions(name=name, environment=Environment.of_process())
        ).reply_from(Output(*streams, exit_code, report))

    return read


@pytest.mark.parametrize("capture", SUCCESSES)
def test_reads_the_answer_and_the_usage(read, capture):
    reply = read(capture, edit=lambda text: f"An update is available [1.2]\n{text}")
    assert json.loads(reply.text) == CAPTURED_ANSWER
    assert (reply.input_tokens, reply.cached_tokens, reply.output_tokens) == (1400, 200, 34)


@pytest.mark.parametrize(
    ("capture", "old", "new", "cost"),
    [
        ("claude-success", "", "", 0.00552),
        ("claude-success", '"costBasis":"list"', '"costBasis":"unknown"', None),
        ("claude-success", '"total_cost_usd":0.00552', '"total_cost_usd":0', None),
        ("opencode-success", "", "", None),
        ("opencode-success", '"cost":0', '"cost":0.25', 0.25),
        ("pi-success", "", "", None),
        ("pi-success", '"total":0', '"total":0.25', 0.25),
    ],
)
def test_reads_a_cost_that_is_known(read, capture, old, new, cost):
    assert read(capture, edit=lambda text: text.replace(old, new)).cost == cost


def test_codex_answers_with_its_last_message(read):
    assert json.loads(read("codex-two-messages").text) == CAPTURED_ANSWER


def test_claude_may_print_an_array(read):
    reply = read("claude-success", edit=lambda text: f'[{{"type":"system"}},{text.strip()}]')
    assert json.loads(reply.text) == CAPTURED_ANSWER


@pytest.mark.parametrize(
    ("capture", "exit_code", "failure", "words"),
    [
        ("claude-auth-failure", 1, Failure.FATAL, "Run `claude auth login`."),
        ("claude-not-logged-in", 1, Failure.FATAL, "Run `claude auth login`."),
        ("claude-rate-limit", 1, Failure.RATE_LIMIT, "429"),
        ("claude-cut-stream", 1, Failure.OUTAGE, "ECONNRESET"),
        ("claude-max-tokens", 1, Failure.TOO_LONG, "output token maximum"),
        ("claude-no-structured-output", 0, Failure.INVALID, "in prose"),
        ("claude-schema-retries-exhausted", 1, Failure.INVALID, "/findings: must be array"),
        ("codex-auth-failure", 1, Failure.FATAL, "Run `codex login`."),
        ("codex-rate-limit", 1, Failure.RATE_LIMIT, "429"),
        ("codex-cut-stream", 1, Failure.OUTAGE, "stream disconnected"),
        ("codex-max-tokens", 1, Failure.TOO_LONG, "max_output_tokens"),
        ("opencode-auth-failure", 1, Failure.FATAL, "Run `opencode auth login`."),
        ("opencode-rate-limit", 1, Failure.RATE_LIMIT, "Rate limited"),
        ("opencode-rate-limit.stderr", None, Failure.RATE_LIMIT, "Rate limited"),
        ("opencode-unknown-model.stderr", 1, Failure.FATAL, "Model not found: mock/nope"),
        ("opencode-cut-stream", None, Failure.OUTAGE, "reason: unknown"),
        ("opencode-max-tokens", 0, Failure.TOO_LONG, "reason: length"),
        ("gemini-auth-failure.stderr", 145, Failure.FATAL, "set GEMINI_API_KEY"),
        ("gemini-rate-limit.stderr", 173, Failure.RATE_LIMIT, "Rate limited"),
        ("gemini-rate-limit.stderr", None, Failure.RATE_LIMIT, "Attempt 1 failed with status 429"),
        ("gemini-cut-stream", 0, Failure.OUTAGE, "without a finish reason"),
        ("pi-auth-failure", 0, Failure.FATAL, "Run `pi auth login PROVIDER`."),
        ("pi-rate-limit", 0, Failure.RATE_LIMIT, "429"),
        ("pi-cut-stream", 0, Failure.OUTAGE, "without finish_reason"),
        ("pi-max-tokens", 0, Failure.TOO_LONG, "reason: length"),
        ("copilot-auth-failure", 1, Failure.FATAL, "Run `copilot login`"),
        ("copilot-rate-limit", None, Failure.RATE_LIMIT, "Rate limited"),
        ("copilot-cut-stream", None, Failure.OUTAGE, "missing finish_reason"),
        ("copilot-max-tokens", 0, Failure.TOO_LONG, "token limit"),
        ("copilot-too-long", 1, Failure.TOO_LONG, "prompt budget"),
        ("copilot-tool-call", 0, Failure.INVALID, "asked for a tool"),
    ],
)
def test_classifies_a_failure(read, capture, exit_code, failure, words):
    with pytest.raises(EngineError) as caught:
        read(capture, exit_code)
    assert caught.value.failure is failure
    assert words in str(caught.value)


NO_SANDBOX = "Error: Sandbox mode is enabled but not available on this system."
SWITCH_OFF = "Run 'agent sandbox disable' to switch to allowlist mode."
APPARMOR = "Sandbox failed to start, possibly due to AppArmor configuration."
RETIRED = "This client is no longer supported for Gemini Code Assist for individuals."
ELSEWHERE = "Your current account is not eligible for Gemini Code Assist for individuals"
CRITICAL = "An unexpected critical error occurred:"


@pytest.mark.parametrize(
    ("engine", "stderr", "advice"),
    [
        ("cursor", f"{NO_SANDBOX}\n{APPARMOR}\n{SWITCH_OFF}", "check AppArmor"),
        ("cursor", f"{NO_SANDBOX} Sandbox requires macOS or Linux.\n{SWITCH_OFF}", "use WSL 2"),
        ("gemini", f"{CRITICAL} {RETIRED} To continue, please migrate", "Set GEMINI_API_KEY"),
        ("gemini", f"{CRITICAL} {ELSEWHERE} because of your location.", "Set GEMINI_API_KEY"),
        ("gemini", "Error authenticating: IneligibleTierError: No.\n  at x", "Set GEMINI_API_KEY"),
        ("copilot", "BYOK providers require an explicit model. Run `copilot help`", "--model"),
        ("copilot", 'Error: Model "m1" from --model flag is not available.', "Choose another"),
    ],
)
def test_a_refusal_of_every_request_stops_the_run(desk, engine, stderr, advice):
    desk.stand_in({"cursor": "cursor-agent"}.get(engine, engine))
    options = EngineOptions(name=engine, environment=Environment(desk.cwd, desk.env))
    with pytest.raises(EngineError) as caught:
        create_engine(options).reply_from(Output("", stderr, 1))
    assert caught.value.failure is Failure.FATAL
    assert advice in str(caught.value)
    assert "sandbox disable" not in str(caught.value)


def test_a_failure_reports_the_tokens_that_it_cost(read):
    with pytest.raises(EngineError) as caught:
        read("claude-max-tokens", 1)
    assert (caught.value.spent.input_tokens, caught.value.spent.output_tokens) == (5600, 136)
    assert caught.value.spent.cost > 0


def test_gemini_passes_on_a_reply_cut_at_the_token_limit(read):
    # It gives no sign of the cut, so the missing end marker has to.
    assert read("gemini-max-tokens").text == '{"findings": [{"path": "app.py", "line'


@pytest.mark.parametrize("capture", SUCCESSES)
@pytest.mark.parametrize(
    ("exit_code", "edit"),
    [(1, str), (0, lambda text: text[: len(text) // 3]), (0, lambda text: "[" * 100_000)],
    ids=["failing exit code", "cut short", "garbage"],
)
def test_success_needs_exit_0_and_a_whole_verdict(read, capture, exit_code, edit):
    with pytest.raises(EngineError) as caught:
        read(capture, exit_code, edit)
    assert caught.value.failure is Failure.REJECTED


@pytest.mark.parametrize(
    ("message", "status", "failure"),
    [
        ("You exceeded your current quota (insufficient_quota)", 429, Failure.FATAL),
        ("Check your plan and billing details. Please retry in 34.5s.", 429, Failure.RATE_LIMIT),
        ("Credit balance is too low", 400, Failure.FATAL),
        ("API key not valid", 400, Failure.FATAL),
        ("This model is temporarily unavailable in your region", 403, Failure.FATAL),
        ("Prompt is too long", 400, Failure.TOO_LONG),
        ("the request exceeds the available context size", 500, Failure.TOO_LONG),
        ("Connection refused (ECONNREFUSED) (connection_failed)", None, Failure.UNREACHABLE),
        ("unexpected status 503 Service Unavailable", None, Failure.OUTAGE),
        ("crashed at line 503", None, Failure.REJECTED),
    ],
)
def test_classifies_a_message(message, status, failure):
    assert classify(message, status) is failure


def test_reads_the_pause_that_a_message_asks_for():
    assert requested_pause("Please retry in 34.5s.") == 34.5
