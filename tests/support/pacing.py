import threading
import time

from tests.support.model import Http


class Bucket:
    """A model's script: a limit on tokens that refills steadily, and holds `seconds` of them."""

    def __init__(self, per_second, seconds, says_when, latency=0.0):
        self._rate, self._says_when, self._latency = per_second, says_when, latency
        self.capacity = self._left = per_second * seconds
        # It refills from the first refusal on, so that however slow a client is, it meets one.
        self._lock, self._at = threading.Lock(), None
        self.served = self.tokens = 0

    def __call__(self, asked):
        with self._lock:
            now, cost = time.monotonic(), len(asked.text) / 4
            if self._at:
                self._left = min(self.capacity, self._left + (now - self._at) * self._rate)
                self._at = now
            if cost > self._left:
                self._at = now
                wait = {"retry-after-ms": int((cost - self._left) / self._rate * 1000) + 1}
                body = {"error": {"message": "Rate limit reached on tokens per min (TPM)."}}
                return Http(429, body, wait if self._says_when else {})
            self._left -= cost
            self.served, self.tokens = self.served + 1, self.tokens + cost
        return time.sleep(self._latency)
