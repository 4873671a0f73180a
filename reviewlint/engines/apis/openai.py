"""OpenAI, and the servers that imitate it."""

import re
from typing import ClassVar

from msgspec.structs import replace

from reviewlint.engines.apis import chat_completions, responses
from reviewlint.engines.apis.api_engine import ApiEngine, Json, Refusal
from reviewlint.engines.apis.extras import REASONING, SCHEMA
from reviewlint.engines.apis.ollama import Ollama
from reviewlint.engines.base import EngineError, EngineOptions, Failure, Reply, Request

_RESPONSES_ONLY = re.compile(r"codex|(?:gpt-|o\d).*-(?:codex|pro)\b")
_USE_RESPONSES = re.compile(r"v1/responses|Responses API|not a chat model|OperationNotSupported")
# From GPT-5.6, a prompt is written to the cache, at a surcharge, unless the request says otherwise.
_PAYS_FOR_WRITES = re.compile(r"gpt-(?:5\.(?:[6-9]|\d\d)|[6-9]\b)")


class OpenAI(ApiEngine):
    default_base_url = "https://api.openai.com/v1"
    models_path = "/models"
    base_url_variable = "OPENAI_BASE_URL"
    blames: ClassVar = {
        "cache marks": r"prompt_cache",
        "stream usage": r"stream_options|include_usage",
        "stream": r"\bstream.{0,60}(?:support|allow)|(?:support|verif).{0,60}\bstream",
        "no storing": r"\bstore\b",
        REASONING: r"reasoning[._ ](?:effort|value)|param\W+reasoning|support (?:think|reason)",
        SCHEMA: r"response_format|json_schema|text\.format|structured output",
    }

    def __init__(self, options: EngineOptions) -> None:
        super().__init__(options)
        self.base_url, is_named = re.subn(r"/responses/?(?=\?|$)", "", self.base_url)
        self._uses_responses = bool(is_named or _RESPONSES_ONLY.match(self.model))
        self._ollama = Ollama(self)
        if not _PAYS_FOR_WRITES.match(self.model):
            self.extras.refuse("cache marks")

    @property
    def endpoint(self) -> str:
        return self.url("/chat/completions")

    def headers(self, key: str) -> dict[str, str]:
        is_azure = self.host.endswith(".azure.com") or "/openai/deployments/" in self.base_url
        is_entra_token = key.startswith("eyJ")
        if is_azure and not is_entra_token:
            return {"api-key": key}
        return {"authorization": f"Bearer {key}"} if key else {}

    def attempt(self, request: Request, extras: frozenset[str], timeout: float) -> Reply:
        # No temperature and no output limit: servers disagree on both, and refuse what they lack.
        common: Json = {"model": self.model}
        common |= {"stream": True} if "stream" in extras else {}
        common |= {"store": False} if "no storing" in extras else {}
        common |= {"prompt_cache_options": {"mode": "explicit"}} if "cache marks" in extras else {}
        effort = self.options.reasoning_effort
        if self._uses_responses:
            # This API stores a prompt by default, so the request to forget it is never left out.
            body = common | responses.body(request, extras, effort) | {"store": False}
            answer, begun = self.exchange(self.url("/responses"), body, timeout, responses.joined)
            return replace(responses.reply_in(answer), begun=begun)
        request = self._ollama.prepared(request)
        body = common | chat_completions.body(request, extras, effort)
        try:
            answer, begun = self.exchange(self.endpoint, body, timeout, chat_completions.joined)
        except Refusal as refusal:
            if refusal.status not in (400, 404) or not _USE_RESPONSES.search(refusal.text):
                raise
            self._uses_responses = True
            raise EngineError(Failure.ADAPTED, str(refusal)) from None
        reply = replace(chat_completions.reply_in(answer), begun=begun)
        self._ollama.check(answer, request, reply)
        if not reply.text.strip() and SCHEMA in extras and chat_completions.thoughts_in(answer):
            # Some servers apply the schema to the model's thinking, which then never ends.
            self.extras.refuse(SCHEMA)
            raise EngineError(Failure.ADAPTED, "the reply is empty", spent=reply)
        return reply


create = OpenAI.create
status = OpenAI.status
