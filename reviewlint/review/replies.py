"""The replies of a review: findings, verdicts, a routing decision and an explanation."""

import re
from typing import Any, get_args

from msgspec import Struct

from reviewlint.context.lookup import LOOKUPS_ANSWERED, Lookup, LookupKind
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

_EVIDENCE = 5
_SUSPICIONS = 20
_TITLE_LENGTH = 100
_REASON_LENGTH = 200
_CONTENT_LENGTH = 4000
_CODE_LENGTH = 20_000
_LAST_LINE = 10_000_000


class Exhibit(Struct, frozen=True, omit_defaults=True):
    """Evidence as the model states it."""

    path: str | None = None
    line: int | None = None
    code: str = ""
    note: str = ""


class Claim(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A finding as the model states it: masked, but not yet placed."""

    replaces: int | None = None
    path: str | None = None
    start_line: int | None = None
    end_line: int | None = None
    existing_code: str | None = None
    cause: str | None = None
    title: str | None = None
    content: str
    evidence: list[Exhibit] = []
    suggestion_code: str | None = None
    rule_id: str | None = None
    category: Category
    confidence: Confidence
    severity: Severity


class Withdrawal(Struct, frozen=True):
    id: int
    reason: str


class ReviewReply(Struct, frozen=True, kw_only=True, omit_defaults=True):
    suspicions: list[str] = []
    findings: list[Claim]
    withdrawn: list[Withdrawal] = []
    lookups: list[Lookup] = []


class Verdict(Struct, frozen=True, omit_defaults=True):
    id: int
    reason: str
    verdict: str
    severity: Severity | None = None


class Verification(Struct, frozen=True, omit_defaults=True):
    verdicts: list[Verdict]
    lookups: list[Lookup] = []


class Routing(Struct, frozen=True):
    reason: str
    design_review: bool


class Explanation(Struct, frozen=True, omit_defaults=True):
    answer: str
    lookups: list[Lookup] = []


def _review(reply: dict[str, Any]) -> ReviewReply:
    items = objects_in(reply, "findings")
    if len(items) > FINDINGS_IN_REPLY:
        raise InvalidReply(f"it has over {FINDINGS_IN_REPLY} findings; keep the worst")
    suspicions = reply.get("suspicions")
    withdrawn = []
    for index, item in enumerate(_optional_objects(reply, "withdrawn")):
        number, reason = _line(item.get("id")), _short(item, "reason", f"withdrawn[{index}]", 600)
        if number is None or not reason:
            raise InvalidReply(f"withdrawn[{index}] needs a finding's number as id, and a reason")
        withdrawn.append(Withdrawal(number, reason))
    return ReviewReply(
        suspicions=[
            one_line(mask(str(text)), _REASON_LENGTH)
            for text in (suspicions if isinstance(suspicions, list) else [])[:_SUSPICIONS]
        ],
        findings=[_claim(item, f"findings[{index}]") for index, item in enumerate(items)],
        withdrawn=withdrawn,
        lookups=_lookups(reply),
    )


def _lookups(reply: dict[str, Any]) -> list[Lookup]:
    lookups = []
    for index, item in enumerate(_optional_objects(reply, "lookups")):
        where, kinds = f"lookups[{index}]", get_args(LookupKind)
        if (kind := choice_among(item.get("kind"), kinds)) is None:
            raise InvalidReply(f"{where}.kind must be one of {', '.join(kinds)}")
        query, path = (text_in(item, key, where, 500) for key in ("query", "path"))
        lines = one_line(str(item.get("lines") or ""), 40) or None
        lookups.append(Lookup(kind, query, path, lines, item.get("old") is True))
    return list(dict.fromkeys(lookups))[: LOOKUPS_ANSWERED + 1]


def _optional_objects(holder: dict[str, Any], key: str) -> list[dict[str, Any]]:
    return objects_in({key: holder.get(key) or []}, key)


def _short(item: dict[str, Any], key: str, where: str, limit: int) -> str:
    return one_line(text_in(item, key, where, _CONTENT_LENGTH) or "", limit)


def _exhibit(item: dict[str, Any], where: str) -> Exhibit:
    path, code = (text_in(item, key, where, _CONTENT_LENGTH) for key in ("path", "code"))
    return Exhibit(path, _line(item.get("line")), code or "", _short(item, "note", where, 300))


def _claim(item: dict[str, Any], where: str) -> Claim:
    content = (text_in(item, "content", where, _CONTENT_LENGTH) or "").strip()
    severity = choice_among(item.get("severity"), SEVERITIES)
    if not content:
        raise InvalidReply(f"{where}.content must say what is wrong")
    if severity is None:
        raise InvalidReply(f"{where}.severity must be one of {', '.join(SEVERITIES)}")
    suggestion = text_in(item, "suggestion_code", where, _CODE_LENGTH)
    evidence = _optional_objects(item, "evidence")[:_EVIDENCE]
    return Claim(
        replaces=_line(item.get("replaces")),
        title=_short(item, "title", where, _TITLE_LENGTH) or None,
        evidence=[_exhibit(exhibit, f"{where}.evidence") for exhibit in evidence],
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
        reason = _short(item, "reason", where, 600)
        if number is None or verdict is None:
            raise InvalidReply(f"{where} needs a candidate's id, and a verdict of keep or dismiss")
        if verdict == "dismiss" and not reason:
            raise InvalidReply(f"{where}.reason must say why the candidate is dismissed")
        verdicts.append(
            Verdict(number, reason, verdict, choice_among(item.get("severity"), SEVERITIES))
        )
    return Verification(verdicts, _lookups(reply))


def _routing(reply: dict[str, Any]) -> Routing:
    if not isinstance(reply["design_review"], bool):
        raise InvalidReply("design_review must be true or false")
    return Routing(plain_reason(str(reply.get("reason") or "")), reply["design_review"])


def plain_reason(text: str) -> str:
    """Fit for a public report: masked, short, and without control characters."""
    return one_line("".join(filter(str.isprintable, " ".join(mask(text).split()))), _REASON_LENGTH)


def _explanation(reply: dict[str, Any]) -> Explanation:
    answer, lookups = text_in(reply, "answer", "reply", _CODE_LENGTH), _lookups(reply)
    if not answer and not lookups:
        raise InvalidReply("answer must not be empty")
    return Explanation(answer or "", lookups)


def _line(value: object) -> int | None:
    """Numbers are only hints, so a senseless one is dropped rather than sent back."""
    digits = re.fullmatch(r"([0-9]{1,8})(?:\.0)?", str(value).strip())
    return int(digits[1]) if digits and 0 < int(digits[1]) < _LAST_LINE else None


_NUMBER_OR_NULL = {"type": ["integer", "null"]}
# A short field comes last in each item: after long text, some models end the array early.
_CLAIM_FIELDS = {
    "path": STRING_OR_NULL,
    "start_line": _NUMBER_OR_NULL,
    "end_line": _NUMBER_OR_NULL,
    "existing_code": STRING_OR_NULL,
    "cause": STRING_OR_NULL,
    "title": STRING,
    "content": STRING,
    "evidence": array_schema(
        object_schema(path=STRING, line=_NUMBER_OR_NULL, code=STRING, note=STRING)
    ),
    "suggestion_code": STRING_OR_NULL,
    "rule_id": STRING_OR_NULL,
    "category": enum_schema(*CATEGORIES),
    "confidence": enum_schema(*get_args(Confidence)),
    "severity": enum_schema(*SEVERITIES),
}
_LOOKUP_LIST = array_schema(
    object_schema(
        kind=enum_schema(*get_args(LookupKind)),
        query=STRING_OR_NULL,
        path=STRING_OR_NULL,
        lines=STRING_OR_NULL,
        old={"type": "boolean"},
    )
)
_VERDICT = object_schema(
    id={"type": "integer"},
    reason=STRING,
    verdict=enum_schema("keep", "dismiss"),
    severity=STRING_OR_NULL,
)

REVIEW = Contract(
    "findings",
    object_schema(
        suspicions=array_schema(STRING),
        findings=array_schema(object_schema(replaces=_NUMBER_OR_NULL, **_CLAIM_FIELDS)),
        withdrawn=array_schema(object_schema(id={"type": "integer"}, reason=STRING)),
        lookups=_LOOKUP_LIST,
    ),
    _review,
)
# For a review of one request, which need not pay for the rest of the schema.
SINGLE_REVIEW = REVIEW._replace(
    schema=object_schema(
        suspicions=array_schema(STRING), findings=array_schema(object_schema(**_CLAIM_FIELDS))
    )
)
VERIFICATION = Contract(
    "verdicts",
    object_schema(verdicts=array_schema(_VERDICT), lookups=_LOOKUP_LIST),
    _verification,
    "findings",
)
ROUTING = Contract(
    "design_review", object_schema(reason=STRING, design_review={"type": "boolean"}), _routing
)
EXPLANATION = Contract("answer", object_schema(answer=STRING, lookups=_LOOKUP_LIST), _explanation)
CONTRACTS: tuple[Contract[Any], ...] = (REVIEW, VERIFICATION, ROUTING, EXPLANATION)
