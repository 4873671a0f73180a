"""Rate limits, overloads and queues slow a run down, and do not fail it."""

import random
import threading
import time
from functools import partial
from heapq import heappop, heappush, heapreplace
from types import SimpleNamespace

import psutil
import pytest

from reviewlint.engines.base import Failure
from reviewlint.engines.diagnosis import classify, requested_pause
from reviewlint.llm import governor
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
    assert bucket.served == 20 < len(model.requests) < 120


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


def test_waiting_in_a_servers_queue_is_no_timeout(run, model):
    line = threading.Lock()

    def script(asked):
        with line:
            time.sleep(0.25)

    model.script = script
    assert (run(*SMALL, "--timeout", 4).code, len(model.requests)) == (0, 20)


def test_every_group_is_asked_at_once(run, model):
    together = threading.Barrier(20, timeout=60)

    def script(asked):
        together.wait()

    model.script = script
    assert run(*SMALL).code == 0 and not together.broken


def limits_against(slots, seconds, monkeypatch):
    """The limit after each of 150 replies of a local server, on a clock that no load can upset."""
    now = 0.0
    monkeypatch.setattr(governor, "time", SimpleNamespace(monotonic=lambda: now))
    pace = governor.Governor(32, is_chosen=False, is_local=True)
    free, under_way, limits = [now] * slots, [], []
    while len(limits) < 150:
        while len(under_way) < pace.limit:
            heapreplace(free, done := max(now, free[0]) + seconds())
            heappush(under_way, (done, pace.enter(pace.ticket())))
        now, turn = heappop(under_way)
        pace.succeeded(turn, None)
        pace.leave()
        limits.append(pace.limit)
    return limits


@pytest.mark.parametrize("slots", [1, 4, 32])
@pytest.mark.parametrize("seed", range(5))
def test_concurrency_settles_at_what_a_local_server_works_on(monkeypatch, slots, seed):
    seconds = partial(random.Random(seed).uniform, 9, 11)
    assert set(limits_against(slots, seconds, monkeypatch)[50:]) == {slots}


def test_concurrency_halves_on_a_rate_limit_and_rises_again():
    pace = governor.Governor(32, is_chosen=False, is_local=False)
    for turn in [pace.enter(pace.ticket()) for _ in range(32)]:
        pace.slow_down(turn, 0)
        pace.leave()
    limits = [pace.limit]
    for _ in range(20):
        pace.succeeded(pace.enter(pace.ticket()), None)
        pace.leave()
        limits.append(pace.limit)
    assert limits == [*range(16, 33), *[32] * 4]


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
    assert (run("check", "d00", "--timeout", 4).code, open_connections) == (0, [1])
