"""One HTTP exchange, under a deadline that a slow or trickling server cannot stretch."""

import threading
import time
from collections.abc import Mapping
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from reviewlint.core.limits import MIB, REPLY_BYTES
from reviewlint.engines.base import EngineError, Failure

if TYPE_CHECKING:
    import httpx2


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


# What the thread that does the work tells the one that waits. None: the connection stands.
_Events = SimpleQueue[Response | Exception | None]


class HttpClient:
    def __init__(self, connect_timeout: float) -> None:
        self._connect_timeout = connect_timeout
        self._lock = threading.Lock()
        self._client: httpx2.Client | None = None
        self._waiting: set[_Events] = set()
        self._cancelled = False

    def send(
        self,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None,
        timeout: float,
        method: str | None = None,
    ) -> Response:
        """By default POST `body`, or GET if there is none."""
        method = method or ("GET" if body is None else "POST")
        host = host_of(url)
        events: _Events = SimpleQueue()
        with self._lock:
            if self._cancelled:
                raise _cancelled()
            client = self._client = self._client or _new_client()
            self._waiting.add(events)
        deadline = time.monotonic() + timeout
        exchange = (client, method, url, headers, body, deadline, events)
        threading.Thread(target=_exchange, args=exchange, daemon=True).start()
        connected = False
        try:
            event = events.get(timeout=min(timeout, self._connect_timeout))
            while event is None:
                connected = True
                event = events.get(timeout=max(0.0, deadline - time.monotonic()))
        except Empty:
            event = TimeoutError()
        finally:
            with self._lock:
                self._waiting.discard(events)
        if isinstance(event, Exception):
            raise _engine_error(event, host, timeout, connected)
        return event

    def cancel(self) -> None:
        with self._lock:
            self._cancelled = True
            for events in self._waiting:
                events.put(_cancelled())


def host_of(url: str) -> str:
    """Host and port, without any credentials."""
    return urlsplit(url).netloc.rpartition("@")[2]


def _new_client() -> "httpx2.Client":
    import httpx2

    try:
        return httpx2.Client(limits=httpx2.Limits(max_connections=None))
    except (ImportError, ValueError, OSError, httpx2.InvalidURL) as error:
        cure = "Check the proxy variables and SSL_CERT_FILE."
        raise EngineError(Failure.FATAL, f"cannot set up HTTP: {error}. {cure}") from None


def _exchange(
    client: "httpx2.Client",
    method: str,
    url: str,
    headers: Mapping[str, str],
    body: bytes | None,
    deadline: float,
    events: _Events,
) -> None:
    def trace(event: str, _details: object) -> None:
        if event.endswith("send_request_headers.started"):
            events.put(None)

    try:
        with client.stream(
            method,
            url,
            headers=headers,
            content=body,
            timeout=deadline - time.monotonic() + 1,
            extensions={"trace": trace},
        ) as response:
            received = bytearray()
            for chunk in response.iter_bytes():
                received += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(received) > REPLY_BYTES:
                    limit = f"the reply is over the limit of {REPLY_BYTES // MIB} MiB"
                    raise EngineError(Failure.REJECTED, limit)
        events.put(Response(response.status_code, response.headers, bytes(received)))
    except Exception as error:
        events.put(error)


def _engine_error(error: Exception, host: str, timeout: float, connected: bool) -> EngineError:
    if isinstance(error, EngineError):
        return error
    cause = str(error) or "no answer"
    if "CERTIFICATE" in cause or ("SSL" in cause and not connected):
        cure = "Check the base URL, or name your authority's certificate in SSL_CERT_FILE."
        return EngineError(Failure.FATAL, f"no secure connection to {host}: {cause}. {cure}")
    if not connected:
        cure = "Check the network and the base URL."
        return EngineError(Failure.UNREACHABLE, f"cannot connect to {host}: {cause}. {cure}")
    if isinstance(error, TimeoutError):
        return EngineError(Failure.TIMEOUT, f"{host} timed out after {timeout:g} s (--timeout)")
    return EngineError(Failure.OUTAGE, f"the connection to {host} broke: {cause}")


def _cancelled() -> EngineError:
    return EngineError(Failure.CANCELLED, "the run was stopped")
