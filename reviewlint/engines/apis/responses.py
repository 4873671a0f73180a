"""The wire format of OpenAI's Responses API, which alone serves some models."""

from reviewlint.engines.apis.api_engine import Json, cut_short, refused, token_count
from reviewlint.engines.apis.chat_completions import messages, strict_schema
from reviewlint.engines.apis.extras import REASONING, SCHEMA
from reviewlint.engines.base import EngineError, Failure, Reply, Request


def body(request: Request, extras: frozenset[str], effort: str) -> Json:
    fields: Json = {"input": messages(request, extras, "input_text")}
    if REASONING in extras:
        fields["reasoning"] = {"effort": effort}
    if SCHEMA in extras:
        fields["text"] = {"format": {"type": "json_schema", **strict_schema(request)}}
    return fields


def joined(events: list[Json]) -> Json | None:
    ends = ("response.completed", "response.incomplete")
    return next((event["response"] for event in events if event.get("type") in ends), None)


def reply_in(answer: Json) -> Reply:
    said = [item for item in answer["output"] if item["type"] == "message"]
    parts = [part for item in said if item.get("phase") != "commentary" for part in item["content"]]
    usage = answer.get("usage")
    reply = Reply(
        "".join(part["text"] for part in parts if part["type"] == "output_text"),
        token_count(usage, "input_tokens"),
        token_count(usage, "output_tokens"),
        token_count(usage, "input_tokens_details", "cached_tokens"),
        written_tokens=token_count(usage, "input_tokens_details", "cache_write_tokens"),
    )
    refusal = " ".join(part["refusal"] for part in parts if part["type"] == "refusal")
    reason = (answer.get("incomplete_details") or {}).get("reason")
    if refusal or reason == "content_filter":
        raise refused(refusal or "the provider's content filter stopped it", reply)
    if reason == "max_output_tokens":
        raise cut_short(reply)
    if answer["status"] != "completed":
        raise EngineError(
            Failure.INVALID, f"the reply stopped with `{reason or answer['status']}`", spent=reply
        )
    return reply
