"""What a model's tokens cost, where that is known."""

import re
import threading
from contextlib import suppress

from reviewlint.core.http import is_local
from reviewlint.engines.base import Reply

# These run only at their makers' prices, whatever gateway stands between.
_NEVER_LOCAL = re.compile(r"(?:claude-|gpt-\d|o\d|gemini-).*")
# The import holds Python's lock, so it waits until the first requests are on their way.
_IMPORT_DELAY_SECONDS = 0.2


class Price:
    def __init__(self, model: str | None, url: str | None) -> None:
        """`url` is that of an API engine."""
        name = _NEVER_LOCAL.search((model or "").lower())
        self._names: list[tuple[str, str | None]] = []
        self._names += [(model, url)] if model and url and not is_local(url) else []
        self._names += (
            [(name[0], None)]
            if name and re.search(r"(?:^|[/.])$", name.string[: name.start()])
            else []
        )
        self._loader = threading.Timer(_IMPORT_DELAY_SECONDS, self.of, [Reply("")])
        self._is_loading = threading.Lock()

    def load_soon(self) -> None:
        if self._names and self._is_loading.acquire(blocking=False):
            self._loader.start()

    def close(self) -> None:
        self._loader.cancel()

    def of(self, reply: Reply) -> float | None:
        """In US dollars."""
        if reply.cost is not None or not self._names:
            return reply.cost
        from genai_prices import Usage, calc_price

        usage = Usage(
            input_tokens=reply.input_tokens,
            cache_read_tokens=reply.cached_tokens,
            cache_write_tokens=reply.written_tokens,
            output_tokens=reply.output_tokens,
        )
        for model, url in self._names:
            with suppress(LookupError, ValueError):
                return float(calc_price(usage, model, provider_api_url=url).total_price)
        return None
