"""A loopback Chat Completions server that counts what a review tool sends it.

Tokens are the UTF-8 bytes of the messages, tools and response schema, divided by four.
As a provider bills them, a prefix that a finished request has sent counts a tenth.
"""

import json
import threading
import time
from bisect import bisect, insort
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from benchmarks.speed.answers import Json, answer, compact

BYTES_PER_TOKEN = 4
LEAST_CACHED_TOKENS = 1024
CACHED_PRICE = 0.1


@dataclass
class Reading:
    # The longest chain of requests that waited on one another, queueing included.
    depth: int = 0
    prompts: list[str] = field(default_factory=list)
    # Each request as it came, with how many had finished by then; and each as it finished.
    sent: list[tuple[bytes, int]] = field(default_factory=list)
    finished: list[bytes] = field(default_factory=list)
    # The size in tokens of the answers to each turn of look-ups.
    looked_up: list[int] = field(default_factory=list)

    @property
    def tokens(self) -> int:
        return sum(len(text) for text, _ in self.sent) // BYTES_PER_TOKEN

    @property
    def billed_tokens(self) -> int:
        known: list[bytes] = []
        cached = 0
        for text, finished in self.sent:
            for earlier in self.finished[len(known) : finished]:
                insort(known, earlier)
            # In sorted order, a neighbour shares the longest prefix.
            at = bisect(known, text)
            shared = (common_length(text, one) for one in known[max(0, at - 1) : at + 1])
            tokens = max(shared, default=0) // BYTES_PER_TOKEN
            cached += tokens if tokens >= LEAST_CACHED_TOKENS else 0
        return self.tokens - round(cached * (1 - CACHED_PRICE))


def common_length(one: bytes, other: bytes) -> int:
    return bisect(range(len(one)), False, key=lambda at: one[: at + 1] != other[: at + 1])


class Meter(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self._lock = threading.Lock()
        self.reset()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reset(self, latency: float = 0.0, with_findings: bool = False, turns: int = 0) -> Reading:
        """Return the reading that the requests from now on go into. `turns` are of look-ups."""
        self._latency, self.with_findings, self.turns = latency, with_findings, turns
        self._reading = Reading()
        return self._reading

    def record(self, text: bytes, prompt: str, looked_up: str) -> None:
        reading = self._reading
        with self._lock:
            reading.sent.append((text, len(reading.finished)))
            reading.prompts.append(prompt)
            if looked_up:
                reading.looked_up.append(len(looked_up.encode()) // BYTES_PER_TOKEN)
            depth = reading.depth + 1
        time.sleep(self._latency)
        with self._lock:
            reading.depth = max(reading.depth, depth)
            reading.finished.append(text)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Meter

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = prompt_text(request["messages"])
        sent = request_bytes(request, prompt)
        message = answer(request, prompt, self.server.with_findings, self.server.turns)
        self.server.record(sent, prompt, latest_answers(request["messages"]))
        content_type, text = completion(request, message, len(sent))
        payload = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def prompt_text(messages: list[Json]) -> str:
    parts: list[str] = []
    for message in messages:
        content = message.get("content") or ""
        parts += [content] if isinstance(content, str) else [p.get("text", "") for p in content]
        parts += [compact(call["function"]) for call in message.get("tool_calls") or ()]
    return "\n".join(parts)


def latest_answers(messages: list[Json]) -> str:
    """What followed the model's last turn."""
    turns = [at for at, message in enumerate(messages) if message["role"] == "assistant"]
    return prompt_text(messages[turns[-1] + 1 :]) if turns else ""


def request_bytes(request: Json, prompt: str) -> bytes:
    """In the order in which a provider caches them."""
    schemas = [compact(request[key]) for key in ("tools", "response_format") if request.get(key)]
    return "".join([*schemas, prompt]).encode(errors="replace")


def completion(request: Json, message: Json, size: int) -> tuple[str, str]:
    """Return the content type and body of a streamed or whole completion."""
    sent, received = size // BYTES_PER_TOKEN, len(compact(message)) // BYTES_PER_TOKEN
    usage = {"prompt_tokens": sent, "completion_tokens": received, "total_tokens": sent + received}
    head = {"id": "chatcmpl-meter", "created": 0, "model": request.get("model", "meter")}
    finish = "tool_calls" if "tool_calls" in message else "stop"
    if not request.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": finish}
        whole = {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
        return "application/json", compact(whole)
    chunks: list[Json] = [
        {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]},
    ]
    if (request.get("stream_options") or {}).get("include_usage"):
        chunks.append({"choices": [], "usage": usage})
    events = [compact({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    return "text/event-stream", "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"])
