"""Fit the reasoning effort to what a CLI and its model accept."""

import re
from collections.abc import Iterable
from typing import get_args

from reviewlint.config.settings import ReasoningEffort
from reviewlint.engines.base import EngineError, Failure

LEVELS: tuple[str, ...] = get_args(ReasoningEffort)
# Nearly every model that reasons takes low and high, so after those the effort is left out.
FALLBACKS = {"none": "minimal", "minimal": "low", "max": "xhigh", "xhigh": "high"}
_REFUSAL = r"reasoning.?effort|output_config.effort|effort param|not support (?:thinking|reasoning)"


def nearest_level(wanted: str, offered: Iterable[str]) -> str | None:
    """The lower of two that are equally near. None if no level is offered."""
    known = [LEVELS.index(level) for level in offered if level in LEVELS]
    target = LEVELS.index(wanted)
    return LEVELS[min(known, key=lambda n: (abs(n - target), n))] if known else None


def refuses_effort(error: EngineError) -> bool:
    is_refusal = error.failure in (Failure.REJECTED, Failure.FATAL)
    return is_refusal and bool(re.search(_REFUSAL, str(error), re.I))
