"""Anthropic's Messages API, at Anthropic, Bedrock, Vertex or Foundry."""

import re
from typing import ClassVar
from urllib.parse import quote

from reviewlint.engines.apis.api_engine import ApiEngine, Json, cut_short, refused, token_count
from reviewlint.engines.apis.extras import REASONING, SCHEMA
from reviewlint.engines.base import EngineError, Failure, Reply, Request

_VERSION = "2026-10-21"
# Thinking counts toward these. Every current model allows the first.
_OUTPUT_TOKENS, _FEWER_OUTPUT_TOKENS = 64_000, 8192
# For models from before adaptive thinking.
_THINKING_TOKENS = {"low": 2000, "medium": 6000, "high": 16_000}
# Entra's, Google's and Bedrock's.
_BEARER_TOKENS = ("eyJ", "ya29.", "ABSK", "bedrock-api-key-")


class Anthropic(ApiEngine):
    default_base_url = "https://api.anthropic.com"
    models_path = "/models?limit=1000"
    base_url_variable = "ANTHROPIC_BASE_URL"
    token_variable = "ANTHROPIC_AUTH_TOKEN"
    blames: ClassVar = {
        "cache marks": r"cache_control",
        "adaptive thinking": r"adaptive",
        REASONING: r"\beffort\b",
        "thinking": r"thinking",
        "room": r"max_tokens",
        SCHEMA: r"output_config|json_schema|output.format|structured output",
    }

    @property
    def endpoint(self) -> str:
        if not self._is_vertex:
            return self.url("/messages")
        start = self.base_url.partition("/publishers/")[0].rstrip("/")
        return f"{start}/publishers/anthropic/models/{quote(self.model, safe='@')}:streamRawPredict"

    @property
    def _is_vertex(self) -> bool:
        return bool(re.search(r"/projects/[^/]+/locations/", self.base_url))

    def url(self, path: str) -> str:
        has_version = self.base_url.rstrip("/").endswith("/v1")
        return super().url(path if has_version else f"/v1{path}")

    def headers(self, key: str) -> dict[str, str]:
        is_bearer = (
            self.credentials.is_bearer
            or self._is_vertex
            or self.host.startswith("bedrock")
            or key.startswith(_BEARER_TOKENS)
        )
        auth = {"authorization": f"Bearer {key}"} if is_bearer else {"x-api-key": key}
        return {"anthropic-version": _VERSION, **(auth if key else {})}

    def attempt(self, request: Request, extras: frozenset[str], timeout: float) -> Reply:
        answer, begun = self.exchange(self.endpoint, self._body(request, extras), timeout, _joined)
        usage = answer.get("usage")
        cached = token_count(usage, "cache_read_input_tokens")
        written = token_count(usage, "cache_creation_input_tokens")
        reply = Reply(
            "".join(block["text"] for block in answer["content"] if block["type"] == "text"),
            token_count(usage, "input_tokens") + cached + written,
            token_count(usage, "output_tokens"),
            cached,
            written_tokens=written,
            begun=begun,
        )
        stop = answer["stop_reason"]
        if stop == "end_turn":
            return reply
        if stop in ("max_tokens", "model_context_window_exceeded"):
            raise cut_short(reply)
        if stop == "refusal":
            details = answer.get("stop_details") or {}
            raise refused(
                ": ".join(filter(None, map(details.get, ("category", "explanation")))), reply
            )
        raise EngineError(Failure.INVALID, f"the reply stopped with `{stop}`", spent=reply)

    def _body(self, request: Request, extras: frozenset[str]) -> Json:
        system: Json = {"content": [{"type": "text", "text": request.system}]}
        messages: list[Json] = [*request.chat]
        for index in request.cache_marks if "cache marks" in extras else ():
            message, text = (
                (messages[index], request.messages[index])
                if index >= 0
                else (system, request.system)
            )
            message["content"] = [
                {"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}
            ]
        room = _OUTPUT_TOKENS if "room" in extras else _FEWER_OUTPUT_TOKENS
        body: Json = {
            "max_tokens": room,
            "stream": True,
            "system": system["content"],
            "messages": messages,
        }
        body |= {"anthropic_version": _VERSION} if self._is_vertex else {"model": self.model}
        effort, config = (
            self.options.reasoning_effort.replace("minimal", "low"),
            dict[str, object](),
        )
        if effort == "none":
            body |= {"thinking": {"type": "disabled"}} if "thinking" in extras else {}
        elif extras >= {"thinking", "adaptive thinking"}:
            body["thinking"] = {"type": "adaptive"}
            config |= {"effort": effort} if REASONING in extras else {}
        elif "thinking" in extras:
            budget = min(_THINKING_TOKENS.get(effort, room), room // 2)
            body["thinking"] = {"type": "enabled", "budget_tokens": budget}
        if SCHEMA in extras:
            config["format"] = {"type": "json_schema", "schema": request.schema}
        return body | ({"output_config": config} if config else {})


def _joined(events: list[Json]) -> Json | None:
    message: Json = {"usage": {}}
    texts = []
    for event in events:
        match event:
            case {"type": "message_start", "message": {"usage": dict(usage)}}:
                message["usage"] = usage
            case {"content_block": {"type": "text", "text": text}} | {
                "delta": {"type": "text_delta", "text": text}
            }:
                texts.append(text)
            case {"type": "message_delta", "delta": dict(delta)}:
                counts = {key: n for key, n in (event.get("usage") or {}).items() if n is not None}
                message |= delta | {"usage": message["usage"] | counts}
            case {"type": "message_stop"}:
                return message | {"content": [{"type": "text", "text": "".join(texts)}]}
    return None


create = Anthropic.create
status = Anthropic.status
