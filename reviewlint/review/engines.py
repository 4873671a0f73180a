"""The engines of one run, with the cache and the budget that they share."""

import os
import threading
import time
from pathlib import Path

from reviewlint.config.settings import Settings
from reviewlint.core.errors import UserError
from reviewlint.engines.base import EngineError, EngineOptions, Failure
from reviewlint.git.repository import Repository
from reviewlint.review.asking import Asker, Ledger
from reviewlint.review.cache import ReplyCache

_CONNECT_SECONDS = 10.0
# With a deadline, someone is waiting: in a commit hook, being offline must show within 5 s.
_HURRIED_CONNECT_SECONDS = 3.0


class Engines:
    def __init__(self, settings: Settings, repository: Repository | None) -> None:
        self._settings = settings
        self._state_dir = repository.state_dir if repository else None
        self.cache = ReplyCache(_cache_directory(settings, repository))
        self.ledger = Ledger(settings.budget)
        self._askers: dict[tuple[EngineOptions, str], Asker] = {}
        self._stop_cause: EngineError | None = None
        self._timer: threading.Timer | None = None

    def asker(self, name: str | None = None, model: str | None = None, purpose: str = "") -> Asker:
        """The review's own engine, unless another is named. A failure stops only its purpose."""
        options = engine_options(self._settings, self._state_dir, name, model)
        key = options, purpose
        if key not in self._askers:
            self._askers[key] = Asker(options, self.cache, self.ledger, self._settings.timeout)
        if self._stop_cause:
            self._askers[key].stop(self._stop_cause)
        return self._askers[key]

    def start_clock(self, started: float) -> None:
        """Stop at the deadline, if there is one. It counts from the monotonic time `started`."""
        if deadline := self._settings.deadline:
            late = EngineError(
                Failure.TIMEOUT, f"the deadline of {deadline:g} s passed (--deadline)"
            )
            self._timer = threading.Timer(started + deadline - time.monotonic(), self.stop, [late])
            self._timer.daemon = True
            self._timer.start()

    def close(self) -> None:
        """End whatever still runs."""
        if self._timer:
            self._timer.cancel()
        self.stop(EngineError(Failure.CANCELLED, "the run was interrupted"))

    def stop(self, cause: EngineError) -> None:
        self._stop_cause = cause
        for asker in list(self._askers.values()):
            asker.stop(cause)


def engine_options(
    settings: Settings, state_dir: Path | None, name: str | None = None, model: str | None = None
) -> EngineOptions:
    """An address, a key and a model belong to the review's engine, and never pass to another."""
    name = (name or settings.engine).lower()
    own = settings if name == settings.engine.lower() else Settings()
    return EngineOptions(
        name=name,
        model=model or own.model,
        base_url=own.base_url,
        api_key_env=own.api_key_env,
        command=settings.command,
        connect_timeout=_HURRIED_CONNECT_SECONDS if settings.deadline else _CONNECT_SECONDS,
        state_dir=state_dir,
    )


def _cache_directory(settings: Settings, repository: Repository | None) -> Path | None:
    if settings.no_cache:
        return None
    if not settings.cache_dir:
        return repository.common_dir / "reviewlint" / "cache" if repository else None
    directory = Path(os.path.abspath(Path(settings.cache_dir).expanduser()))
    if repository and any(map(repository.tracks_anything_at, (directory, directory.resolve()))):
        raise UserError(
            f"the cache directory {settings.cache_dir} holds tracked files, so a change could "
            "plant replies in it. Choose one outside the checkout."
        )
    return directory
