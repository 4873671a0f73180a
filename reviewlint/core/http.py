"""One HTTP exchange, under a deadline that a slow or trickling server cannot stretch."""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from ipaddress import ip_address
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, Literal, NamedTuple
from urllib.parse import urlsplit

from reviewlint.core.limits import MIB, REPLY_BYTES

if TYPE_CHECKING:
    from socket import socket
    from ssl import SSLContext

    import httpx2

Breakdown = Literal[
    "unreachable", "timeout", "broken", "insecure", "set-up", "too large", "stopped"
]


class TransportError(Exception):
    """No whole answer came. The message says why; what to do is for the caller to add."""

    def __init__(self, kind: Breakdown, message: str) -> None:
        super().__init__(message)
        self.kind = kind
        # The server had begun to stream its answer.
        self.had_begun = False


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes
    # If the answer is a stream: the data of its events, and the monotonic time of the first.
    events: list[str] | None = None
    begun: float | None = None


# What the thread that waits is told. "turn": another exchange has ended.
_Events = SimpleQueue[Response | Exception | Literal["connected", "begun", "turn"]]
# Each token of a stream comes in an envelope.
_STREAM_BYTES = 16 * REPLY_BYTES
# Gateways drop a connection that is silent for two minutes, as it is while a model thinks.
_KEEPALIVE_SECONDS = 60
_LONGEST_QUEUE = 32


class _Line:
    """One connection, so that an exchange that is given up on can be hung up."""

    def __init__(self, client: "httpx2.Client") -> None:
        self.client = client
        self.socket: socket | None = None
        self.is_hung_up = False

    def hang_up(self) -> None:
        self.is_hung_up = True
        with suppress(OSError):
            if self.socket:
                self.socket.shutdown(2)  # closing alone would not wake a thread that reads


class HttpClient:
    def __init__(self, connect_timeout: float) -> None:
        self._connect_timeout = connect_timeout
        self._lock = threading.Lock()
        self._trust: SSLContext | None = None
        self._idle: list[_Line] = []
        self._waiting: dict[_Events, _Line] = {}
        self._cancelled = False

    def send(
        self,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None,
        timeout: float,
        method: str | None = None,
    ) -> Response:
        """By default POST `body`, or GET if there is none.

        Time spent in the server's queue, behind this client's other requests, does not count.
        """
        method = method or ("GET" if body is None else "POST")
        host = host_of(url)
        events: _Events = SimpleQueue()
        with self._lock:
            if self._cancelled:
                raise _cancelled()
            line = self._waiting[events] = self._idle.pop() if self._idle else self._new_line(url)
        ahead, deadline = _LONGEST_QUEUE, time.monotonic() + timeout
        exchange = (line, method, url, headers, body, timeout * (ahead + 2), events)
        threading.Thread(target=self._exchange, args=exchange, daemon=True).start()
        connected = begun = False
        until = min(deadline, time.monotonic() + self._connect_timeout)
        try:
            while isinstance(event := events.get(timeout=max(0.0, until - time.monotonic())), str):
                if event == "turn" and ahead and not begun:
                    ahead, deadline = ahead - 1, time.monotonic() + timeout
                connected, begun = connected or event == "connected", begun or event == "begun"
                until = deadline if connected else until
        except Empty:
            event = TimeoutError()
        finally:
            with self._lock:
                if self._waiting.pop(events, None):  # or the server would work on for nobody
                    line.hang_up()
        if isinstance(event, Exception):
            error = _transport_error(event, host, timeout, connected)
            error.had_begun = begun
            raise error
        with self._lock:
            for other in self._waiting if event.status == 200 else ():
                other.put("turn")
        return event

    def close(self) -> None:
        """End every exchange now, and refuse new ones."""
        with self._lock:
            self._cancelled = True
            for events, line in self._waiting.items():
                events.put(_cancelled())
                line.hang_up()
            while self._idle:
                self._idle.pop().client.close()

    def _new_line(self, url: str) -> _Line:
        import ssl

        import httpx2

        try:
            # Plain HTTP needs no authorities, and loading them takes a fifth of a short run.
            if url.startswith("http:"):
                return _Line(httpx2.Client(verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)))
            self._trust = self._trust or httpx2.create_ssl_context()
            return _Line(httpx2.Client(verify=self._trust))
        except (ImportError, ValueError, OSError, httpx2.InvalidURL) as error:
            cure = "Check the proxy variables and SSL_CERT_FILE."
            raise TransportError("set-up", f"cannot set up HTTP: {error}. {cure}") from None

    def _exchange(
        self,
        line: _Line,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None,
        patience: float,
        events: _Events,
    ) -> None:
        def trace(event: str, details: dict[str, Any]) -> None:
            if event.endswith(("connect_tcp.complete", "start_tls.complete")):
                line.socket = connection = details["return_value"].get_extra_info("socket")
                _keep_alive(connection)
            if event.endswith("send_request_headers.started"):
                if line.is_hung_up:
                    raise _cancelled()
                events.put("connected")

        try:
            with line.client.stream(
                method,
                url,
                headers=headers,
                content=body,
                timeout=patience,
                extensions={"trace": trace},
            ) as response:
                answer: Response | Exception = _received(response, events)
        except Exception as error:
            answer = error
        with self._lock:
            # Only this thread may close it: a closed descriptor could become some other file's.
            if self._waiting.pop(events, None) and not self._cancelled:
                self._idle.append(line)
            else:
                line.client.close()
        events.put(answer)


def _received(response: "httpx2.Response", events: _Events) -> Response:
    from httpx2 import EventSource

    def check(limit: int) -> None:
        if size > limit:
            raise TransportError("too large", f"the reply is over the limit of {limit // MIB} MiB")

    status, headers, size = response.status_code, response.headers, 0
    if status == 200 and headers.get("content-type", "").lower().startswith("text/event-stream"):
        data, begun = list[str](), None
        for event in EventSource(response, REPLY_BYTES):
            if begun is None:
                begun = time.monotonic()
                events.put("begun")
            data.append(event.data)
            size += len(event.data) + 1
            check(_STREAM_BYTES)
        return Response(status, headers, b"", data, begun)
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        size = len(body)
        check(REPLY_BYTES)
    return Response(status, headers, bytes(body))


def _keep_alive(connection: "socket") -> None:
    import socket

    with suppress(OSError, KeyError):
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        # macOS has another name for it.
        idle = getattr(socket, "TCP_KEEPIDLE", None) or vars(socket)["TCP_KEEPALIVE"]
        connection.setsockopt(socket.IPPROTO_TCP, idle, _KEEPALIVE_SECONDS)


def is_local(url: str) -> bool:
    """Whether it names a machine of the user's own, as far as that shows without a look-up."""
    parts = urlsplit(url)
    with suppress(ValueError):
        return not ip_address(parts.hostname or "").is_global
    return parts.scheme == "http" or "." not in (parts.hostname or "")


def host_of(url: str) -> str:
    """Host and port, without any credentials."""
    return urlsplit(url).netloc.rpartition("@")[2]


def _transport_error(
    error: Exception, host: str, timeout: float, connected: bool
) -> TransportError:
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
