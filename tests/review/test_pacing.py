"""Rate limits, overloads and queues slow a run down, and do not fail it."""

import threading
import time

import psutil
import pytest

from reviewlint.engines.base import Failure
from reviewlint.engines.diagnosis import classify, requested_pause
from tests.support.model import HANG, Http
from tests.support.pacing import Bucket
from tests.support.repos import many_lines

SMALL = ("check", "--max-tokens", 2600, "--effort", "low")


@pytest.fixture(autouse=True)
def groups(repo):
    repo.write({f"d{n:02}/a.py": many_lines(f"d{n}", 80) for n in range(20)})


def refusal(status, message, **headers):
    return Http(status, {"error": {"message": message}}, headers)


@pytest.mark.parametrize("says_when", [True, False])
def test_every_group_gets_through_a_token_bucket(run, model, says_when):
    model.script = bucket = Bucket(per_second=12_000, seconds=1, says_when=says_when)
    assert run(*SMALL).code == 0
    assert bucket.served == 20 < len(model.requests) < 70


def test_a_short_overload_is_waited_out(run, model):
    model.script = lambda asked: refusal(529, "Overloaded") if len(model.requests) < 4 else None
    assert run("check", "d00").code == 0


def test_a_request_that_can_never_fit_the_limit_is_split(run, model):
    too_large = refusal(429, "Request too large for m on tokens per min (TPM): Limit 6000.")
    model.script = lambda asked: too_large if len(asked.text) > 24_000 else None
    assert run("check").code == 0


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (refusal(429, "Slow down", **{"Retry-After": 0}), 3),
        (refusal(503, "Down", **{"Retry-After": 0}), 0),
    ],
)
def test_a_run_that_read_nothing_is_forgiven_only_if_the_provider_was_down(
    run, model, answer, code
):
    model.always(answer)
    assert run(*SMALL, "--allow-incomplete").code == code


def test_a_server_that_answers_one_at_a_time_is_not_crowded(run, model):
    line, waiting, crowds = threading.Lock(), [], []

    def script(asked):
        waiting.append(asked)
        crowds.append(len(waiting))
        with line:
            time.sleep(0.25)
        waiting.pop()

    model.script = script
    assert run(*SMALL, "--timeout", 1.5).code == 0
    # On a busy machine, a slow first reply can look like a second slot.
    assert len(crowds) == 20 and max(crowds[-5:]) <= 2 < max(crowds)


def test_concurrency_rises_while_the_server_keeps_up(repo, run, model):
    repo.write({f"e{n:02}/a.py": many_lines(f"e{n}", 80) for n in range(20)})
    waiting, crowds = [], []

    def script(asked):
        waiting.append(asked)
        crowds.append(len(waiting))
        time.sleep(1.5)
        waiting.pop()

    model.script = script
    assert run(*SMALL).code == 0
    assert 8 < max(crowds) <= 32


@pytest.mark.parametrize(
    ("status", "message", "failure"),
    [
        (
            429,
            "Rate limit reached. Upgrade at https://a.invalid/settings/billing",
            Failure.RATE_LIMIT,
        ),
        (429, "Check your plan and billing details. Please retry in 20s", Failure.RATE_LIMIT),
        (429, "Limit 6000, Used 0, Requested 9000. Try again in 30s", Failure.TOO_LONG),
        (429, '{"code": "insufficient_quota"}', Failure.FATAL),
        (413, "Upgrade at https://a.invalid/settings/billing", Failure.TOO_LONG),
        (503, "The billing service is down", Failure.OUTAGE),
        (401, "This key's context window has closed", Failure.FATAL),
    ],
)
def test_the_status_and_the_code_come_before_the_wording(status, message, failure):
    assert classify(message, status) is failure


def test_waits_are_read_as_providers_write_them():
    waits = ("800ms", "4.77s", "9m38.016s", "1h2m", "20 seconds", "250 milliseconds")
    expected = [0.8, 4.77, 578.016, 3720, 20, 0.25]
    assert [requested_pause(f"Try again in {wait}.") for wait in waits] == pytest.approx(expected)


def test_a_request_that_timed_out_is_hung_up(run, model):
    def script(asked):
        if len(model.requests) == 1:
            return HANG
        port = model.server_port
        ours = [
            one
            for one in psutil.Process().net_connections()
            if one.raddr and one.raddr.port == port
        ]
        open_connections.append(sum(one.status == "ESTABLISHED" for one in ours))
        return None

    model.script, open_connections = script, []
    assert (run("check", "d00", "--timeout", 1).code, open_connections) == (0, [1])
