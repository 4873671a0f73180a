"""Rounds of look-ups that extend one conversation. Nothing that was sent is ever rewritten."""

import time
from collections.abc import Iterator
from typing import Generic, NamedTuple, Protocol, TypeVar

import msgspec

from reviewlint.context.lookup import Finder, Lookup
from reviewlint.core.text import estimate_tokens
from reviewlint.engines.base import EngineError, Failure
from reviewlint.llm.asking import Asker, Question
from reviewlint.review import prompts
from reviewlint.review.prompts import sections

# For the model's reply, and the words around the answers.
_TURN_TOKENS = 400
# With less room than this, a look-up could show nothing.
LEAST_ROUND_TOKENS = 1000


class Inquiry(Protocol):
    @property
    def lookups(self) -> list[Lookup]: ...


Asking = TypeVar("Asking", bound=Inquiry)


class Depth(NamedTuple):
    rounds: int
    # The most that one round's answers may take.
    tokens: int


class Conversation(Generic[Asking]):
    """Iterating gives each reply, and raises EngineError."""

    def __init__(
        self,
        asker: Asker,
        question: Question[Asking],
        finder: Finder,
        depth: Depth,
        max_tokens: int,
    ) -> None:
        self._asker = asker
        self._question = question
        self._finder = finder
        self._depth = depth
        self._max_tokens = max_tokens
        # For the next message: where things stand.
        self.remark = ""

    def __iter__(self) -> Iterator[Asking]:
        question, ledger = self._question, self._asker.ledger
        is_last = self._depth.rounds == 1
        without_answers = None
        for number in range(1, self._depth.rounds + 1):
            started = time.monotonic()
            try:
                is_verifying = question.contract.name == "verdicts"
                with ledger.busy("verifying" if is_verifying else f"round {number}"):
                    reply = self._asker.ask(question._replace(may_continue=not is_last))
            except EngineError as error:
                if error.failure is not Failure.TOO_LONG or not without_answers:
                    raise
                reply, is_last = self._asker.ask(without_answers), True
            took = time.monotonic() - started
            yield reply
            if is_last or not reply.lookups:
                return
            said = msgspec.json.encode(reply).decode()
            without_answers = _extended(question, said, self.remark, prompts.LAST_ROUND)
            room = min(self._max_tokens, ledger.spare) - without_answers.tokens
            # The model has not said its last word, so to stop here would be a false pass.
            if without_answers.tokens > self._max_tokens and not self._asker.cached(
                without_answers
            ):
                raise EngineError(Failure.TOO_LONG, "the conversation outgrew --max-tokens")
            tokens = min(self._depth.tokens, room - _TURN_TOKENS)
            # Another round needs the time of this one again, and the tokens of all so far.
            until = ledger.deadline - 1.5 * took
            with ledger.busy("looking up", len(reply.lookups)):
                answers = self._finder.answers(reply.lookups, tokens, until) if tokens > 0 else ""
            size = without_answers.tokens + estimate_tokens(answers) + _TURN_TOKENS
            is_last = (
                number + 1 == self._depth.rounds
                or min(self._max_tokens, ledger.spare - size) < size + LEAST_ROUND_TOKENS
                or ledger.deadline - time.monotonic() < 3 * took
            )
            closing = prompts.rounds_left(0 if is_last else self._depth.rounds - number - 1)
            question = _extended(question, said, answers, self.remark, closing)
            question = (
                question if question.tokens - without_answers.tokens <= room else without_answers
            )
            is_last = is_last or question is without_answers


def _extended(question: Question[Asking], reply: str, *parts: str) -> Question[Asking]:
    return question._replace(turns=(*question.turns, reply, sections(*parts)))
