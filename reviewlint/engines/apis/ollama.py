"""Ollama cuts a prompt that is over its context, and answers as if nothing had happened."""

import re
from contextlib import suppress

from msgspec.structs import replace

from reviewlint.engines.apis.api_engine import ApiEngine, Json
from reviewlint.engines.base import EngineError, Failure, Reply, Request

# What it keeps of the prompt's start, beside half of the context.
_MOST_KEPT = 40
# No tokenizer makes many more pieces of a text than this does of its bytes.
_PIECE = re.compile(rb"[A-Za-z]{1,4}|[^ ]")
_TEMPLATE_TOKENS = 100


class Ollama:
    def __init__(self, engine: ApiEngine) -> None:
        self._engine = engine
        self._has_answered = False
        self._context: int | None = None

    def prepared(self, request: Request) -> Request:
        """Of a conversation it drops whole messages, which no count would show."""
        return replace(request, messages=(request.prompt,)) if self._has_answered else request

    def check(self, answer: Json, request: Request, reply: Reply) -> None:
        if answer.get("system_fingerprint") != "fp_ollama":
            return
        self._has_answered = True
        if request.messages[1:]:
            raise EngineError(Failure.ADAPTED, "the conversation may have been cut", spent=reply)
        self._context = self._context or self._loaded_context()
        sent = (request.system + request.prompt).encode(errors="replace")
        most, read = len(_PIECE.findall(sent)), reply.input_tokens
        if self._context:
            is_cut = _is_cut(reply, most, self._context)
        else:
            is_cut = any(_is_cut(reply, most, 2**n) for n in range(11, 19)) or most > 3 * read
        if is_cut:
            size = f" of {self._context:,} tokens" if self._context else ""
            problem = (
                f"the prompt did not fit Ollama's context{size}. Raise OLLAMA_CONTEXT_LENGTH, or "
                "lower --max-tokens."
            )
            raise EngineError(Failure.TOO_LONG, problem, spent=reply)

    def _loaded_context(self) -> int | None:
        names = {self._engine.model.lower(), f"{self._engine.model.lower()}:latest"}
        with suppress(EngineError, LookupError, TypeError, ValueError, AttributeError):
            loaded = self._engine.get(re.sub(r"/v1/.*", "/api/ps", self._engine.endpoint))["models"]
            return next(
                (int(m["context_length"]) for m in loaded if m["name"].lower() in names), None
            )
        return None


def _is_cut(reply: Reply, most: int, context: int) -> bool:
    """It keeps a little over half of the context; older versions fill it. A reply can too."""
    read = reply.input_tokens
    is_telling = not read or 0 <= read - context // 2 <= _MOST_KEPT or abs(read - context) <= 8
    has_overflowed = read <= context < read + reply.output_tokens
    return has_overflowed or (is_telling and most + _TEMPLATE_TOKENS >= context)
