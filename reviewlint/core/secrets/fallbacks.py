"""The literal that a secret falls back to when its real source is empty."""

import re
from functools import cache

from reviewlint.core.secrets.harmless import is_stand_in
from reviewlint.core.secrets.names import NOT_A_SECRET, is_label, strength_of
from reviewlint.core.secrets.shapes import (
    CONTEXT_LINES,
    Secret,
    is_template,
    line_before,
    looks_random,
)

_SPACE = r"\s{0,60}+"
_LITERAL = r"[bru@]?(?P<quote>\\?[\"'`])(?P<value>(?:(?!(?P=quote))[^\n]){3,200}+)(?P=quote)"
_BRACKETS = r"[(\[](?:[^()\[\]\n]|\([^()\n]{0,60}+\)){0,120}+[)\]]"
_MEMBER = r"\??\.(?!unwrap_or|or_?else|getorelse|(?:or|default)\()"
_OPERAND = rf"(?:[\w$@!>-]++|::|{_MEMBER}|{_BRACKETS}){{1,30}}+"
_ASSIGNED = (
    rf"[\"'\]]{{0,2}}+(?:: ?[\w\[\]|?&]{{1,30}}+(?= ?=))? {{0,40}}+(?::=|=>|=(?!=)|:){_SPACE}"
)
_OR = r"(?:\|\|=?|\?\?=?|\?:|(?<=\} )//|\bor\b|\belse\b)"
_OR_METHOD = (
    r"\.(?:unwrap_or(?:_else)?|or_?else(?:get)?|getorelse|or|default(?:value|to)?|withdefault)"
    r"[({ ]{1,3}+(?:\|\w*+\| ?|\(\) ?[-=]> ?)?(?:string::from\()?"
)
_NAME_END = r"[\"'\])}!]{0,4}+"
_CONVERSION = rf"(?:{_SPACE}(?!{_OR_METHOD})\??\.\w++{_BRACKETS}|\.presence| as string){{0,3}}+"
_GETTER = r"(?:env|get|fetch|config|setting|propert|option|default|lookup|coalesce|flag\.)\w*+"
_NEXT_ARGUMENT = rf"(?:,{_SPACE}|\) ?\{{ ?)"
# What leads from the end of a name to the literal.
_WAYS = (
    # `env.PASSWORD || "…"`, and `password = env.A ?? env.B ?? "…"`
    rf"(?:{_ASSIGNED}(?:\$?\{{\{{ ?|<%= ?)?{_OPERAND}|{_NAME_END}){_CONVERSION}"
    rf"(?:{_SPACE}{_OR}{_SPACE}{_OPERAND}(?![\"'])){{0,3}}+{_SPACE}"
    rf"(?:{_OR}|{_OR_METHOD}|\| ?d(?:efault)?[ (:]|\? {_OPERAND}{_SPACE}:|if [^\n]{{1,80}}? else)",
    # `password: str | None = "…"`
    r"\??: [\w\[\]]{1,30}+(?: \| \w++)? =",
    # `getenv("PASSWORD", "…")`
    rf"(?P<argument>[\"']?(?:\)(?=,))?{_NEXT_ARGUMENT})",
    # `password = getenv("A", "…")`
    rf"{_ASSIGNED}[\w.:$>-]{{0,40}}?{_GETTER}\({_SPACE}(?:[\"':][\w.:-]++[\"']?|var\.\w++){_NEXT_ARGUMENT}",
)
_FALLBACK = rf"(?:{'|'.join(_WAYS)}){_SPACE}{_LITERAL}"
_CALLS_GETTER = rf"{_GETTER}(?:<\w++>)?\(\s*+(?:[&\w.]++, )?(?:[\"'][\w.:-]*|:\w*)$"
_CALLS_PICKER = r"(?:\bor|coalesce|else|default\w*+|first\w*+)\([\w.]++\([\"'][\w.-]*$"
# `${PASSWORD:-…}` in a shell, `${password:…}` in Spring, and either as a secret name's value.
_EXPANSION = (
    rf"(?:(?P<assigned>{_ASSIGNED}[\"']?\$\{{[\w.-]++)?)(?::[-=]?|[-=])(?![?+])"
    r"(?:\$\{[\w.-]++:[-=]?)?[\"']?(?P<value>[^\"'{}\n]{3,200}+)[\"']?\}"
)
_DEFAULT_FIELD = (
    rf"(?:default(?:_?value)?|fallback)[\"']?(?: {{0,20}}+(?:=>?|:) {{0,20}}+{_LITERAL}"
    r"|: (?P<bare>[^\s\"'(),;]{3,200}+)(?=\r?\n|$))"
)
# A template's `default "…" .Values.password` has the literal first.
_DEFAULT_CALL = r"default \"(?P<value>[^\"\n]{3,200}+)\" [\w.$]*$"
_REACH = 400


def fallback_of(word: str, name: re.Match[str], text: str) -> Secret | None:
    """`name` is a match in the lowered `text`, of the name alone."""
    if not (span := _literal_after(name)):
        return None
    value, written = text[slice(*span)], text[name.start() : name.end()]
    before = line_before(text, name.start())
    strength = strength_of(word, written, before, secret_file=False)
    if not strength or re.match(NOT_A_SECRET, value) or is_template(value):
        return None
    if looks_random(value):
        reported = strength != "weak" and not is_stand_in(value)
        return Secret(*span, "assignment" if reported else "possible", "credential")
    # With a space, only a phrase in lower case: else it is a message, or code between strings.
    if is_label(value, before + written) or not re.fullmatch(r"\S+|[a-z]\w*+(?: \w++)++", value):
        return None
    if strength == "weak":
        is_secret = written.isupper() and bool(re.search(r"[A-Za-z]\d\d|\d[A-Za-z]", value))
    else:
        is_secret = strength == "password" or (len(value) >= 6 and not value.isdigit())
    return Secret(*span, "possible", "credential") if is_secret else None


@cache
def _fallback() -> re.Pattern[str]:
    return re.compile(_FALLBACK)


def _literal_after(name: re.Match[str]) -> tuple[int, int] | None:
    text, (start, end) = name.string, name.span()
    nearby = text[max(0, start - 80) : end + _REACH]
    if found := _fallback().match(text, end):
        # After a closed call, the literal is a fallback only if the outer call picks one.
        call = _CALLS_PICKER if ")," in (found["argument"] or "") else _CALLS_GETTER
        if not found["argument"] or re.search(call, text[max(0, start - 120) : start]):
            return found.span("value")
    if "${" in nearby and (found := re.compile(_EXPANSION).match(text, end)):
        expands = found["assigned"] or re.search(r"\$\{[\w.-]*$", line_before(text, start))
        if expands and not re.fullmatch(r"[ -]*\d\d?(?::-?\d+)?", found["value"]):  # a substring
            return found.span("value")
    return (
        _declared_default(text, start, end) if "default" in nearby or "fallback" in nearby else None
    )


def _declared_default(text: str, start: int, end: int) -> tuple[int, int] | None:
    """The `default` of the option, field or variable that the name declares."""
    before = line_before(text, start)
    if call := re.compile(_DEFAULT_CALL).search(text, start - len(before), start):
        return call.span("value")
    if not (field := re.compile(_DEFAULT_FIELD).search(text, end, end + _REACH)):
        return None
    between = text[end : field.start()]
    if not re.match(r"[\"':,]| ?=| {1,40}string", between):
        return None
    unquoted = re.sub(r"([\"']) ?[^\n\"',]*+\1|\([^()]*+\)", "", between.lstrip("\"'"))
    first, *below = unquoted.split("\n")
    # On a line of its own, the name is an argument like those below it; else they are deeper.
    is_argument = bool(re.fullmatch(r"\s*[\"'][\w-]*", before)) and first.startswith(",")
    depth = len(before) - len(before.lstrip()) + (not is_argument)
    inside = all(line[:depth].isspace() for line in below) and len(below) <= CONTEXT_LINES
    if not inside or re.search(r"[)};]", unquoted):
        return None
    return field.span("bare" if field["bare"] else "value")
