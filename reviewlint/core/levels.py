"""The vocabulary of findings."""

from typing import Literal, get_args

Severity = Literal["critical", "high", "medium", "low"]
FailOn = Literal["critical", "high", "medium", "low", "never"]
Confidence = Literal["high", "medium", "low"]
Effort = Literal["low", "medium", "high"]
Category = Literal[
    "bug", "security", "performance", "maintainability", "test", "style", "documentation", "other"
]

SEVERITIES: tuple[Severity, ...] = get_args(Severity)
CATEGORIES: tuple[Category, ...] = get_args(Category)


def rank(severity: Severity) -> int:
    """0 for the worst."""
    return SEVERITIES.index(severity)


def reaches(severity: Severity, fail_on: FailOn) -> bool:
    return fail_on != "never" and rank(severity) <= rank(fail_on)
