"""What the HTTP engines share: the key, the address, and what a server's errors mean."""

import json
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, ClassVar, Self
from urllib.parse import urlsplit

from msgspec.structs import replace

from reviewlint.core.errors import UserError
from reviewlint.core.http import HttpClient, Response, TransportError, advice_on, host_of
from reviewlint.core.secrets import MASK
from reviewlint.core.text import decode, one_line
from reviewlint.engines.apis.credentials import Credentials, MissingKey
from reviewlint.engines.apis.extras import REASONING, Extras
from reviewlint.engines.base import (
    PROBE_SECONDS,
    EngineError,
    EngineOptions,
    EngineStatus,
    Failure,
    Reply,
    Request,
)
from reviewlint.engines.diagnosis import classify, needs_login, requested_pause

Json = dict[str, Any]

_FAILURES = {
    "unreachable": Failure.UNREACHABLE,
    "timeout": Failure.TIMEOUT,
    "broken": Failure.OUTAGE,
    "too large": Failure.REJECTED,
    "stopped": Failure.CANCELLED,
}


# For an error that comes inside a reply of status 200.
_STATUS_OF_TYPE = {
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "invalid_request_error": 400,
    "invalid_prompt": 400,
}


class Refusal(EngineError):
    """An error that the server stated."""

    status = 0
    text = ""


class ApiEngine:
    """Subclasses say how a request is written and a reply read."""

    default_base_url: str
    base_url_variable: str
    models_path: str
    token_variable: str | None = None
    blames: ClassVar[Mapping[str, str]]

    def __init__(self, options: EngineOptions) -> None:
        self.options, self.model = options, options.model or ""
        from_variable = options.environment.get(self.base_url_variable)
        self.base_url = (options.base_url or from_variable or self.default_base_url).strip()
        self.host = _checked_host(self.base_url)
        self.credentials = Credentials(options, self.token_variable)
        self.extras = Extras(self.blames)
        self._client = HttpClient(options.connect_timeout)

    @property
    def endpoint(self) -> str:
        raise NotImplementedError

    def headers(self, key: str) -> dict[str, str]:
        raise NotImplementedError

    def attempt(self, request: Request, extras: frozenset[str], timeout: float) -> Reply:
        raise NotImplementedError

    @classmethod
    def status(cls, options: EngineOptions, *, models: bool) -> EngineStatus:
        """The server is contacted only for `models`, and only with a key or a chosen base URL."""
        status = EngineStatus(name=options.name, state="ready", detail="", destination="nowhere")
        try:
            status = replace(status, destination=cls(options).host)
            engine = cls.create(replace(options, model="any"))  # the user may be here to choose it
            keys = engine.credentials
            detail = f"key in {keys.source}" if keys.is_present else "your own server, with no key"
            return replace(status, detail=detail, models=engine._models() if models else ())
        except UserError as error:
            return replace(status, state="not set up", detail=one_line(str(error)))
        except EngineError as error:
            return replace(status, state="installed", detail=str(error))

    def _models(self) -> tuple[str, ...]:
        listed = self.get(self.url(self.models_path)).get("data")
        entries = listed if isinstance(listed, list) else []
        return tuple(one_line(str(e["id"])) for e in entries if isinstance(e, dict) and "id" in e)

    @classmethod
    def create(cls, options: EngineOptions) -> Self:
        (engine := cls(options))._check_ready(options.name)
        return engine

    def _check_ready(self, name: str) -> None:
        # A server of the user's own may need no key, unless they have named one.
        keys = self.credentials
        is_vendor = self.host == host_of(self.default_base_url) and not self.options.headers
        if not keys.is_present and (keys.is_named or is_vendor):
            variable = keys.variable if keys.variable.isupper() else "`api_key_env`"
            raise MissingKey(f"the {name} engine has no key for {self.host}. Set {variable}.")
        keys.check()
        if not self.model:
            raise UserError(
                f"the {name} engine needs a model. Pass --model or set REVIEWLINT_MODEL; "
                "`reviewlint engines --models` lists them."
            )

    def url(self, path: str) -> str:
        """The base URL with `path` added before any query."""
        parts = urlsplit(self.base_url)
        return parts._replace(path=parts.path.rstrip("/").removesuffix(path) + path).geturl()

    def complete(self, request: Request, timeout: float) -> Reply:
        sent = self.extras.for_request(request.id)
        try:
            reply = self.attempt(request, sent, timeout)
        except Refusal as refusal:
            raise self._adapted(refusal, request, sent) from None
        except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
            raise self._not_this_api() from None
        self.extras.confirm(request.id)
        return reply

    def close(self) -> None:
        self._client.close()

    def get(self, url: str) -> Json:
        return self.exchange(url, None, PROBE_SECONDS, lambda events: {})[0]

    def exchange(
        self,
        url: str,
        body: Json | None,
        timeout: float,
        joined: Callable[[list[Json]], Json | None],
    ) -> tuple[Json, float | None]:
        """The answer, and when it began. `joined` makes one of a stream, or None if it is cut."""
        key = self.credentials.key()
        own = {name.lower(): value for name, value in self.options.headers.items()}
        headers = {"content-type": "application/json", **self.headers(key), **own}
        try:
            response = self._client.send(
                url, headers, json.dumps(body).encode() if body else None, timeout
            )
        except TransportError as broken:
            problem = advice_on(broken, "the base URL") + " (--timeout)" * (
                broken.kind == "timeout"
            )
            failure = _FAILURES.get(broken.kind, Failure.FATAL)
            is_at_work = broken.had_begun and broken.kind != "broken"
            raise EngineError(failure, problem, was_answering=is_at_work) from None
        if response.events is None:
            answers = [_parsed(response.body)]
        else:
            answers = [
                _parsed(data) for data in response.events if data.strip() not in ("", "[DONE]")
            ]
        error = next(filter(None, map(_error_in, answers)), None)
        if response.status != 200 or error:
            raise self._refusal(response, error, key)
        if not all(isinstance(answer, dict) for answer in answers):
            raise self._not_this_api()
        self.credentials.confirm()
        if (answer := answers[0] if response.events is None else joined(answers)) is None:
            raise EngineError(Failure.OUTAGE, f"the stream from {self.host} broke off")
        return answer, response.begun

    def _not_this_api(self) -> EngineError:
        problem = f"{self.host} sent something that is no reply of this API. Check the base URL."
        return EngineError(Failure.INVALID, problem)

    def _refusal(self, response: Response, error: object, key: str) -> EngineError:
        details = error if isinstance(error, dict) else {}
        status, code = response.status, details.get("code") or details.get("type")
        if status == 200:  # some gateways put the real status in the body
            status = code if isinstance(code, int) else _STATUS_OF_TYPE.get(str(code), 500)
        whole = decode(response.body[:20_000]) or json.dumps(error)[:20_000]
        said = str(details.get("message") or error or whole)
        for secret in (key, *(v.rpartition(" ")[2] for v in self.options.headers.values())):
            said = said.replace(secret, MASK) if len(secret) > 5 else said
        problem = f"{self.host} answered HTTP {status}: {said[:300].strip().rstrip('.')}."
        failure = Failure.FATAL if status < 400 or status == 405 else classify(whole, status)
        if status == 401 and self.credentials.renew(key):
            return EngineError(Failure.ADAPTED, problem)
        if failure is Failure.FATAL and (status == 403 or needs_login(whole, status)):
            problem += (
                f" Check the key in {self.credentials.source}{'' if key else ', which is empty'}."
            )
        elif failure is Failure.FATAL:
            problem += " Check the model, the base URL and the account's billing."
        elif failure is Failure.TOO_LONG:
            problem += " Lower --max-tokens, or give the model more context."
        pause = _retry_after(response.headers)
        refusal = Refusal(
            failure, problem, retry_after=requested_pause(said) if pause is None else pause
        )
        refusal.status, refusal.text = status, whole
        return refusal

    def _adapted(self, refusal: Refusal, request: Request, sent: frozenset[str]) -> EngineError:
        if refusal.status not in (400, 404, 422, 500, 501):
            return refusal
        chosen = frozenset({REASONING} if self.options.reasoning_is_chosen else ())
        blamed = self.extras.blamed(sent, refusal.text)
        if blamed in chosen:
            return EngineError(Failure.FATAL, f"{refusal} Change `reasoning_effort`, or unset it.")
        if blamed:
            self.extras.refuse(blamed)
        elif refusal.failure is not Failure.REJECTED or not self.extras.try_plainer(
            request.id, sent, chosen
        ):
            return refusal
        return EngineError(Failure.ADAPTED, str(refusal))


def refused(reason: object, spent: Reply) -> EngineError:
    return EngineError(
        Failure.REJECTED, f"the model refused to answer: {reason or 'no reason given'}", spent=spent
    )


def cut_short(spent: Reply) -> EngineError:
    return EngineError(
        Failure.TOO_LONG,
        "the reply was cut at the token limit. Raise that, or lower `reasoning_effort`.",
        spent=spent,
    )


def _parsed(data: bytes | str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(data)
    return None


def _error_in(answer: object) -> object:
    match answer:
        case {"error": error} if error:
            return error
        case {"type": "response.failed", "response": {"error": error}}:
            return error
        case {"type": "error"}:
            return answer
        case [{"error": error}]:  # Google's
            return error
    return None


def token_count(usage: object, *keys: str) -> int:
    for key in keys:
        usage = usage.get(key) if isinstance(usage, dict) else None
    return usage if isinstance(usage, int) and 0 <= usage < 10**9 else 0


def _checked_host(base_url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(base_url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return host_of(base_url)
    raise UserError("the base URL is not valid. Write it like http://localhost:11434/v1.")


def _retry_after(headers: Mapping[str, str]) -> float | None:
    from email.utils import parsedate_to_datetime

    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) / per_second
    with suppress(ValueError):
        return max(
            0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
        )
    return None
