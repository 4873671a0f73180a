"""The wire format of OpenAI's Chat Completions API."""

import re

from reviewlint.engines.apis.api_engine import Json, cut_short, refused, token_count
from reviewlint.engines.apis.extras import REASONING, SCHEMA
from reviewlint.engines.base import EngineError, Failure, Reply, Request

_TEXTS = ("content", "refusal", "reasoning_content", "reasoning")


def messages(request: Request, extras: frozenset[str], part_type: str) -> list[Json]:
    listed: list[Json] = [{"role": "system", "content": request.system}, *request.chat]
    for index in request.cache_marks if "cache marks" in extras else ():
        part = {"type": part_type, "text": listed[index + 1]["content"]}
        listed[index + 1]["content"] = [{**part, "prompt_cache_breakpoint": {"mode": "explicit"}}]
    return listed


def strict_schema(request: Request) -> Json:
    return {"name": request.schema_name, "strict": True, "schema": request.schema}


def body(request: Request, extras: frozenset[str], effort: str) -> Json:
    fields: Json = {"messages": messages(request, extras, "text")}
    if extras >= {"stream", "stream usage"}:
        fields["stream_options"] = {"include_usage": True}
    if REASONING in extras:
        fields["reasoning_effort"] = effort
    if SCHEMA in extras:
        fields["response_format"] = {"type": "json_schema", "json_schema": strict_schema(request)}
    return fields


def joined(chunks: list[Json]) -> Json | None:
    choices = [choice for chunk in chunks for choice in (chunk.get("choices") or ())[:1]]
    stops = [choice["finish_reason"] for choice in choices if choice.get("finish_reason")]
    if not stops:
        return None
    deltas = [choice.get("delta") or {} for choice in choices]
    message = {key: "".join(_text(delta.get(key)) for delta in deltas) for key in _TEXTS}
    whole = {key: value for chunk in chunks for key, value in chunk.items() if value}
    return whole | {"choices": [{"message": message, "finish_reason": stops[0]}]}


def reply_in(answer: Json) -> Reply:
    choice, usage = answer["choices"][0], answer.get("usage")
    text, thoughts = _text(choice["message"].get("content")), thoughts_in(answer)
    # A draft amid other thoughts is no answer, but some servers file the answer itself there.
    if not text.strip() and re.fullmatch(r"(?s)\{.*\}", thoughts):
        text = thoughts
    reply = Reply(
        text,
        token_count(usage, "prompt_tokens"),
        token_count(usage, "completion_tokens"),
        token_count(usage, "prompt_tokens_details", "cached_tokens"),
        written_tokens=token_count(usage, "prompt_tokens_details", "cache_write_tokens"),
    )
    # Gateways pass on the reasons of the provider behind them.
    stop, refusal = str(choice.get("finish_reason")).lower(), choice["message"].get("refusal")
    if stop in ("length", "model_length", "max_tokens"):
        raise cut_short(reply)
    if stop in ("error", "abort"):
        raise EngineError(Failure.OUTAGE, "the provider failed during the reply", spent=reply)
    if stop in ("content_filter", "refusal", "safety", "recitation") or refusal:
        raise refused(refusal or "the provider's content filter stopped it", reply)
    return reply


def thoughts_in(answer: Json) -> str:
    message = answer["choices"][0]["message"]
    return _text(message.get("reasoning_content") or message.get("reasoning")).strip()


def _text(content: str | list[Json] | None) -> str:
    return (
        content if isinstance(content, str) else "".join(p.get("text", "") for p in content or ())
    )
