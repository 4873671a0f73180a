"""What the coding agents' CLIs share. A subclass describes one of them."""

import re
import threading
import time
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import ClassVar, Protocol

from reviewlint.core.errors import UserError
from reviewlint.core.limits import REPLY_BYTES
from reviewlint.core.text import decode, one_line
from reviewlint.engines.base import (
    PROBE_SECONDS,
    EngineError,
    EngineOptions,
    EngineStatus,
    Failure,
    Reply,
    Request,
    State,
)
from reviewlint.engines.diagnosis import needs_login, rejected_argument
from reviewlint.engines.programs.inheritance import ESSENTIAL, find_program, inherit, name_matches
from reviewlint.engines.programs.launching import Launch, Output
from reviewlint.engines.programs.program import ProgramEngine, last_complaint
from reviewlint.engines.programs.reasoning import FALLBACKS, refuses_effort
from reviewlint.engines.registry import ENGINES

VersionNumber = tuple[int, ...]


class Ask(Protocol):
    """Runs the CLI within what is left of a time limit."""

    def __call__(self, *arguments: str, stdin: str = "") -> Output: ...


class CliEngine(ProgramEngine):
    binary: ClassVar[str]
    # These complete "Install it with …", where npm does not, and "Run …".
    installer: ClassVar[str] = ""
    login: ClassVar[str]
    destination: ClassVar[str]
    # Set on every run.
    settings: ClassVar[Mapping[str, str]] = {}
    # Only for a CLI whose old versions ignore the flags that lock it down. Others refuse them.
    oldest_version: ClassVar[VersionNumber] = ()
    # What to do, by a pattern for the stderr of a CLI that would refuse every request alike.
    refusals: ClassVar[Mapping[str, str]] = {}
    # Event streams wrap each token, and echo the prompt and the answer several times.
    stdout_limit = 8 * REPLY_BYTES

    def __init__(self, options: EngineOptions) -> None:
        program = find_program(self.binary, options.environment)
        if program is None:
            raise UserError(f"`{self.binary}` is not on PATH. Install it with {self.install()}.")
        super().__init__(options, program)
        self._version: VersionNumber | None = None
        # The reasoning effort to pass, settled before the first request. None leaves it out.
        self.effort: str | None = None
        self._effort_is_settled = False
        self._effort_lock = threading.Lock()
        # Now, so that a fault in the CLI's configuration stops the run before it starts.
        self._inherited = inherit([*ESSENTIAL, *self.variables()], options.environment)

    @classmethod
    def install(cls) -> str:
        return cls.installer or f"`npm install -g {ENGINES[cls.name].npm_package}`"

    def read_config(self, variable: str, default: str, *names: str) -> str:
        """The CLI's own files, in the directory that a variable names. Missing ones are empty."""
        directory, texts = self.options.environment.directory_of(variable, default), []
        for name in names:
            with suppress(OSError):
                texts.append(decode((directory / name).read_bytes()))
        return "\n".join(texts)

    @abstractmethod
    def variables(self) -> Iterable[str]:
        """Patterns for the variables that this CLI has a use for."""

    @abstractmethod
    def is_logged_in(self, ask: Ask) -> bool | None:
        """None if only a request could tell."""

    @abstractmethod
    def list_models(self, ask: Ask) -> Iterable[str]: ...

    def choose_effort(self, ask: Ask) -> str | None:
        """The nearest reasoning effort that the CLI takes for the model, in its own word."""
        return None

    @property
    def chosen_effort(self) -> str | None:
        """For a model that may not reason, which gets an effort only at the user's own word."""
        return self.options.reasoning_effort if self.options.reasoning_is_chosen else None

    def effort_arguments(self, flag: str) -> list[str]:
        return [flag, effort] if (effort := self.effort) else []

    @property
    def endpoint(self) -> str:
        urls = [v for k, v in self.environment().items() if name_matches(k, ["*_BASE_URL"])]
        return " ".join([self.binary, *sorted(urls)])

    @property
    def model_arguments(self) -> list[str]:
        return ["--model", self.options.model] if self.options.model else []

    def environment(self) -> dict[str, str]:
        return {**self._inherited, "NO_COLOR": "1", **self.settings}

    def run(self, arguments: Sequence[str], timeout: float, stdin: str = "") -> Output:
        """Run the CLI with any arguments, in a private directory and its scrubbed environment."""
        launch = Launch([self.program, *arguments], self.environment(), stdin, self.stdout_limit)
        return self.launcher.run(lambda private: launch, timeout)

    def complete(self, request: Request, timeout: float) -> Reply:
        deadline = time.monotonic() + timeout
        if self.oldest_version and (problem := self._age_problem(self._asker(timeout))):
            raise EngineError(Failure.FATAL, problem)
        with self._effort_lock:
            if not self._effort_is_settled:
                self.effort = self.choose_effort(self._asker(deadline - time.monotonic()))
                self._effort_is_settled = True
        # Unlike retries after Failure.ADAPTED, these share one timeout and count as one request.
        while True:
            sent = self.effort
            try:
                return super().complete(request, deadline - time.monotonic())
            except EngineError as error:
                if sent is None or not refuses_effort(error):
                    raise
            with self._effort_lock:
                if self.effort == sent:
                    self.effort = FALLBACKS.get(sent)

    def reply_from(self, output: Output) -> Reply:
        for pattern, advice in self.refusals.items():
            if output.exit_code and (refusal := re.search(pattern, output.stderr)):
                problem = refusal[0][:200].rstrip(". ")
                raise EngineError(Failure.FATAL, f"{self.name}: {problem}. {advice}")
        return super().reply_from(output)

    def unexplained(self, output: Output) -> EngineError:
        if complaint := rejected_argument(output.stderr):
            return EngineError(Failure.FATAL, self._too_old(complaint[:200]))
        return super().unexplained(output)

    def remedy(self, message: str, status: int | None) -> str:
        if needs_login(message, status):
            return f"Run {self.login}."
        return "Check the account, and the model against `reviewlint engines --models`."

    @classmethod
    def status(cls, options: EngineOptions, *, models: bool) -> EngineStatus:
        listed: tuple[str, ...] = ()
        try:
            engine = cls(options)
            ask = engine._asker(PROBE_SECONDS)
            state, detail = engine._state(ask)
            if models and state in ("ready", "installed"):
                with suppress(EngineError):
                    listed = tuple(dict.fromkeys(map(one_line, engine.list_models(ask))))
                detail += "" if listed else "; it listed no models in time"
        except UserError as error:
            state, detail = "not set up", one_line(str(error))
            if find_program(cls.binary, options.environment) is None:
                state, detail = "not installed", f"install it with {cls.install()}"
        except EngineError as error:
            slow = error.failure is Failure.TIMEOUT
            state, detail = "installed", f"no answer in {PROBE_SECONDS:g} s" if slow else str(error)
        return EngineStatus(
            name=cls.name, state=state, detail=detail, destination=cls.destination, models=listed
        )

    def _state(self, ask: Ask) -> tuple[State, str]:
        if problem := self._age_problem(ask):
            return "too old", problem
        version = f"version {_dotted(self._version)}"
        logged_in = self.is_logged_in(ask)
        if logged_in is None:
            return "installed", f"{version}; found no login, which its configuration may not need"
        return ("ready", version) if logged_in else ("logged out", f"{version}; run {self.login}")

    def _age_problem(self, ask: Ask) -> str | None:
        if self._version is None:
            output = ask("--version")
            if output.exit_code:
                problem = f"`{self.binary} --version` failed: {last_complaint(output.stderr)[:200]}"
                raise EngineError(Failure.FATAL, f"{problem}. Install it with {self.install()}.")
            number = re.search(r"\d+(?:\.\d+)+", output.stdout or output.stderr)
            self._version = tuple(map(int, number[0].split("."))) if number else ()
        if self._version < self.oldest_version:
            return self._too_old(
                f"it is {_dotted(self._version)}, not {_dotted(self.oldest_version)} or later"
            )
        return None

    def _too_old(self, evidence: str) -> str:
        return f"{self.name} is too old to lock down ({evidence}). Update it with {self.install()}."

    def _asker(self, seconds: float) -> Ask:
        deadline = time.monotonic() + seconds
        return lambda *arguments, stdin="": self.run(arguments, deadline - time.monotonic(), stdin)


def _dotted(version: VersionNumber | None) -> str:
    return ".".join(map(str, version or ())) or "unknown"
