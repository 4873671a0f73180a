"""A loopback Chat Completions server that counts what a review tool sends it.

Tokens are the UTF-8 bytes of the messages, tools and response schema, divided by four.
"""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from benchmarks.speed.answers import Json, answer, compact

BYTES_PER_TOKEN = 4


@dataclass
class Reading:
    size: int = 0
    # The longest chain of requests that waited on one another, queueing included.
    depth: int = 0
    prompts: list[str] = field(default_factory=list)

    @property
    def tokens(self) -> int:
        return self.size // BYTES_PER_TOKEN


class Meter(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self._lock = threading.Lock()
        self.reset()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reset(self, latency: float = 0.0, with_findings: bool = False) -> Reading:
        """Return the reading that the requests from now on go into."""
        self._latency, self.with_findings, self._reading = latency, with_findings, Reading()
        return self._reading

    def record(self, size: int, prompt: str) -> None:
        reading = self._reading
        with self._lock:
            reading.size += size
            reading.prompts.append(prompt)
            depth = reading.depth + 1
        time.sleep(self._latency)
        with self._lock:
            reading.depth = max(reading.depth, depth)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Meter

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = prompt_text(request)
        size = request_size(request, prompt)
        message = answer(request, prompt, self.server.with_findings)
        self.server.record(size, prompt)
        content_type, text = completion(request, message, size)
        payload = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def prompt_text(request: Json) -> str:
    parts: list[str] = []
    for message in request["messages"]:
        content = message.get("content") or ""
        parts += [content] if isinstance(content, str) else [p.get("text", "") for p in content]
        parts += [compact(call["function"]) for call in message.get("tool_calls") or ()]
    return "\n".join(parts)


def request_size(request: Json, prompt: str) -> int:
    schemas = [compact(request[key]) for key in ("tools", "response_format") if request.get(key)]
    return len("".join([prompt, *schemas]).encode(errors="replace"))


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
