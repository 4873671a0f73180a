"""What a secret is, and what tells one from other text."""

import re
from typing import Literal, NamedTuple

MASK = "[MASKED]"

# `possible` is masked but never reported: hiding a harmless value costs less than a false alarm.
SecretKind = Literal["private-key", "token", "url-password", "assignment", "possible"]


class Secret(NamedTuple):
    start: int
    end: int
    kind: SecretKind
    label: str


# How far above a value its name or its command may be, outside keys and manifests.
CONTEXT_LINES = 8
# What a diff puts in front of a line: `12+`, `12 `, `+` or `-`.
GUTTER = r"(?: {0,6}\d{1,7}[+ ]|[+-])"
AZURE_EMULATOR = "Eby8vdM02xNO"  # how its published key starts
_VARIABLE = (
    r"^\$[A-Za-z_]+\d?(?:$|[/\[].*|->.*)|^\$\d$|^%\w+%?$|^@\w+@$|^<.*>$|^(?:\$[({]|\{\{|<%).*"
    r"|[$#%]\{[^}]*\}|\{\{.*\}\}|[$%]\([^)]*\)|<%.*%>|\{[\w.\[\]()!:'\"]*\}"
)


def line_before(text: str, position: int) -> str:
    return text[max(0, position - 120) : position].rpartition("\n")[2]


def is_template(value: str) -> bool:
    """Made of variables, which a reviewer needs to see, or of what masking has left."""
    rest = re.sub(_VARIABLE, "", value)
    if MASK in value or not re.search(r"\w", rest):
        return True
    return rest != value and not looks_random(rest, 10)


def looks_random(value: str, length: int = 16) -> bool:
    """Letters and digits alternate often, or little of it reads as words."""
    value = value[:200]
    if len(value) < length or len(set(value)) < 8 or re.search(r"\s|://", value):
        return False
    turns = len(re.findall(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])", value))
    if turns >= max(4, len(value) // 5):
        return True
    word = r"[A-Z]?[a-z]{3,}" if turns else r"[A-Z]?[a-z]{2,}"
    in_words = sum(map(len, re.findall(rf"{word}|[A-Z]{{4,}}|[_.:-][A-Za-z]*", value)))
    return bool(turns or re.search(r"[a-z][A-Z]", value)) and in_words < 0.65 * len(value)
