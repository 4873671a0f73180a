"""GitHub's REST and GraphQL APIs, within their rate limits."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from reviewlint import __version__
from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError
from reviewlint.core.http import HttpClient, Response, TransportError, advice_on
from reviewlint.core.text import decode, one_line
from reviewlint.forge.protocol import Forbidden, NotFound, Outage, Unprocessable

_CONNECT_SECONDS = 10.0
_REQUEST_SECONDS = 60.0
# GitHub asks for a minute if it names no time. A run waits no longer than this in all.
_DEFAULT_WAIT_SECONDS = 60.0
_PATIENCE_SECONDS = 300.0
# GitHub allows 80 writes a minute: this many at once, and then one a second.
_UNPACED_WRITES = 20


class TooLarge(UserError):
    """The answer is over the limit of a reply."""


class GitHubClient:
    def __init__(self, token: str, environment: Environment) -> None:
        if not re.fullmatch(r"[!-~]+", token):
            raise UserError("there is no usable GitHub token. Set GITHUB_TOKEN.")
        self._url = (environment.get("GITHUB_API_URL") or "https://api.github.com").rstrip("/")
        self._graphql_url = (
            environment.get("GITHUB_GRAPHQL_URL") or f"{self._url.removesuffix('/v3')}/graphql"
        )
        self._headers = {
            "accept": "application/vnd.github+json",
            "authorization": f"Bearer {token}",
            "content-type": "application/json",
            "user-agent": f"reviewlint/{__version__}",
        }
        self._http = HttpClient(_CONNECT_SECONDS)
        self._patience = _PATIENCE_SECONDS
        self._writes = 0

    def get(self, path: str) -> Any:
        return self._exchange("GET", self._url + path, None)

    def write(self, method: str, path: str, content: Mapping[str, object]) -> None:
        self._pace()
        self._exchange(method, self._url + path, content)

    def graphql(self, query: str, **variables: object) -> Any:
        if query.startswith("mutation"):
            self._pace()
        answer = self._exchange("POST", self._graphql_url, {"query": query, "variables": variables})
        if error := _graphql_error(answer):
            kind = error.get("type")
            problem = f"GitHub answered: {one_line(str(error.get('message')), 300).rstrip('.')}."
            if kind in ("FORBIDDEN", "INSUFFICIENT_SCOPES"):
                raise Forbidden(problem)
            raise UserError(f"{problem} Check the repository, the pull request and the token.")
        if not isinstance(answer, dict) or "data" not in answer:
            raise UserError("that is no GraphQL answer. Check GITHUB_GRAPHQL_URL.")
        return answer["data"]

    def _pace(self) -> None:
        self._writes += 1
        if self._writes > _UNPACED_WRITES:
            time.sleep(1)

    def _exchange(self, method: str, url: str, content: object) -> Any:
        body = None if content is None else json.dumps(content).encode()
        while True:
            response, answer = self._send(method, url, body), None
            with suppress(ValueError, RecursionError):
                answer = json.loads(response.body)
            if (wait := _rate_limit_wait(response, answer)) is None:
                break
            if wait > self._patience:
                raise UserError(f"GitHub's rate limit is used up. Run again in {wait:,.0f} s.")
            self._patience -= wait
            time.sleep(wait)
        if response.status >= 300:
            raise _refusal(response, answer)
        return answer

    def _send(self, method: str, url: str, body: bytes | None) -> Response:
        try:
            return self._http.send(url, self._headers, body, _REQUEST_SECONDS, method)
        except TransportError as error:
            if error.kind == "too large":
                raise TooLarge(f"GitHub's answer is too large: {error}.") from None
            is_outage = error.kind in ("unreachable", "timeout", "broken")
            raise (Outage if is_outage else UserError)(advice_on(error, "GITHUB_API_URL")) from None


def _graphql_error(answer: Any) -> dict[str, Any]:
    """GraphQL reports failures with status 200."""
    match answer:
        case {"errors": [dict(error), *_]}:
            return error
    return {}


def _rate_limit_wait(response: Response, answer: Any) -> float | None:
    """None unless a rate limit refused the request."""
    retry_after = response.headers.get("retry-after", "")
    reset = response.headers.get("x-ratelimit-reset", "")
    used_up = response.headers.get("x-ratelimit-remaining") == "0"
    forbidden_for_now = response.status == 403 and (
        retry_after or used_up or b"rate limit" in response.body
    )
    graphql_limit = str(_graphql_error(answer).get("type")).startswith("RATE_LIMIT")
    if not (response.status == 429 or forbidden_for_now or graphql_limit):
        return None
    if retry_after.isdecimal():
        return max(1.0, float(retry_after))
    if used_up and reset.isdecimal():
        return max(1.0, float(reset) - time.time())
    return _DEFAULT_WAIT_SECONDS


def _refusal(response: Response, answer: Any) -> UserError:
    said = decode(response.body[:1000])
    if isinstance(answer, dict):
        said = " ".join(str(answer[key]) for key in ("message", "errors") if key in answer)
    problem = f"GitHub answered HTTP {response.status}: {one_line(said, 300).rstrip('.')}."
    if response.status >= 500:
        return Outage(f"{problem} Try again later.")
    if response.status == 403:
        return Forbidden(problem)
    if response.status == 422:
        return Unprocessable(problem)
    cure = "the token" if response.status == 401 else "GITHUB_API_URL and the repository's name"
    return (NotFound if response.status == 404 else UserError)(f"{problem} Check {cure}.")
