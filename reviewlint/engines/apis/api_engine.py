"""What the HTTP engines share: the key, the address, and what a server's errors mean."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Self
from urllib.parse import urlsplit

from msgspec.structs import replace

from reviewlint.core.errors import UserError
from reviewlint.core.http import HttpClient, Response, TransportError, advice_on, host_of
from reviewlint.core.secrets import MASK
from reviewlint.core.text import decode, one_line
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
from reviewlint.engines.registry import ENGINES

Json = dict[str, Any]

_SCHEMA = re.compile(r"response_format|json_schema|output_config|structured output", re.IGNORECASE)
_FAILURES = {
    "unreachable": Failure.UNREACHABLE,
    "timeout": Failure.TIMEOUT,
    "broken": Failure.OUTAGE,
    "too large": Failure.REJECTED,
    "stopped": Failure.CANCELLED,
}


class MissingKey(UserError):
    pass


class ApiEngine:
    """Subclasses say how a request is written and a reply read."""

    default_base_url: str
    base_url_variable: str
    models_path: str

    def __init__(self, options: EngineOptions) -> None:
        self.model, variable = options.model, options.environment.get
        self.base_url = (
            options.base_url or variable(self.base_url_variable) or self.default_base_url
        ).strip()
        self.host = _checked_host(self.base_url)
        self.key_variable = options.api_key_env or ENGINES[options.name].key_variable or ""
        self.key = variable(self.key_variable).strip()
        self._key_is_named = bool(options.api_key_env)
        self._client = HttpClient(options.connect_timeout)
        self._sends_schema = True

    @property
    def endpoint(self) -> str:
        raise NotImplementedError

    def headers(self) -> dict[str, str]:
        raise NotImplementedError

    def body(self, request: Request, *, with_schema: bool) -> Json:
        raise NotImplementedError

    def read(self, answer: Json, request: Request) -> Reply:
        raise NotImplementedError

    @classmethod
    def status(cls, options: EngineOptions, *, models: bool) -> EngineStatus:
        """The server is contacted only for `models`, and only with a key or a chosen base URL."""
        status = EngineStatus(name=options.name, state="ready", detail="", destination="nowhere")
        try:
            status = replace(status, destination=cls(options).host)
            engine = cls.create(replace(options, model="any"))  # the user may be here to choose it
            detail = (
                f"key in {engine.key_variable}" if engine.key else "your own server, with no key"
            )
            return replace(status, detail=detail, models=engine._models() if models else ())
        except UserError as error:
            return replace(status, state="not set up", detail=one_line(str(error)))
        except EngineError as error:
            return replace(status, state="installed", detail=str(error))

    def _models(self) -> tuple[str, ...]:
        listed = self.exchange(self.url(self.models_path), None, PROBE_SECONDS).get("data")
        entries = listed if isinstance(listed, list) else []
        return tuple(one_line(str(e["id"])) for e in entries if isinstance(e, dict) and "id" in e)

    @classmethod
    def create(cls, options: EngineOptions) -> Self:
        (engine := cls(options))._check_ready(options.name)
        return engine

    def _check_ready(self, name: str) -> None:
        # A server of the user's own may need no key, unless they have named one.
        if not self.key and (self._key_is_named or self.host == host_of(self.default_base_url)):
            variable = self.key_variable if self.key_variable.isupper() else "`api_key_env`"
            raise MissingKey(f"the {name} engine has no key for {self.host}. Set {variable}.")
        if not re.fullmatch(r"[!-~]*", self.key):
            raise UserError(f"{self.key_variable} holds spaces or odd characters. Set it again.")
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
        with_schema = self._sends_schema
        body = json.dumps(self.body(request, with_schema=with_schema)).encode()
        answer = self.exchange(self.endpoint, body, timeout, with_schema=with_schema)
        try:
            return self.read(answer, request)
        except (LookupError, TypeError, AttributeError, ValueError):
            raise self._not_this_api() from None

    def close(self) -> None:
        self._client.close()

    def exchange(
        self, url: str, body: bytes | None, timeout: float, *, with_schema: bool = False
    ) -> Json:
        headers = {"content-type": "application/json", **self.headers()}
        try:
            response = self._client.send(url, headers, body, timeout)
        except TransportError as broken:
            problem = advice_on(broken, "the base URL") + " (--timeout)" * (
                broken.kind == "timeout"
            )
            raise EngineError(_FAILURES.get(broken.kind, Failure.FATAL), problem) from None
        answer = None
        with suppress(ValueError, RecursionError):
            answer = json.loads(response.body)
        error = answer.get("error") if isinstance(answer, dict) else None
        if response.status != 200 or error:
            raise self._failure(response, error, with_schema)
        if not isinstance(answer, dict):
            raise self._not_this_api()
        return answer

    def _not_this_api(self) -> EngineError:
        problem = f"{self.host} sent something that is no reply of this API. Check the base URL."
        return EngineError(Failure.INVALID, problem)

    def _failure(self, response: Response, error: object, with_schema: bool) -> EngineError:
        details = error if isinstance(error, dict) else {}
        status = response.status
        if status == 200:  # some gateways put the real status in the body
            status = details["code"] if isinstance(details.get("code"), int) else 500
        whole = decode(response.body[:20_000])
        said = str(details.get("message") or error or whole)
        said = said.replace(self.key, MASK) if len(self.key) > 5 else said
        problem = f"{self.host} answered HTTP {status}: {said[:300].strip().rstrip('.')}."
        failure = Failure.FATAL if status < 400 or status == 405 else classify(whole, status)
        # The prompt states the contract too, so a server that may be refusing the schema loses it.
        blames_schema = status not in (401, 402, 429) and _SCHEMA.search(whole)
        if with_schema and (blames_schema or failure is Failure.REJECTED):
            self._sends_schema = False
            return EngineError(Failure.ADAPTED, problem)
        if failure is Failure.FATAL and (status == 403 or needs_login(whole, status)):
            problem += f" Check the key in {self.key_variable}."
        elif failure is Failure.FATAL:
            problem += " Check the model, the base URL and the account's billing."
        elif failure is Failure.TOO_LONG:
            problem += " Lower --max-tokens, or give the model more context."
        pause = _retry_after(response.headers)
        return EngineError(
            failure, problem, retry_after=requested_pause(said) if pause is None else pause
        )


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
