"""What a run has spent and still waits for, over all of its engines."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

from reviewlint.core.report import PendingRequest, Usage
from reviewlint.core.text import dollars
from reviewlint.engines.base import EngineError, Failure, Reply


class Ledger:
    def __init__(self, budget: int, deadline: float, max_cost: float | None = None) -> None:
        """`deadline` is a monotonic time, perhaps infinite."""
        self.deadline = deadline
        self.max_cost = max_cost
        # Tokens that are promised to conversations which have not begun.
        self._promised = 0
        self.usage = Usage()
        self.engines_asked: set[str] = set()
        self.pending: dict[str, PendingRequest] = {}
        # Whether a model has answered anything, and whether a provider that failed was up.
        self.has_answer = self.was_up = False
        # In dollars, for the dearest engine. Known only under --max-cost.
        self.token_price = 0.0
        # For the progress line: what each thread is doing, and how many look-ups there were.
        self.activities: dict[int, str] = {}
        self.lookups = 0
        self._budget = self._left = budget
        self._money = max_cost or inf
        self._lock = threading.Lock()

    @property
    def spare(self) -> int:
        """What a further round may spend."""
        affordable = self._money / self.token_price if self.token_price else inf
        return int(min(self._left, affordable)) - self._promised

    @contextmanager
    def busy(self, activity: str, lookups: int = 0) -> Iterator[None]:
        with self._lock:
            self.activities[threading.get_ident()] = activity
            self.lookups += lookups
        try:
            yield
        finally:
            del self.activities[threading.get_ident()]

    def promise(self, tokens: int) -> None:
        with self._lock:
            self._promised = max(0, self._promised + tokens)

    def reserve(self, tokens: int) -> None:
        with self._lock:
            if tokens > self._left:
                problem = f"the budget of {self._budget:,} input tokens is spent. Raise --budget."
                raise EngineError(Failure.REJECTED, problem)
            if tokens * self.token_price >= self._money:
                problem = f"the limit of {dollars(self.max_cost or 0)} is spent. Raise --max-cost."
                raise EngineError(Failure.REJECTED, problem)
            self._left -= tokens
            self._money -= tokens * self.token_price

    def settle(self, reserved: int, used: Reply, *, was_sent: bool = True) -> None:
        """Replace an estimate with what was used."""
        with self._lock:
            self._left += reserved - (used.input_tokens - used.cached_tokens)
            self._money += reserved * self.token_price - (used.cost or 0)
            tokens = used.input_tokens, used.output_tokens, used.cached_tokens
            self.usage += Usage(was_sent, 0, *tokens, used.cost)

    def count_hits(self, number: int = 1) -> None:
        with self._lock:
            self.usage += Usage(cache_hits=number)
