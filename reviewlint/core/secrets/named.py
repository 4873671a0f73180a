"""Values given to a name that suggests a secret."""

import re
from collections.abc import Iterator

from reviewlint.core.secrets.command_lines import option_password
from reviewlint.core.secrets.fallbacks import fallback_of
from reviewlint.core.secrets.harmless import ends_in_public_name, is_stand_in
from reviewlint.core.secrets.names import (
    NAME_WORDS,
    NOT_A_SECRET,
    Strength,
    is_label,
    name_search,
    strength_of,
)
from reviewlint.core.secrets.randomness import is_scrambled
from reviewlint.core.secrets.shapes import GUTTER, Secret, is_template, line_before, looks_random

_OPERATOR = (
    # In XML, the value is the element's text or its next attribute; in YAML it may be a line down.
    r"(?:(?P<element>>(?:<!\[cdata\[)?)|(?P<attribute>[\"'] {1,9}value=)"
    rf"|(?P<below>(?:[\"']?\r?\n{GUTTER}? {{1,40}}value:|: [|>]-?\r?\n{GUTTER}?) {{1,40}}+)"
    rf"|(?: =(?: \()?\r?\n{GUTTER}?[ \t]{{1,40}}+(?=[\"']))"
    r"|(?:\\?[\"'])?(?:\[\d{0,4}\]|\])?(?:(?:: ?&?| )str(?:ing)?\??(?= ?=))?"
    r"(?P<sign>[ \t]{0,40}+(?::=|=>|\?=|=(?![=~])|:(?![:/]))[ \t]{0,40}+)"
    r"|(?P<argument>(?:[\"'], ?|\()(?=[\"']))|(?P<space> {1,40}+))"
)
# Without a sign, only a directive or an option gives a value; anything else is prose.
_SPACED_NAME = r"(?:#define |ENV |(?<![\w-])--)[\w-]*$"
_VALUE = (
    r"[bruL@]?(?P<quote>\"\"\"|'''|\\\"|[\"'`])(?P<quoted>(?:(?!(?P=quote))\\?+.)*+)(?P=quote)"
    r"|(?P<bare>(?:[^\s\"'`\\;&<]++|[;&](?!(?:amp;)?[\w ]{1,30}=|\s|[\"']|$)|<(?!/))++)"
)
_SAYS_ITS_PURPOSE = r"(?i)key|token|auth|pass|secret|user|name|url|dev|local|test|prod|[_/:]"
_LINE_OF_NAME = rf"{GUTTER}?[ \t]*+(?:- |export )?[\w.-]*+"


def named_secrets(
    text: str, lowered: str, present: set[str], secret_file: bool
) -> Iterator[Secret]:
    for word in filter(present.__contains__, NAME_WORDS):
        operator, literal = re.compile(_OPERATOR), re.compile(_VALUE)
        read_to = 0
        for name in name_search(word).finditer(lowered):
            if secret := fallback_of(word, name, text) or option_password(word, name, text):
                yield secret
            if name.start() < read_to or not (sign := operator.match(lowered, name.end())):
                continue
            if sign["space"] and not _is_spaced_name(text, name):
                continue
            if value := literal.match(text, sign.end()):
                read_to = value.end("bare")
                if secret := _assigned_secret(word, name.start(), sign, value, secret_file):
                    yield secret


def _is_spaced_name(text: str, name: re.Match[str]) -> bool:
    before = text[max(0, name.start() - 40) : name.start()]
    possible = "--" in before or "#define" in before or "ENV" in before
    return possible and bool(re.search(_SPACED_NAME, before))


def _assigned_secret(
    word: str, name_start: int, operator: re.Match[str], match: re.Match[str], secret_file: bool
) -> Secret | None:
    text, bare = match.string, bool(match["bare"])
    start, end = match.span("bare" if bare else "quoted")
    if end - start < 4 or (bare and operator["sign"] == ":"):
        return None
    before = line_before(text, name_start)
    written = text[name_start : operator.start()]
    strength = strength_of(word, written, before, secret_file)
    if strength is None or (strength == "weak" and operator["argument"]):
        return None

    literal = not bare or _is_setting(operator, written, before, text)
    if operator["element"]:
        literal, end = True, _element_end(text, start, before) or start
    elif not literal:
        end = start + len(text[start:end].rstrip(",.:)]}>"))
    value = text[start : min(end, start + 200)]
    if len(value) < 4 or re.match(NOT_A_SECRET, value) or is_template(value):
        return None
    if text[match.start()] == "r" and not bare and re.search(r"[|\[\\]", value):
        return None  # a regular expression

    if looks_random(value) and (literal or not _is_code(value)):
        reported = strength != "weak" and not operator["argument"]
    elif strength == "weak" or is_label(value, before + written):
        return None
    elif secret_file:
        reported = _is_credential(value, word, before + written, strength)
    elif (
        _literal_is_secret(value, operator, strength)
        if literal
        else _bare_is_secret(value, operator, strength, after=text[end : end + 2])
    ):
        reported = False
    else:
        return None
    if bare and strength == "password" and re.fullmatch(_LINE_OF_NAME, before):
        end = _phrase_end(text, end)
    reported = reported and not is_stand_in(value) and not ends_in_public_name(before + written)
    return Secret(start, end, "assignment" if reported else "possible", "credential")


def _is_credential(value: str, word: str, name: str, strength: Strength) -> bool:
    """In a secret file, for a value that is not plainly random: a setting is not one."""
    if strength == "password" or (len(value) >= 12 and is_scrambled(value) and value.isalnum()):
        return True
    words = re.split(r"[_.,:#/ -]", value)
    if not all(re.fullmatch(r"[A-Za-z]*\d?|[vV]?\d+", one) for one in words):
        return True
    # Plain words count only as a passphrase, which unlike a label does not say what it is for.
    if word == "key" and not re.search(r"(?i)secret|private|signing|encryption|master", name):
        return False
    return len(words) >= 3 and not re.search(_SAYS_ITS_PURPOSE, value)


def _is_setting(operator: re.Match[str], written: str, before: str, text: str) -> bool:
    """Whether an unquoted value is text, as in a shell, an ini file or a connection string."""
    sign = operator["sign"] or ""
    if sign == "=" and written.isupper() and not re.search(r"[(,]", before):
        return True
    if sign == "=" and re.search(r"[;&][\w ]{0,20}$|(?<![\w-])-[-D][\w.=-]*$", before):
        return True
    if sign.strip() != "=" or not re.fullmatch(_LINE_OF_NAME, before):
        return bool(operator["below"])
    above = text[max(0, operator.start() - 400) : operator.start()]
    return "]" in above and bool(re.search(rf"(?m)^{GUTTER}?\[[a-z][\w .:-]*\]\r?$", above))


def _element_end(text: str, start: int, before: str) -> int | None:
    if not re.search(r"<[\w:.-]*$", before):
        return None
    content = re.compile(r"[^<\n]+?(?=</|\]\]>)").match(text, start)
    return content.end() if content else None


def _phrase_end(text: str, end: int) -> int:
    """An unquoted password may go on in further words, to the end of its line."""
    words = re.compile(r"(?m)(?: [\w!@$%*+-]{1,40}+){1,12}+(?=\r?$)").match(text, end)
    return words.end() if words else end


def _literal_is_secret(value: str, operator: re.Match[str], strength: Strength) -> bool:
    # Between two string literals, what looks like a third is code.
    if len(value) < 6 or re.search(r"^[\s,)+]|[\s,(+]$", value):
        return False
    has_digit = bool(re.search(r"\d", value))
    if operator["argument"]:  # as likely the next item in a list of fields
        return has_digit and strength == "password" and not re.search(r"(?i)pass|\s", value)
    if not (has_digit or value.isascii()):
        return False  # a translation
    if " " in value:
        return strength == "password" and bool(re.search(r"^[a-z]+( [a-z]+){2,}$|\w\d", value))
    unlike_a_name = has_digit or re.search(r"secret|[a-z]{16}|[A-Z]{16}", value)
    return strength == "password" or (len(value) >= 8 and bool(unlike_a_name))


def _bare_is_secret(value: str, operator: re.Match[str], strength: Strength, after: str) -> bool:
    """Unquoted, the value may as well be a variable or a type."""
    if len(value) < 6 or not re.search(r"[A-Za-z0-9]{2}", value):
        return False
    if value.isdigit():
        return strength == "password"
    has_digit = bool(re.search(r"\d", value))
    ends_line = after[:1] in ("", "\n", "\r") or after == " #"
    password_line = strength == "password" and ends_line
    if not re.fullmatch(r"\w+", value):
        return (has_digit or password_line) and not _is_code(value)
    if after[:1] in (",", ")") or re.fullmatch(r"(?i)\w*(?:pass\w*|token|key)\d", value):
        return False
    spaced = (operator["sign"] or " ").startswith(" ")  # as code is, and YAML is not
    if "_" in value:
        return password_line and not spaced and bool(re.search(r"\d\d", value))
    if has_digit:
        return ends_line or not spaced
    return password_line and not spaced and value.islower() and len(value) > 8


def _is_code(value: str) -> bool:
    """A name, perhaps called, indexed or followed by a member; or a bracket or a regex."""
    start = re.match(
        r"[*&!@$:<+-]*+([A-Za-z_]\w*+)(?:\$\d$|\$\w++[.(\[]|[.(\[<?,]|->|::|!\(|$)", value
    )
    return not looks_random(start[1], 12) if start else bool(re.match(r"[(\[{]|/.*[\^\[(]", value))
