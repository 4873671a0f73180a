"""One run's dealings with models: the cache, the budget, the deadline and the connections."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from reviewlint.config.settings import Settings
from reviewlint.core.errors import UserError
from reviewlint.core.text import dollars
from reviewlint.engines.base import EngineError, EngineOptions, Failure
from reviewlint.git.repository import Project
from reviewlint.llm.asking import Asker, Question, most_at_once
from reviewlint.llm.cache import ReplyCache
from reviewlint.llm.ledger import Ledger

_CONNECT_SECONDS = 10.0
# With a deadline, someone is waiting: in a commit hook, being offline must show within 5 s.
_HURRIED_CONNECT_SECONDS = 3.0


class ModelSession:
    """A context manager. On leaving it, no request, thread or connection is left."""

    def __init__(self, settings: Settings, project: Project, started: float) -> None:
        """The deadline counts from the monotonic time `started`."""
        self._settings = settings
        self._project = project
        self.ledger = Ledger(
            settings.budget, started + (settings.deadline or float("inf")), settings.max_cost
        )
        self.pool = ThreadPoolExecutor(most_at_once(settings.engine.lower(), settings.concurrency))
        self._askers: dict[tuple[str, str | None, str], Asker] = {}
        self._stop_cause: EngineError | None = None
        deadline = settings.deadline or 0
        late = EngineError(Failure.TIMEOUT, f"the deadline of {deadline:g} s passed (--deadline)")
        self._timer = threading.Timer(started + deadline - time.monotonic(), self._stop, [late])

    def __enter__(self) -> Self:
        if self._settings.deadline:
            self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        self._stop(EngineError(Failure.CANCELLED, "the run was interrupted"))
        self.pool.shutdown()
        if self._settings.deadline:
            self._timer.join()
        if self._askers:
            self.cache.trim()

    def asker(self, name: str | None = None, model: str | None = None, purpose: str = "") -> Asker:
        """The review's own engine, unless another is named. A failure stops only its purpose."""
        options = engine_options(self._settings, self._project, name, model)
        key = options.name, options.model, purpose
        if key not in self._askers:
            self._askers[key] = Asker(options, self.cache, self.ledger, self._settings)
        if self._stop_cause:
            self._askers[key].stop(self._stop_cause)
        return self._askers[key]

    @property
    def pause(self) -> float:
        """The seconds that a rate limit still holds requests back."""
        until = max((asker.governor.paused_until for asker in self._askers.values()), default=0)
        return max(0, until - time.monotonic())

    def check_budget(self, questions: Sequence[Question[Any]], subject: str, cure: str) -> None:
        """Refuse, before anything is paid for, what the budget could never cover."""
        estimate, budget = sum(question.tokens for question in questions), self._settings.budget
        if estimate > self.ledger.spare:
            estimate = sum(q.tokens for q in questions if self.asker().cached(q) is None)
        if estimate > budget:
            raise UserError(
                f"{subject} is estimated at {estimate:,} input tokens, over the budget of "
                f"{budget:,}. Raise --budget, or {cure}."
            )
        if (limit := self.ledger.max_cost) and (cost := estimate * self.ledger.token_price) > limit:
            raise UserError(
                f"{subject} is estimated at {dollars(cost)}, over the limit of {dollars(limit)}. "
                f"Raise --max-cost, or {cure}."
            )

    @cached_property
    def cache(self) -> ReplyCache:
        return ReplyCache(_cache_directory(self._settings, self._project))

    def _stop(self, cause: EngineError) -> None:
        self._stop_cause = self._stop_cause or cause
        for asker in list(self._askers.values()):
            asker.stop(cause)


def engine_options(
    settings: Settings, project: Project, name: str | None = None, model: str | None = None
) -> EngineOptions:
    """An address, a key and a model belong to the review's engine, and never pass to another."""
    name = (name or settings.engine).lower()
    own = settings if name == settings.engine.lower() else Settings()
    return EngineOptions(
        name=name,
        environment=project.environment,
        model=model or own.model,
        base_url=own.base_url,
        api_key_env=own.api_key_env,
        api_key_command=own.api_key_command,
        headers=own.headers,
        reasoning_effort=own.reasoning_effort or settings.effort,
        reasoning_is_chosen=own.reasoning_effort is not None,
        command=settings.command,
        connect_timeout=_HURRIED_CONNECT_SECONDS if settings.deadline else _CONNECT_SECONDS,
        state_dir=project.state_dir,
    )


def _cache_directory(settings: Settings, project: Project) -> Path | None:
    repository = project.repository
    if settings.no_cache:
        return None
    if not settings.cache_dir:
        return repository.common_dir / "reviewlint" / "cache" if repository else None
    directory = project.environment.path(Path(settings.cache_dir).expanduser())
    if repository and any(map(repository.tracks_anything_at, (directory, directory.resolve()))):
        raise UserError(
            f"the cache directory {settings.cache_dir} holds tracked files, so a change could "
            "plant replies in it. Choose one outside the checkout."
        )
    return directory
