"""Requests to a forge's JSON API, within its rate limits."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from reviewlint import __version__
from reviewlint.core.errors import UserError
from reviewlint.core.http import HttpClient, Response, TransportError, advice_on
from reviewlint.core.text import decode, one_line
from reviewlint.forge.protocol import Forbidden, NotFound, Outage, Unprocessable

_CONNECT_SECONDS = 10.0
_REQUEST_SECONDS = 60.0
# The wait if a forge names no time. A run waits no longer than its patience in all.
_DEFAULT_WAIT_SECONDS = 60.0
_PATIENCE_SECONDS = 300.0


class TooLarge(UserError):
    """The answer is over the limit of a reply."""


class ApiAnswer(NamedTuple):
    content: Any
    headers: Mapping[str, str]


class ForgeClient:
    """A forge's own client fills in what differs."""

    forge: str
    token_variable: str
    url_variable: str
    accept = "application/json"
    # What the names of its rate limit headers start with.
    limit_prefix: str
    unprocessable_statuses: tuple[int, ...]
    # Both forges allow a write a second. This many go out at once, before that pace is kept.
    unpaced_writes = 20

    def __init__(self, token: str, url: str) -> None:
        if not re.fullmatch(r"[!-~]+", token):
            raise UserError(f"there is no usable {self.forge} token. Set {self.token_variable}.")
        self._url = url.rstrip("/")
        self._headers = {
            "accept": self.accept,
            "authorization": f"Bearer {token}",
            "content-type": "application/json",
            "user-agent": f"reviewlint/{__version__}",
        }
        self._http = HttpClient(_CONNECT_SECONDS)
        self._patience = _PATIENCE_SECONDS
        self._writes = 0

    def get(self, path: str) -> Any:
        return self._exchange("GET", self._url + path, None).content

    def write(self, method: str, path: str, content: Mapping[str, object]) -> None:
        self._pace()
        self._exchange(method, self._url + path, content)

    def _is_rate_limited(self, response: Response, answer: Any) -> bool:
        return response.status == 429

    def _pace(self) -> None:
        self._writes += 1
        if self._writes > self.unpaced_writes:
            time.sleep(1)

    def _exchange(self, method: str, url: str, content: object) -> ApiAnswer:
        body = None if content is None else json.dumps(content).encode()
        while True:
            response, answer = self._send(method, url, body), None
            with suppress(ValueError, RecursionError):
                answer = json.loads(response.body)
            if not self._is_rate_limited(response, answer):
                break
            if (wait := self._wait_for(response.headers)) > self._patience:
                raise UserError(
                    f"{self.forge}'s rate limit is used up. Run again in {wait:,.0f} s."
                )
            self._patience -= wait
            time.sleep(wait)
        if response.status >= 300:
            raise self._refusal(response, answer)
        return ApiAnswer(answer, response.headers)

    def _send(self, method: str, url: str, body: bytes | None) -> Response:
        try:
            return self._http.send(url, self._headers, body, _REQUEST_SECONDS, method)
        except TransportError as error:
            if error.kind == "too large":
                raise TooLarge(f"{self.forge}'s answer is too large: {error}.") from None
            is_outage = error.kind in ("unreachable", "timeout", "broken")
            problem = advice_on(error, self.url_variable)
            raise (Outage if is_outage else UserError)(problem) from None

    def _is_used_up(self, headers: Mapping[str, str]) -> bool:
        return headers.get(f"{self.limit_prefix}-remaining") == "0"

    def _wait_for(self, headers: Mapping[str, str]) -> float:
        retry_after = headers.get("retry-after", "")
        reset = headers.get(f"{self.limit_prefix}-reset", "")
        if retry_after.isdecimal():
            return max(1.0, float(retry_after))
        if self._is_used_up(headers) and reset.isdecimal():
            return max(1.0, float(reset) - time.time())
        return _DEFAULT_WAIT_SECONDS

    def _refusal(self, response: Response, answer: Any) -> UserError:
        status, said = response.status, decode(response.body[:1000])
        if isinstance(answer, dict):
            keys = ("message", "errors", "error")
            said = " ".join(str(answer[key]) for key in keys if key in answer)
        problem = f"{self.forge} answered HTTP {status}: {one_line(said, 300).rstrip('.')}."
        if status >= 500:
            return Outage(f"{problem} Try again later.")
        if status == 403:
            return Forbidden(problem)
        if status in self.unprocessable_statuses:
            return Unprocessable(problem)
        cure = "the token" if status == 401 else f"{self.url_variable} and the repository's name"
        return (NotFound if status == 404 else UserError)(f"{problem} Check {cure}.")
