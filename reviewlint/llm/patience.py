"""How long one request is retried: by the time without progress, not by a count."""

import time

from reviewlint.engines.base import EngineError, Failure

OUTAGE_SECONDS = 30.0
# A limit by the minute has lifted by then, even if the server does not say so.
_RATE_LIMIT_SECONDS = 90.0
_ANNOUNCED_LIMIT_SECONDS = 900.0
# After another request has waited out an outage in vain.
_KNOWN_OUTAGE_SECONDS = 2.0
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 4.0
# Being offline should be known in seconds, so a slow failure to connect is not retried.
_CONNECT_SECONDS = 1.0
_ATTEMPTS = {Failure.TIMEOUT: 2, Failure.UNREACHABLE: 3, Failure.ADAPTED: 10}


class Patience:
    def __init__(self, deadline: float, *, is_outage_known: bool) -> None:
        self._deadline = deadline
        self._outage_seconds = _KNOWN_OUTAGE_SECONDS if is_outage_known else OUTAGE_SECONDS
        self._failures: list[Failure] = []
        self._waited = 0.0
        self._successes = 0

    def pause_after(self, error: EngineError, sent: float, successes: int) -> float | None:
        """None to give up. `successes` counts those of all requests."""
        failure, now = error.failure, time.monotonic()
        if failure is Failure.RATE_LIMIT and successes > self._successes:
            self._failures, self._waited, self._successes = [], 0.0, successes
        self._failures.append(failure)
        attempts = self._failures.count(failure)
        backoff = min(_LONGEST_PAUSE, _FIRST_PAUSE * 2 ** min(attempts - 1, 10))
        if failure not in (Failure.RATE_LIMIT, Failure.OUTAGE):
            is_offline = failure is Failure.UNREACHABLE and now - sent > _CONNECT_SECONDS
            if is_offline or attempts >= _ATTEMPTS.get(failure, 1):
                return None
            return 0.0 if failure is Failure.ADAPTED else backoff
        pause = backoff if error.retry_after is None else error.retry_after
        # A server that always says "at once" must not be asked for ever.
        self._waited += max(pause, backoff) + min(now - sent, OUTAGE_SECONDS / 3)
        limit = self._outage_seconds
        if failure is Failure.RATE_LIMIT:
            limit = _ANNOUNCED_LIMIT_SECONDS if error.retry_after else _RATE_LIMIT_SECONDS
        elif attempts == 1:
            limit = max(limit, _RATE_LIMIT_SECONDS)
        return pause if self._waited <= limit and now + pause < self._deadline else None
