"""OpenAI's Chat Completions API, and the servers that imitate it."""

import re

from reviewlint.core.text import estimate_tokens
from reviewlint.engines.apis.api_engine import ApiEngine, Json, token_count
from reviewlint.engines.base import EngineError, Failure, Reply, Request

_COMMON_CONTEXT_SIZES = tuple(2**power for power in range(9, 18))
_SMALLEST_CUSTOM_CONTEXT = 1500


class OpenAI(ApiEngine):
    default_base_url = "https://api.openai.com/v1"
    models_path = "/models"
    base_url_variable = "OPENAI_BASE_URL"

    @property
    def endpoint(self) -> str:
        return self.url("/chat/completions")

    def headers(self) -> dict[str, str]:
        is_azure = self.host.endswith(".azure.com") or "/openai/deployments/" in self.base_url
        is_entra_token = self.key.startswith("eyJ")
        if is_azure and not is_entra_token:
            return {"api-key": self.key}
        return {"authorization": f"Bearer {self.key}"} if self.key else {}

    def body(self, request: Request, *, with_schema: bool) -> Json:
        # No temperature and no output limit: servers disagree on both, and refuse what they lack.
        body: Json = {
            "model": self.model,
            "messages": [{"role": "system", "content": request.system}, *request.chat],
        }
        if with_schema:
            schema = {"name": request.schema_name, "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body

    def read(self, answer: Json, request: Request) -> Reply:
        choice, usage = answer["choices"][0], answer.get("usage")
        content = choice["message"].get("content") or ""
        reply = Reply(
            content if isinstance(content, str) else "".join(p.get("text", "") for p in content),
            token_count(usage, "prompt_tokens"),
            token_count(usage, "completion_tokens"),
            token_count(usage, "prompt_tokens_details", "cached_tokens"),
        )
        stop = choice.get("finish_reason")
        if stop in ("length", "model_length", "max_tokens"):
            raise EngineError(Failure.TOO_LONG, "the reply was cut at the token limit", spent=reply)
        if stop == "error":
            raise EngineError(Failure.OUTAGE, "the provider failed during the reply", spent=reply)
        if stop == "content_filter" or choice["message"].get("refusal"):
            raise EngineError(Failure.REJECTED, "the model refused to answer", spent=reply)
        if not _is_llama_cpp(answer) and _prompt_was_cut(request, reply.input_tokens, answer):
            problem = (
                f"the server read only {reply.input_tokens:,} tokens of the prompt. Lower "
                "--max-tokens, or give the model more context (Ollama: OLLAMA_CONTEXT_LENGTH)."
            )
            raise EngineError(Failure.TOO_LONG, problem, spent=reply)
        return reply


def _is_llama_cpp(answer: Json) -> bool:
    """It signs a reply with its build and commit, and refuses a prompt that does not fit."""
    return bool(re.fullmatch(r"b\d+-[0-9a-f]+", str(answer.get("system_fingerprint"))))


def _prompt_was_cut(request: Request, tokens_read: int, answer: Json) -> bool:
    """Ollama cuts a prompt to its context size and answers as if nothing had happened."""
    expected = estimate_tokens(" ".join(f"{request.system} {request.prompt}".split()))
    if any(abs(tokens_read - size) <= 8 for size in _COMMON_CONTEXT_SIZES):
        return expected > 0.8 * tokens_read
    if answer.get("system_fingerprint") == "fp_ollama":
        return 0 < tokens_read < 0.75 * expected  # it keeps half of the context, of whatever size
    return _SMALLEST_CUSTOM_CONTEXT <= tokens_read < expected / 2


create = OpenAI.create
status = OpenAI.status
