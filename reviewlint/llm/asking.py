"""Put a question to an engine: cache, budget, retries and repair, the same for every engine."""

import threading
from contextlib import suppress
from typing import Generic, NamedTuple

import msgspec
from msgspec.structs import replace

from reviewlint.config.settings import Settings
from reviewlint.core.errors import UserError
from reviewlint.core.http import is_local
from reviewlint.core.text import digest, estimate_tokens
from reviewlint.engines.base import Engine, EngineError, EngineOptions, Failure, Reply, Request
from reviewlint.engines.registry import ENGINES, create_engine
from reviewlint.llm import markers
from reviewlint.llm.cache import ReplyCache
from reviewlint.llm.contract import Answer, Contract, CutReply, InvalidReply
from reviewlint.llm.governor import Governor, Slot
from reviewlint.llm.ledger import Ledger
from reviewlint.llm.patience import Patience
from reviewlint.llm.prices import Price
from reviewlint.report.summary import describe_engine

_API_CONCURRENCY, _PROGRAM_CONCURRENCY = 32, 8
# After this many questions in a row have used up their retries, the rest would too.
_OUTAGES_IN_A_ROW = 12
_CLOSING = "Reply with one JSON object, as specified."


class Question(NamedTuple, Generic[Answer]):
    contract: Contract[Answer]
    system: str
    prompt: str
    # Sent, but no part of the cache key: rewording a commit should cost nothing.
    aside: str = ""
    paths: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    # What followed the prompt: the model's reply and the answer to that, in turn.
    turns: tuple[str, ...] = ()
    # For a provider's cache: whether another round may follow, or another group.
    may_continue: bool = False
    shares_system: bool = False

    @property
    def tokens(self) -> int:
        schema = msgspec.json.encode(self.contract.schema).decode()
        framing = f"{_CLOSING}{markers.instructions('0' * 16)}"
        texts = (self.system, self.prompt, self.aside, schema, framing, *self.turns)
        return sum(map(estimate_tokens, texts))


def most_at_once(engine: str, chosen: int | None) -> int:
    is_api = engine in ENGINES and ENGINES[engine].is_api
    return chosen or (_API_CONCURRENCY if is_api else _PROGRAM_CONCURRENCY)


class Asker:
    def __init__(
        self, options: EngineOptions, cache: ReplyCache, ledger: Ledger, settings: Settings
    ) -> None:
        self.engine: Engine = create_engine(options)
        self._info = ENGINES[options.name]
        self.cache = ReplyCache(None) if self._info.keeps_replies else cache
        self.identity = (options.name, self.engine.endpoint, options.model)
        self.description = describe_engine(options.name, options.model, self.engine.host)
        self.ledger = ledger
        self._timeout = settings.timeout
        url = self.engine.endpoint if self._info.is_api else None
        self.governor = Governor(
            most_at_once(options.name, settings.concurrency),
            is_chosen=settings.concurrency is not None,
            is_local=bool(url and is_local(url)),
        )
        self.price = Price(options.model, url)
        if ledger.max_cost and not self._info.keeps_replies:
            ledger.token_price = max(ledger.token_price, self._token_price())
        self._stopped = threading.Event()
        self._stop_cause: EngineError | None = None
        self._outages = 0
        self._last_outage = ""

    def key(self, question: Question[Answer]) -> str:
        asked = (question.contract.name, question.system, question.prompt, question.turns)
        return digest(self.identity, *asked)

    def cached(self, question: Question[Answer]) -> Answer | None:
        with suppress(InvalidReply):
            if reply := self.cache.get(self.key(question)):
                return question.contract.parse(reply)
        return None

    def ask(self, question: Question[Answer]) -> Answer:
        """The validated answer, or EngineError."""
        self.ledger.engines_asked.add(self.description)
        if (answer := self.cached(question)) is not None:
            self.ledger.count_hits()
            return answer
        try:
            answer = self._ask_with_repair(question)
        except EngineError as error:
            self._outages = self._outages + 1 if error.failure.is_outage else 0
            hopeless = error.failure in (Failure.FATAL, Failure.UNREACHABLE, Failure.RATE_LIMIT)
            if hopeless or self._outages >= _OUTAGES_IN_A_ROW:
                self.stop(error)
            if error.failure is Failure.CANCELLED:
                self._raise_if_stopped()
            raise
        self._outages, self.ledger.has_answer = 0, True
        self.cache.put(self.key(question), msgspec.json.encode(answer).decode())
        return answer

    def stop(self, cause: EngineError) -> None:
        """Fail every open and future question with `cause`."""
        self._stop_cause = self._stop_cause or cause
        self._stopped.set()
        self.governor.stop()
        self.price.close()
        self.engine.close()

    def _token_price(self) -> float:
        cost = self.price.of(Reply("", 1000))
        if cost is None and not self._info.reports_cost:
            raise UserError(
                f"--max-cost cannot be kept, since the price of {self.description} is not known. "
                "Use --budget, which counts tokens."
            )
        return (cost or 0) / 1000

    def _raise_if_stopped(self) -> None:
        if self._stop_cause:
            raise EngineError(self._stop_cause.failure, str(self._stop_cause))

    def _ask_with_repair(self, question: Question[Answer]) -> Answer:
        try:
            return self._ask_with_retries(question, "")
        except InvalidReply as problem:
            complaint = f"An earlier reply to this could not be used: {problem}."
        try:
            return self._ask_with_retries(question, complaint)
        except InvalidReply as problem:
            failure = Failure.TOO_LONG if isinstance(problem, CutReply) else Failure.INVALID
            raise EngineError(failure, f"the reply was invalid twice: {problem}") from None

    def _ask_with_retries(self, question: Question[Answer], complaint: str) -> Answer:
        governor, ticket = self.governor, self.governor.ticket()
        patience = Patience(self.ledger.deadline, is_outage_known=self._outages > 0)
        while True:
            turn = governor.enter(ticket)
            try:
                self._raise_if_stopped()
                return self._attempt(question, complaint, turn)
            except EngineError as error:
                self.ledger.was_up |= error.was_up
                if error.failure is Failure.INVALID:
                    raise InvalidReply(str(error)) from None
                pause = patience.pause_after(error, turn.sent, governor.successes)
                if pause is None and error.failure is Failure.TIMEOUT and self._last_outage:
                    raise EngineError(
                        error.failure, f"{error}. Before that, {self._last_outage}"
                    ) from None
                if pause is None or self._stop_cause:
                    raise
                if error.failure is Failure.OUTAGE:
                    self._last_outage = str(error)
                if error.failure in (Failure.RATE_LIMIT, Failure.TIMEOUT):
                    governor.slow_down(turn, pause)
                    pause = 0
            finally:
                governor.leave()
            self._stopped.wait(pause)

    def _attempt(self, question: Question[Answer], complaint: str, turn: Slot) -> Answer:
        nonce = None if self._info.takes_schema else markers.new_nonce()
        opening = "\n".join(filter(None, (f"{question.prompt}\n", question.aside, _CLOSING)))
        *earlier, last = opening, *question.turns
        ending = (last, complaint, nonce and markers.instructions(nonce))
        request = Request(
            id=self.key(question),
            system=question.system,
            messages=(*earlier, "\n".join(filter(None, ending))),
            schema=question.contract.schema,
            schema_name=question.contract.name,
            may_continue=question.may_continue and not complaint,
            shares_system=question.shares_system,
        )
        estimate = question.tokens
        self.ledger.reserve(estimate)
        self.price.load_soon()
        try:
            reply = self.engine.complete(request, self._timeout)
        except EngineError as error:
            self.ledger.settle(
                estimate, self._priced(error.spent, estimate), was_sent=not error.pending
            )
            if error.pending:
                pending = replace(error.pending, paths=question.paths, rules=question.rules)
                self.ledger.pending[pending.id] = pending
            raise
        self.governor.succeeded(turn, reply.begun)
        self.ledger.settle(estimate, self._priced(reply, estimate))
        return question.contract.parse(
            markers.last_block(reply.text, nonce) if nonce else reply.text
        )

    def _priced(self, reply: Reply | None, estimate: int) -> Reply:
        if reply is None or not (reply.text or reply.input_tokens):
            return Reply("")
        reply = replace(reply, input_tokens=reply.input_tokens or estimate)
        return replace(reply, cost=self.price.of(reply))
