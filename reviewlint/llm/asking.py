"""Put a question to an engine: cache, budget, retries and repair, the same for every engine."""

import threading
import time
from contextlib import suppress
from typing import Generic, NamedTuple

import msgspec
from msgspec.structs import replace

from reviewlint.core.report import PendingRequest, Usage
from reviewlint.core.text import digest, estimate_tokens
from reviewlint.engines.base import Engine, EngineError, EngineOptions, Failure, Reply, Request
from reviewlint.engines.registry import ENGINES, create_engine
from reviewlint.llm import markers
from reviewlint.llm.cache import ReplyCache
from reviewlint.llm.contract import Answer, Contract, CutReply, InvalidReply
from reviewlint.report.summary import describe_engine

_ATTEMPTS = {Failure.OUTAGE: 3, Failure.TIMEOUT: 2, Failure.UNREACHABLE: 3, Failure.ADAPTED: 2}
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 60.0
# Being offline should be known in seconds, so a slow failure to connect is not retried.
_CONNECT_RETRY_SECONDS = 1.0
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

    @property
    def tokens(self) -> int:
        schema = msgspec.json.encode(self.contract.schema).decode()
        framing = f"{_CLOSING}{markers.instructions('0' * 16)}"
        texts = (self.system, self.prompt, self.aside, schema, framing, *self.turns)
        return sum(map(estimate_tokens, texts))


class Ledger:
    """What a run has spent and still waits for, over all of its engines."""

    def __init__(self, budget: int, deadline: float) -> None:
        """`deadline` is a monotonic time, perhaps infinite."""
        self.deadline = deadline
        # Tokens that are promised to conversations which have not begun.
        self._promised = 0
        self.usage = Usage()
        self.engines_asked: set[str] = set()
        self.pending: dict[str, PendingRequest] = {}
        self._budget = self._left = budget
        self._lock = threading.Lock()

    @property
    def spare(self) -> int:
        """What a further round may spend."""
        return self._left - self._promised

    def promise(self, tokens: int) -> None:
        with self._lock:
            self._promised = max(0, self._promised + tokens)

    def reserve(self, tokens: int) -> None:
        with self._lock:
            if tokens > self._left:
                problem = f"the budget of {self._budget:,} input tokens is spent. Raise --budget."
                raise EngineError(Failure.REJECTED, problem)
            self._left -= tokens

    def settle(self, reserved: int, reply: Reply | None, *, was_sent: bool = True) -> None:
        """Replace an estimate with what the engine says that it used."""
        reply = reply or Reply("")
        used = reply.input_tokens or (reserved if reply.text else 0)
        with self._lock:
            self._left += reserved - (used - reply.cached_tokens)
            self.usage += Usage(was_sent, 0, used, reply.output_tokens, reply.cached_tokens)

    def count_hits(self, number: int = 1) -> None:
        with self._lock:
            self.usage += Usage(cache_hits=number)


class Asker:
    def __init__(
        self, options: EngineOptions, cache: ReplyCache, ledger: Ledger, timeout: float
    ) -> None:
        self.engine: Engine = create_engine(options)
        self._info = ENGINES[options.name]
        self.cache = ReplyCache(None) if self._info.keeps_replies else cache
        self.identity = (options.name, self.engine.endpoint, options.model)
        self.description = describe_engine(options.name, options.model, self.engine.host)
        self.ledger = ledger
        self._timeout = timeout
        self._stopped = threading.Event()
        self._stop_cause: EngineError | None = None
        self._outages = 0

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
            hopeless = error.failure in (Failure.FATAL, Failure.UNREACHABLE)
            if hopeless or self._outages >= _OUTAGES_IN_A_ROW:
                self.stop(error)
            if error.failure is Failure.CANCELLED:
                self._raise_if_stopped()
            raise
        self._outages = 0
        self.cache.put(self.key(question), msgspec.json.encode(answer).decode())
        return answer

    def stop(self, cause: EngineError) -> None:
        """Fail every open and future question with `cause`."""
        self._stop_cause = self._stop_cause or cause
        self._stopped.set()
        self.engine.close()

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
        started, attempts = time.monotonic(), 0
        while True:
            self._raise_if_stopped()
            try:
                return self._attempt(question, complaint)
            except EngineError as error:
                if error.failure is Failure.INVALID:
                    raise InvalidReply(str(error)) from None
                attempts += 1
                slow = time.monotonic() - started > _CONNECT_RETRY_SECONDS
                pause = _pause(error, attempts)
                if (
                    attempts >= _ATTEMPTS.get(error.failure, 1)
                    or pause > _LONGEST_PAUSE
                    or (error.failure is Failure.UNREACHABLE and slow)
                ):
                    raise
            self._stopped.wait(pause)

    def _attempt(self, question: Question[Answer], complaint: str) -> Answer:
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
        )
        estimate = question.tokens
        self.ledger.reserve(estimate)
        try:
            reply = self.engine.complete(request, self._timeout)
        except EngineError as error:
            self.ledger.settle(estimate, error.spent, was_sent=not error.pending)
            if error.pending:
                pending = replace(error.pending, paths=question.paths, rules=question.rules)
                self.ledger.pending[pending.id] = pending
            raise
        self.ledger.settle(estimate, reply)
        return question.contract.parse(
            markers.last_block(reply.text, nonce) if nonce else reply.text
        )


def _pause(error: EngineError, attempts: int) -> float:
    if error.retry_after is not None:
        return error.retry_after
    return 0.0 if error.failure is Failure.ADAPTED else _FIRST_PAUSE * attempts**2
