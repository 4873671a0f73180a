"""Anthropic's Messages API."""

from reviewlint.engines.apis.api_engine import ApiEngine, Json, token_count
from reviewlint.engines.base import EngineError, Failure, Reply, Request

# Thinking counts toward this.
_OUTPUT_TOKENS = 16_000


class Anthropic(ApiEngine):
    default_base_url = "https://api.anthropic.com"
    models_path = "/models?limit=1000"
    base_url_variable = "ANTHROPIC_BASE_URL"

    @property
    def endpoint(self) -> str:
        return self.url("/messages")

    def url(self, path: str) -> str:
        has_version = self.base_url.rstrip("/").endswith("/v1")
        return super().url(path if has_version else f"/v1{path}")

    def headers(self) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01", **({"x-api-key": self.key} if self.key else {})}

    def body(self, request: Request, *, with_schema: bool) -> Json:
        shared_prefix = {"type": "text", "text": request.system}
        body: Json = {
            "model": self.model,
            "max_tokens": _OUTPUT_TOKENS,
            "system": [{**shared_prefix, "cache_control": {"type": "ephemeral"}}],
            "messages": request.chat,
        }
        if with_schema:
            body["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
        return body

    def read(self, answer: Json, request: Request) -> Reply:
        usage = answer.get("usage")
        cached = token_count(usage, "cache_read_input_tokens")
        written = token_count(usage, "cache_creation_input_tokens")
        reply = Reply(
            "".join(block["text"] for block in answer["content"] if block["type"] == "text"),
            token_count(usage, "input_tokens") + cached + written,
            token_count(usage, "output_tokens"),
            cached,
        )
        stop = answer["stop_reason"]
        if stop == "end_turn":
            return reply
        if stop in ("max_tokens", "model_context_window_exceeded"):
            raise EngineError(Failure.TOO_LONG, "the reply was cut at the token limit", spent=reply)
        if stop == "refusal":
            raise EngineError(Failure.REJECTED, "the model refused to answer", spent=reply)
        raise EngineError(Failure.INVALID, f"the reply stopped with `{stop}`", spent=reply)


create = Anthropic.create
status = Anthropic.status
