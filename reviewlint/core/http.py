"""One HTTP exchange, under a deadline that a slow or trickling server cannot stretch."""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, Literal, NamedTuple
from urllib.parse import urlsplit

from reviewlint.core.limits import MIB, REPLY_BYTES

if TYPE_CHECKING:
    from socket import socket

    import httpx2

Breakdown = Literal[
    "unreachable", "timeout", "broken", "insecure", "set-up", "too large", "stopped"
]


class TransportError(Exception):
    """No whole answer came. The message says why; what to do is for the caller to add."""

    def __init__(self, kind: Breakdown, message: str) -> None:
        super().__init__(message)
        self.kind = kind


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
        self._in_flight = 0
        self._sockets: list[socket] = []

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
            client = self._client = self._client or _new_client(url)
            self._waiting.add(events)
            self._in_flight += 1
        deadline = time.monotonic() + timeout
        exchange = (client, method, url, headers, body, deadline, events)
        threading.Thread(target=self._exchange, args=exchange, daemon=True).start()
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
            raise _transport_error(event, host, timeout, connected)
        return event

    def close(self) -> None:
        """End every exchange now, and refuse new ones."""
        with self._lock:
            self._cancelled = True
            for events in self._waiting:
                events.put(_cancelled())
        for connection in self._sockets:
            with suppress(OSError):
                connection.shutdown(2)  # closing alone would not wake a thread that reads
        self._close_if_idle(finished=0)

    def _close_if_idle(self, finished: int) -> None:
        """Under a thread that still reads, a closed descriptor could become some other file's."""
        with self._lock:
            self._in_flight -= finished
            if self._client and self._cancelled and not self._in_flight:
                self._client.close()

    def _exchange(
        self,
        client: "httpx2.Client",
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None,
        deadline: float,
        events: _Events,
    ) -> None:
        def trace(event: str, details: dict[str, Any]) -> None:
            if event.endswith(("connect_tcp.complete", "start_tls.complete")):
                self._sockets.append(details["return_value"].get_extra_info("socket"))
            if event.endswith("send_request_headers.started"):
                if self._cancelled:
                    raise _cancelled()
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
                        raise TransportError("too large", limit)
            events.put(Response(response.status_code, response.headers, bytes(received)))
        except Exception as error:
            events.put(error)
        finally:
            self._close_if_idle(finished=1)


def host_of(url: str) -> str:
    """Host and port, without any credentials."""
    return urlsplit(url).netloc.rpartition("@")[2]


def _new_client(url: str) -> "httpx2.Client":
    import ssl

    import httpx2

    try:
        # Plain HTTP needs no authorities, and loading them takes a fifth of a short run.
        verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if url.startswith("http:") else True
        return httpx2.Client(verify=verify, limits=httpx2.Limits(max_connections=None))
    except (ImportError, ValueError, OSError, httpx2.InvalidURL) as error:
        cure = "Check the proxy variables and SSL_CERT_FILE."
        raise TransportError("set-up", f"cannot set up HTTP: {error}. {cure}") from None


def _transport_error(error: Exception, host: str, timeout: float, connected: bool) -> Exception:
    if isinstance(error, TransportError):
        return error
    cause = str(error) or "no answer"
    if not connected and _is_about_tls(error):
        return TransportError("insecure", f"no secure connection to {host}: {cause}")
    if not connected:
        return TransportError("unreachable", f"cannot connect to {host}: {cause}")
    if isinstance(error, TimeoutError):
        return TransportError("timeout", f"{host} timed out after {timeout:g} s")
    return TransportError("broken", f"the connection to {host} broke: {cause}")


def _is_about_tls(error: BaseException | None) -> bool:
    from ssl import SSLError

    while error and not isinstance(error, SSLError):
        error = error.__cause__ or error.__context__
    return error is not None


def advice_on(error: TransportError, address: str) -> str:
    """The message with its next step. `address` names the setting that holds the URL."""
    cures = {
        "insecure": f". Check {address}, or name your authority's certificate in SSL_CERT_FILE.",
        "unreachable": f". Check the network and {address}.",
    }
    return f"{error}{cures.get(error.kind, '')}"


def _cancelled() -> TransportError:
    return TransportError("stopped", "the run was stopped")
