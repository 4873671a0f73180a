"""Try an engine on a few made-up lines with a planted bug."""

import time
from itertools import zip_longest
from typing import NamedTuple

from msgspec.structs import replace

from reviewlint.config.settings import Settings
from reviewlint.core.errors import UserError
from reviewlint.core.text import dollars
from reviewlint.engines.apis.api_engine import ApiEngine
from reviewlint.engines.apis.extras import SCHEMA
from reviewlint.engines.base import EngineError, Failure
from reviewlint.engines.diagnosis import needs_login
from reviewlint.engines.registry import BUILTIN, takes_schema
from reviewlint.git.repository import Project
from reviewlint.llm.asking import Asker, Question
from reviewlint.llm.session import ModelSession
from reviewlint.review import prompts
from reviewlint.review.replies import SINGLE_REVIEW
from reviewlint.ruleset import builtin

_STEPS = ("key", "model", "schema", "finding")
_FAULTY_LINE = 4
_CHANGE = """\
Review the following.

# Change
## cart.py
1 def total(prices):
2     result = 0
3     for price in prices:
-        result += price
4+        result = price
5     return result"""


class Trial(NamedTuple):
    lines: list[str]
    was_answered: bool
    found_the_bug: bool


def try_engine(settings: Settings, project: Project) -> Trial:
    """None of the user's code is sent."""
    if settings.engine.lower() in (BUILTIN, "handoff"):
        raise UserError(f"the {settings.engine} engine calls no model. Name another with --engine.")
    system = prompts.review_system(builtin.profile_text("default"), "", with_lookups=False)
    started, found, was_answered = time.monotonic(), False, True
    with ModelSession(replace(settings, no_cache=True), project, started) as models:
        asker = models.asker()
        try:
            claims = asker.ask(Question(SINGLE_REVIEW, system, _CHANGE)).findings
            found = any(
                "result" in (c.existing_code or "") or c.start_line == _FAULTY_LINE for c in claims
            )
            verdict = (
                "ok" if found else "FAILED: it missed the planted bug. Choose a stronger model."
            )
            results = ["ok", "ok", _schema_result(asker, settings), verdict]
        except EngineError as error:
            results, was_answered = _results_up_to(error), False
    usage = models.ledger.usage
    tokens = usage.input_tokens + usage.output_tokens
    cost = "cost not known" if usage.cost is None else dollars(usage.cost)
    lines = [
        f"Engine {asker.description}",
        *(
            f"  {step:<8} {result}"
            for step, result in zip_longest(_STEPS, results, fillvalue="not tried")
        ),
        f"{time.monotonic() - started:.1f} s, {tokens:,} tokens, {cost}.",
    ]
    return Trial(lines, was_answered, found)


def _schema_result(asker: Asker, settings: Settings) -> str:
    engine = asker.engine
    is_refused = isinstance(engine, ApiEngine) and SCHEMA not in engine.extras.for_request("")
    is_enforced = takes_schema(settings.engine.lower()) and not is_refused
    return "ok" if is_enforced else "ok: the model keeps to it, though nothing enforces it"


def _results_up_to(error: EngineError) -> list[str]:
    failed = f"FAILED: {error}"
    if error.failure in (Failure.INVALID, Failure.TOO_LONG):
        return ["ok", "ok", failed]
    return (
        [failed]
        if needs_login(str(error)) or "Check the key" in str(error)
        else ["not known", failed]
    )
