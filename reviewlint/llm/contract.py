"""What a model must reply, as a schema and as validation."""

import json
import re
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

from reviewlint.core.secrets import mask
from reviewlint.core.text import printable

Answer = TypeVar("Answer")
Choice = TypeVar("Choice", bound=str)

_REASONING = "(?:think|thinking|thought|reasoning|analysis)"


class InvalidReply(Exception):
    """The message tells whoever wrote the reply what to change."""


class CutReply(InvalidReply):
    """Some engines do not say when they stop at their token limit; the reply just ends."""


class Contract(NamedTuple, Generic[Answer]):
    # The key that marks a JSON object as the reply.
    name: str
    schema: dict[str, Any]
    validate: Callable[[dict[str, Any]], Answer]

    # Another key that marks a reply, for a model that keeps to the format of an earlier round.
    other_name: str | None = None

    def parse(self, text: str) -> Answer:
        return self.validate(_find_object(text, self.name, self.other_name))


def _find_object(text: str, key: str, other_key: str | None) -> dict[str, Any]:
    """The one object with `key`, perhaps after reasoning, in a fence or amid prose."""
    text = text.strip()
    if not text.startswith(("{", "```")):
        if "<|channel|>" in text:  # gpt-oss, on a server that does not take its channels apart
            text = "".join(re.split(r"<\|channel\|>final.{0,40}?<\|message\|>", text)[1:][-1:])
        # Some servers leave out the opening tag. An unclosed block holds no reply.
        *_, text = re.split(rf"</{_REASONING}>", text, maxsplit=1)
        text = re.split(rf"(?m)^\s*<{_REASONING}>", text, maxsplit=1)[0]
    found: list[dict[str, Any]] = []
    decoder, position = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False), 0
    while opener := re.compile(r'\{\s*(?:"|\Z)').search(text, position):
        try:
            value, position = decoder.raw_decode(text, opener.start())
        except (ValueError, RecursionError) as error:
            # Never look inside a broken object: what it quotes is not the reply.
            raise InvalidReply(f"its JSON is broken or cut short ({error})") from None
        if (key in value or other_key in value) and value not in found:
            found.append(value)
    if len(found) != 1:
        amount = "more than one" if found else "no"
        raise InvalidReply(f'it holds {amount} JSON object with the key "{key}"')
    return found[0]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON lets the last of two keys win, which could drop findings."""
    if len(value := dict(pairs)) < len(pairs) and any(value[k] != v for k, v in pairs):
        raise InvalidReply("one of its objects gives a key twice")
    return value


def objects_in(reply: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items = reply[key]
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise InvalidReply(f"{key} must be a list of objects")
    return items


def text_in(item: dict[str, Any], key: str, where: str, limit: int) -> str | None:
    value = item.get(key)
    if not isinstance(value, str | None):
        raise InvalidReply(f"{where}.{key} must be a string or null")
    return printable(mask(value.replace("\r\n", "\n").rstrip("\r")))[:limit] if value else None


def choice_among(value: object, choices: tuple[Choice, ...]) -> Choice | None:
    return next((choice for choice in choices if choice == str(value).strip().lower()), None)


def object_schema(**properties: object) -> dict[str, Any]:
    """In the strict subset that every provider accepts."""
    required = list(properties)
    return {
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": False,
    }


def array_schema(items: object) -> dict[str, Any]:
    return {"type": "array", "items": items}


def enum_schema(*choices: str) -> dict[str, Any]:
    return {"type": "string", "enum": list(choices)}


STRING = {"type": "string"}
STRING_OR_NULL = {"type": ["string", "null"]}
