"""One pace for all the workers that ask one engine."""

import threading
import time
from collections import deque
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import NamedTuple

# So many requests in a row must have stood in line, or failed to gain by going alone.
_PROOF = 3
_NOISE_SECONDS = 0.1


class Slot(NamedTuple):
    sent: float
    # How many requests had succeeded by then.
    successes: int


class Governor:
    """Concurrency halves on a rate limit, and grows by one with each success."""

    def __init__(self, most: int, *, is_chosen: bool, is_local: bool) -> None:
        # A refusal is free and a queue loses no work, but a second wave takes a whole reply's time.
        self.limit = self._most = most
        # A hosted model's waits vary too much to show a queue, and it has a 429 to say so.
        self._queue = _QueueWatch() if is_local and not is_chosen else None
        self._changed = threading.Condition()
        self._tickets = count()
        self._waiting: list[int] = []
        self._in_flight = 0
        self._is_stopped = False
        self._lowered_at = 0.0
        self.paused_until = 0.0
        self.successes = 0

    def ticket(self) -> int:
        """A retry keeps its ticket, so that small requests cannot starve a large one."""
        return next(self._tickets)

    def enter(self, ticket: int) -> Slot:
        """Wait for a turn, which `leave` must end."""
        with self._changed:
            heappush(self._waiting, ticket)
            while not self._is_stopped:
                pause = self.paused_until - time.monotonic()
                if pause <= 0 and self._waiting[0] == ticket and self._in_flight < self.limit:
                    heappop(self._waiting)
                    break
                self._changed.wait(pause if pause > 0 else None)
            self._in_flight += 1
            self._changed.notify_all()
            return Slot(time.monotonic(), self.successes)

    def leave(self) -> None:
        with self._changed:
            self._in_flight -= 1
            self._changed.notify_all()

    def succeeded(self, turn: Slot, begun: float | None) -> None:
        with self._changed:
            most = self._most
            if self._queue:
                self._queue.note(
                    turn.sent, begun or time.monotonic(), self.successes > turn.successes
                )
                most = int(min(most, self._queue.most(self.limit)))
            self.successes += 1
            self.limit = min(most, self.limit + (turn.sent > self._lowered_at))

    def slow_down(self, turn: Slot, seconds: float) -> None:
        with self._changed:
            now = time.monotonic()
            self.paused_until = max(self.paused_until, now + seconds)
            # The requests that were under way together tell of one and the same limit.
            if turn.sent > self._lowered_at:
                self.limit, self._lowered_at = max(1, min(self.limit, self._in_flight) // 2), now

    def stop(self) -> None:
        with self._changed:
            self._is_stopped = True
            self._changed.notify_all()


class _QueueWatch:
    """Finds out how many requests a server works on at once, from how long each waits to begin."""

    def __init__(self) -> None:
        self._shortest = inf
        self._long_waits: list[float] = []
        self._served_at_once: deque[tuple[float, float]] = deque(maxlen=32)
        self._streamed: deque[tuple[float, float]] = deque(maxlen=32)
        self._slots = 1
        self._doubts = 0

    def most(self, limit: int) -> float:
        """While a queue is only suspected, the limit stays as it is."""
        if not self._long_waits or self._doubts >= _PROOF:
            return inf
        return self._slots if len(self._long_waits) >= _PROOF else limit

    def note(self, sent: float, begun: float, was_overtaken: bool) -> None:
        wait = begun - sent
        self._streamed.append((begun, time.monotonic()))
        for moment, _ in self._streamed:
            self._slots = max(
                self._slots, sum(a <= moment < b - _NOISE_SECONDS for a, b in self._streamed)
            )
        self._shortest = min(self._shortest, wait)
        is_proved = len(self._long_waits) >= _PROOF
        if was_overtaken and wait > 1.5 * self._shortest + _NOISE_SECONDS:
            self._long_waits.append(wait)
        elif is_proved:
            # Behind a gateway, a model is just as slow when it has the line to itself.
            usual = sum(self._long_waits) / len(self._long_waits)
            self._doubts += 1 if wait > 0.6 * usual else -(0 < self._doubts < _PROOF)
        else:
            self._long_waits.clear()
            self._served_at_once.append((sent, time.monotonic()))
            together = sum(start <= sent + wait / 2 < end for start, end in self._served_at_once)
            self._slots = max(self._slots, together)
