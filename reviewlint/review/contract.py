"""What a model must reply, as a schema and as validation."""

import json
import re
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar, get_args

from msgspec import Struct

from reviewlint.core.levels import CATEGORIES, SEVERITIES, Category, Confidence, Severity
from reviewlint.core.limits import FINDINGS_IN_REPLY
from reviewlint.core.secrets import mask
from reviewlint.core.text import one_line, printable

Answer = TypeVar("Answer")
Choice = TypeVar("Choice", bound=str)

_REASONING = "(?:think|thinking|thought|reasoning|analysis)"
_NEEDS = 5
_REASON_LENGTH = 200
_CONTENT_LENGTH = 4000
_CODE_LENGTH = 20_000
_LAST_LINE = 10_000_000


class InvalidReply(Exception):
    """The message tells whoever wrote the reply what to change."""


class CutReply(InvalidReply):
    """Some engines do not say when they stop at their token limit; the reply just ends."""


class Claim(Struct, frozen=True, kw_only=True):
    """A finding as the model states it: masked, but not yet placed."""

    path: str | None
    start_line: int | None
    end_line: int | None
    existing_code: str | None
    cause: str | None
    content: str
    suggestion_code: str | None
    rule_id: str | None
    category: Category
    confidence: Confidence
    severity: Severity


class Review(Struct, frozen=True):
    findings: list[Claim]
    needs: list[str]


class Verdict(Struct, frozen=True):
    id: int
    reason: str
    verdict: str


class Verification(Struct, frozen=True):
    verdicts: list[Verdict]


class Routing(Struct, frozen=True):
    reason: str
    design_review: bool


class Explanation(Struct, frozen=True):
    answer: str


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


def _review(reply: dict[str, Any]) -> Review:
    items = objects_in(reply, "findings")
    if len(items) > FINDINGS_IN_REPLY:
        raise InvalidReply(f"it has over {FINDINGS_IN_REPLY} findings; keep the worst")
    needs = reply.get("needs") if isinstance(reply.get("needs"), list) else []
    return Review(
        [_claim(item, f"findings[{index}]") for index, item in enumerate(items)],
        [one_line(mask(need), 200) for need in needs or () if isinstance(need, str)][:_NEEDS],
    )


def _claim(item: dict[str, Any], where: str) -> Claim:
    content = (text_in(item, "content", where, _CONTENT_LENGTH) or "").strip()
    severity = choice_among(item.get("severity"), SEVERITIES)
    if not content:
        raise InvalidReply(f"{where}.content must say what is wrong")
    if severity is None:
        raise InvalidReply(f"{where}.severity must be one of {', '.join(SEVERITIES)}")
    suggestion = text_in(item, "suggestion_code", where, _CODE_LENGTH)
    return Claim(
        path=text_in(item, "path", where, _CONTENT_LENGTH),
        start_line=_line(item.get("start_line")),
        end_line=_line(item.get("end_line")),
        existing_code=text_in(item, "existing_code", where, _CODE_LENGTH),
        cause=text_in(item, "cause", where, _CODE_LENGTH),
        content=content,
        suggestion_code=suggestion if len(suggestion or "") < _CODE_LENGTH else None,
        rule_id=text_in(item, "rule_id", where, _CONTENT_LENGTH),
        category=choice_among(item.get("category"), CATEGORIES) or "other",
        confidence=choice_among(item.get("confidence"), get_args(Confidence)) or "medium",
        severity=severity,
    )


def _verification(reply: dict[str, Any]) -> Verification:
    """Findings in place of verdicts refute nothing, and asking again would only cost more."""
    verdicts = []
    for index, item in enumerate(objects_in({"verdicts": [], **reply}, "verdicts")):
        where = f"verdicts[{index}]"
        number, verdict = (
            _line(item.get("id")),
            choice_among(item.get("verdict"), ("keep", "dismiss")),
        )
        reason = one_line(text_in(item, "reason", where, _CONTENT_LENGTH) or "", 600)
        if number is None or verdict is None:
            raise InvalidReply(f"{where} needs a candidate's id, and a verdict of keep or dismiss")
        if verdict == "dismiss" and not reason:
            raise InvalidReply(f"{where}.reason must say why the candidate is dismissed")
        verdicts.append(Verdict(number, reason, verdict))
    return Verification(verdicts)


def _routing(reply: dict[str, Any]) -> Routing:
    if not isinstance(reply["design_review"], bool):
        raise InvalidReply("design_review must be true or false")
    return Routing(plain_reason(str(reply.get("reason") or "")), reply["design_review"])


def plain_reason(text: str) -> str:
    """Fit for a public report: masked, short, and without control characters."""
    return one_line("".join(filter(str.isprintable, " ".join(mask(text).split()))), _REASON_LENGTH)


def _explanation(reply: dict[str, Any]) -> Explanation:
    if not (answer := text_in(reply, "answer", "reply", _CODE_LENGTH)):
        raise InvalidReply("answer must not be empty")
    return Explanation(answer)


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


def _line(value: object) -> int | None:
    """Numbers are only hints, so a senseless one is dropped rather than sent back."""
    digits = re.fullmatch(r"([0-9]{1,8})(?:\.0)?", str(value).strip())
    return int(digits[1]) if digits and 0 < int(digits[1]) < _LAST_LINE else None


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
_NUMBER_OR_NULL = {"type": ["integer", "null"]}
# A short field comes last in each item: after long text, some models end the array early.
_FINDING = object_schema(
    path=STRING_OR_NULL,
    start_line=_NUMBER_OR_NULL,
    end_line=_NUMBER_OR_NULL,
    existing_code=STRING_OR_NULL,
    cause=STRING_OR_NULL,
    content=STRING,
    suggestion_code=STRING_OR_NULL,
    rule_id=STRING_OR_NULL,
    category=enum_schema(*CATEGORIES),
    confidence=enum_schema(*get_args(Confidence)),
    severity=enum_schema(*SEVERITIES),
)
_VERDICT = object_schema(
    id={"type": "integer"}, reason=STRING, verdict=enum_schema("keep", "dismiss")
)

REVIEW = Contract(
    "findings", object_schema(findings=array_schema(_FINDING), needs=array_schema(STRING)), _review
)
VERIFICATION = Contract(
    "verdicts", object_schema(verdicts=array_schema(_VERDICT)), _verification, "findings"
)
ROUTING = Contract(
    "design_review", object_schema(reason=STRING, design_review={"type": "boolean"}), _routing
)
EXPLANATION = Contract("answer", object_schema(answer=STRING), _explanation)
CONTRACTS: tuple[Contract[Any], ...] = (REVIEW, VERIFICATION, ROUTING, EXPLANATION)
