"""The replies of a review: findings, verdicts, a routing decision and an explanation."""

import re
from typing import Any, get_args

from msgspec import Struct

from reviewlint.core.levels import CATEGORIES, SEVERITIES, Category, Confidence, Severity
from reviewlint.core.limits import FINDINGS_IN_REPLY
from reviewlint.core.secrets import mask
from reviewlint.core.text import one_line
from reviewlint.llm.contract import (
    STRING,
    STRING_OR_NULL,
    Contract,
    InvalidReply,
    array_schema,
    choice_among,
    enum_schema,
    object_schema,
    objects_in,
    text_in,
)

_NEEDS = 5
_REASON_LENGTH = 200
_CONTENT_LENGTH = 4000
_CODE_LENGTH = 20_000
_LAST_LINE = 10_000_000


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


class ReviewReply(Struct, frozen=True):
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


def _review(reply: dict[str, Any]) -> ReviewReply:
    items = objects_in(reply, "findings")
    if len(items) > FINDINGS_IN_REPLY:
        raise InvalidReply(f"it has over {FINDINGS_IN_REPLY} findings; keep the worst")
    needs = reply.get("needs") if isinstance(reply.get("needs"), list) else []
    return ReviewReply(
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


def _line(value: object) -> int | None:
    """Numbers are only hints, so a senseless one is dropped rather than sent back."""
    digits = re.fullmatch(r"([0-9]{1,8})(?:\.0)?", str(value).strip())
    return int(digits[1]) if digits and 0 < int(digits[1]) < _LAST_LINE else None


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
