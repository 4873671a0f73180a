"""A loopback stand-in for the four model APIs that the real CLIs speak."""

import json
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

# The input count excludes the cached part.
TOKENS_IN, TOKENS_CACHED, TOKENS_OUT = 1200, 200, 34
ERRORS = {
    401: ("authentication_error", "UNAUTHENTICATED", "Invalid API key (mock)"),
    429: ("rate_limit_error", "RESOURCE_EXHAUSTED", "Rate limited (mock)"),
    500: ("api_error", "INTERNAL", "Internal error (mock)"),
}
_ids = count()


@dataclass
class Turn:
    text: str = ""
    # A tool's name and arguments.
    call: tuple[str, dict] | None = None
    cut: bool = False
    max_tokens: bool = False


def anthropic_events(turn):
    usage = {"input_tokens": TOKENS_IN, "cache_read_input_tokens": TOKENS_CACHED}
    message = {"id": f"msg_{next(_ids)}", "type": "message", "role": "assistant", "model": "mock"}
    if turn.call:
        block = {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": turn.call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn.call[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn.text}
    stop = "tool_use" if turn.call else "max_tokens" if turn.max_tokens else "end_turn"
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    if not turn.cut:
        yield {"type": "content_block_stop", "index": 0}
        usage = {"output_tokens": TOKENS_OUT}
        yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}
        yield {"type": "message_stop"}


def responses_events(turn):
    response = {"id": f"resp_{next(_ids)}", "object": "response"}
    if turn.call:
        name, arguments = turn.call
        item = {"call_id": f"call_{next(_ids)}", "name": name}
        if "input" in arguments:
            item |= {"type": "custom_tool_call", **arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(arguments)}
    else:
        content = [{"type": "output_text", "text": turn.text}]
        item = {"type": "message", "role": "assistant", "content": content}
    yield {"type": "response.created", "response": response}
    if turn.cut:
        return
    yield {"type": "response.output_item.done", "output_index": 0, "item": item}
    response["usage"] = {
        "input_tokens": TOKENS_IN + TOKENS_CACHED,
        "input_tokens_details": {"cached_tokens": TOKENS_CACHED},
        "output_tokens": TOKENS_OUT,
        "total_tokens": TOKENS_IN + TOKENS_CACHED + TOKENS_OUT,
    }
    if turn.max_tokens:
        response["incomplete_details"] = {"reason": "max_output_tokens"}
    kind = "incomplete" if turn.max_tokens else "completed"
    yield {"type": f"response.{kind}", "response": response}


def chat_events(turn):
    head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "mock"}
    delta = {"role": "assistant", "content": turn.text or None}
    if turn.call:
        function = {"name": turn.call[0], "arguments": json.dumps(turn.call[1])}
        call = {"index": 0, "id": f"call_{next(_ids)}", "type": "function", "function": function}
        delta["tool_calls"] = [call]
    yield {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    if not turn.cut:
        stop = "tool_calls" if turn.call else "length" if turn.max_tokens else "stop"
        yield {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": stop}]}
        usage = {
            "prompt_tokens": TOKENS_IN + TOKENS_CACHED,
            "prompt_tokens_details": {"cached_tokens": TOKENS_CACHED},
            "completion_tokens": TOKENS_OUT,
        }
        yield {**head, "choices": [], "usage": usage}
        yield "[DONE]"


def gemini_events(turn):
    part = {"text": turn.text}
    if turn.call:
        part = {"functionCall": {"name": turn.call[0], "args": turn.call[1]}}
    candidate = {"index": 0, "content": {"role": "model", "parts": [part]}}
    if not turn.cut:
        candidate["finishReason"] = "MAX_TOKENS" if turn.max_tokens else "STOP"
    usage = {
        "promptTokenCount": TOKENS_IN + TOKENS_CACHED,
        "cachedContentTokenCount": TOKENS_CACHED,
        "candidatesTokenCount": TOKENS_OUT,
    }
    yield {"candidates": [candidate], "usageMetadata": usage}


ROUTES = {
    "/messages": anthropic_events,
    "/responses": responses_events,
    "/chat/completions": chat_events,
    ":streamGenerateContent": gemini_events,
}


def effort_in(body):
    nested = body.get("reasoning") or body.get("output_config") or {}
    return body.get("reasoning_effort") or nested.get("effort")


class MockApi(ThreadingHTTPServer):
    """Answers with `answer`, after making each of `calls`, unless there is a `fault`.

    None among the calls is an answer, for an agent that is then sent back to work.
    A function among them makes its call from the request.
    A fault is "cut", "max_tokens" or an HTTP status. As a proxy it refuses everything.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answer = {"findings": []}
        self.calls = []
        self.fault = None
        self.requests = []
        # The headers of each request for the list of models.
        self.listings = []
        # JSON by path, for what a CLI asks its vendor before it calls a model.
        self.pages = {}
        # Reasoning efforts that get a 400.
        self.refused_efforts = set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that is killed mid-request is no error here."""

    @property
    def received(self):
        return json.dumps(self.requests)

    def next_turn(self, body):
        if self.calls and (call := self.calls.pop(0)):
            return Turn(call=call(body) if callable(call) else call)
        text = json.dumps(self.answer)
        if nonces := re.findall(r"<reviewlint-json:(\w+)>", json.dumps(body)):
            text = f"<reviewlint-json:{nonces[-1]}>{text}</reviewlint-json:{nonces[-1]}>"
        if self.fault:
            half = text[: len(text) // 2]
            return Turn(half, cut=self.fault == "cut", max_tokens=self.fault == "max_tokens")
        if any(tool.get("name") == "StructuredOutput" for tool in body.get("tools", [])):
            return Turn(call=("StructuredOutput", self.answer))
        return Turn(text)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        if page := self.server.pages.get(self.path):
            return self.send(200, "application/json", json.dumps(page))
        if self.path.endswith("/v1/models"):
            self.server.listings.append(dict(self.headers))
            return self.send(200, "application/json", '{"data": [{"id": "team/lab/m1"}]}')
        return self.send(404, "application/json", '{"error": {"message": "no such route"}}')

    do_HEAD = do_CONNECT = do_GET

    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        events = next((route for end, route in ROUTES.items() if path.endswith(end)), None)
        if events is None:
            return self.do_GET()
        body, api = json.loads(data), self.server
        api.requests.append(body)
        if (effort := effort_in(body)) in api.refused_efforts:
            error = {"message": f"Unsupported value: '{effort}'", "param": "reasoning.effort"}
            return self.send(400, "application/json", json.dumps({"error": error}))
        if api.fault in ERRORS:
            kind, name, message = ERRORS[api.fault]
            error = {"type": kind, "code": api.fault, "status": name, "message": message}
            return self.send(api.fault, "application/json", json.dumps({"error": error}))
        if not body.get("stream", "stream" in path):
            # Claude Code's second try after a cut stream, which breaks in the same way.
            return self.send(200, "application/json", '{"id": ', length=100)
        stream = "".join(map(_server_sent_event, events(api.next_turn(body))))
        return self.send(200, "text/event-stream", stream)

    def send(self, status, content_type, text, length=None):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(length or len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())


def _server_sent_event(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
