"""A loopback model that speaks the Chat Completions, Responses and Messages APIs by a script."""

import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import wire


@dataclass(frozen=True)
class Asked:
    """One request, as a script sees it."""

    path: str
    headers: dict
    body: dict
    time: float

    @property
    def system(self):
        return _text(self.body.get("system") or self._listed[0]["content"])

    @property
    def _listed(self):
        return self.body.get("messages") or self.body["input"]

    @property
    def prompt(self):
        """The first of the user's messages."""
        return self.messages[0]

    @property
    def messages(self):
        return [_text(one["content"]) for one in self._listed if one["role"] != "system"]

    @property
    def text(self):
        return "\n".join([self.system, *self.messages])

    @property
    def kind(self):
        """The key that the reply must have: findings, verdicts, design_review, answer, ..."""
        contract = self.system.rpartition("Reply with a JSON object")[2]
        return next(key for key in re.findall(r'"(\w+)"', contract) if key != "reason")

    @property
    def round(self):
        return len(self.messages) // 2 + 1

    @property
    def files(self):
        change = re.split(r"\n# (?:references|read|Earlier) ", self.prompt)[0]
        return re.findall(r"^## (.+?)(?: \(.*\))?$", change, re.MULTILINE)


def _text(content):
    return content if isinstance(content, str) else content[0]["text"]


@dataclass(frozen=True)
class Http:
    """An answer at the HTTP level."""

    status: int
    body: object = field(default_factory=lambda: {"error": {"message": "scripted failure"}})
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Say:
    """A completion with a given text, stop reason and token count."""

    text: str
    stop: str | None = None
    input_tokens: int | None = None
    # So many of the stream's last events never come.
    lost_events: int = 0


CUT = Say('{"findings": [{"path": "a', stop="length")
# Answers that never end, or end early.
HANG, TRICKLE, DROP = Enum("Unfinished", "HANG TRICKLE DROP")


def finding(path="app.py", code=None, **fields):
    return {
        "path": path,
        "start_line": None,
        "end_line": None,
        "existing_code": code,
        "content": "This divides by zero when the list is empty.",
        "suggestion_code": None,
        "rule_id": None,
        "category": "bug",
        "confidence": "high",
        "severity": "high",
        **fields,
    }


def lookup(kind, query=None, **fields):
    return {"kind": kind, "query": query, **fields}


class Model(ThreadingHTTPServer):
    """`script` maps an Asked to a dict (the reply), a str, a Say, an Http, or None for nothing."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = lambda asked: None
        self.requests = []
        # The answers to GET requests, by path.
        self.pages = {}
        self.closing = threading.Event()
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}/v1"
        self.env = {
            "REVIEWLINT_ENGINE": "openai",
            "REVIEWLINT_MODEL": "test-model",
            "REVIEWLINT_BASE_URL": self.url,
            "OPENAI_API_KEY": "dummy-key",
        }
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def always(self, answer):
        self.script = lambda asked: answer

    def finds(self, *findings):
        """Report these in every round, and refute nothing."""
        self.script = lambda asked: {"findings": findings} if asked.kind == "findings" else None

    def looks_up(self, *lookups):
        """Ask for these in the first round, and find nothing."""
        self.script = lambda a: {a.kind: [], "lookups": lookups} if a.round == 1 else None

    def asked_for(self, kind):
        return [asked for asked in self.requests if asked.kind == kind]

    @property
    def everything_sent(self):
        return "\n".join(asked.text for asked in self.requests)

    def await_requests(self, number):
        deadline = time.monotonic() + 60
        while len(self.requests) < number:
            assert time.monotonic() < deadline, f"only {len(self.requests)} requests came"
            time.sleep(0.01)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def handle(self):
        with suppress(ConnectionError, json.JSONDecodeError):  # a client that gave up
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        asked = Asked(self.path, headers, body, time.monotonic())
        self.server.requests.append(asked)
        answer = self.server.script(asked)
        if answer in (HANG, TRICKLE, DROP):
            return self._never_finish(answer)
        if not isinstance(answer, Http):
            answer = _completion(asked, answer)
        return self._send(answer)

    def do_GET(self):
        page = self.server.pages.get(self.path)
        self._send(Http(200, page) if page else Http(404))

    def _send(self, answer):
        payload = (
            answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        )
        self._head(answer.status, {"Content-Length": len(payload), **answer.headers})
        return self.wfile.write(payload)

    def _never_finish(self, how):
        self.close_connection = True
        if how is not HANG:
            self._head(200, {"Content-Length": 1_000_000})
        while how is not DROP and not self.server.closing.wait(0.1):
            self.wfile.write(b" " if how is TRICKLE else b"")

    def _head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()


def _completion(asked, answer):
    if answer is None:
        candidates = re.findall(r"(?m)^(\d+)\. ", asked.prompt.partition("\n# Candidates\n")[2])
        kept = [{"id": int(number), "reason": "true", "verdict": "keep"} for number in candidates]
        answer = {asked.kind: False if asked.kind == "design_review" else kept}
    if not isinstance(answer, Say):
        answer = Say(answer if isinstance(answer, str) else json.dumps(answer))
    said = (answer.text, answer.stop, answer.input_tokens or len(asked.text) // 40 * 10)
    api = (
        wire.messages
        if "system" in asked.body
        else wire.responses
        if "input" in asked.body
        else wire.chat
    )
    whole, events = api(*said)
    if not asked.body.get("stream"):
        return Http(200, whole)
    return streamed(*events[: len(events) - answer.lost_events])


def streamed(*events):
    lines = (
        (f"event: {event['type']}\n" if "type" in event else "")
        + f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n"
        for event in events
    )
    return Http(200, "".join(lines).encode(), {"Content-Type": "text/event-stream"})
