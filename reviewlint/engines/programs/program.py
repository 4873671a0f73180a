"""An engine that is a program: the prompt goes to its stdin, and its stdout holds the reply."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from msgspec import Struct

from reviewlint.core.limits import REPLY_BYTES
from reviewlint.engines.base import EngineError, EngineOptions, Failure, Reply, Request
from reviewlint.engines.diagnosis import classify, requested_pause
from reviewlint.engines.programs.launching import Launch, Launcher, Output
from reviewlint.engines.programs.private_directory import PrivateDirectory


class Invocation(Struct, frozen=True):
    arguments: Sequence[str]
    stdin: str
    # Added to what the program inherits.
    environment: Mapping[str, str] = {}
    report: Path | None = None


class ProgramEngine(ABC):
    name: ClassVar[str]
    stdout_limit: ClassVar[int] = REPLY_BYTES
    host = None

    def __init__(self, options: EngineOptions, program: str) -> None:
        self.options = options
        self.program = program
        self.launcher = Launcher(self.name, options.environment.directory)

    @abstractmethod
    def environment(self) -> dict[str, str]:
        """What the program may see of the user's."""

    @abstractmethod
    def invocation(self, request: Request, private: PrivateDirectory) -> Invocation: ...

    @abstractmethod
    def read(self, output: Output) -> Reply | None:
        """Raise the failure that the output reports. None if it holds no verdict at all."""

    def is_last(self, line: str) -> bool:
        """Whether the attempt is decided, so that the program's own retries are not waited for."""
        return False

    def complete(self, request: Request, timeout: float) -> Reply:
        def prepare(private: PrivateDirectory) -> Launch:
            call = self.invocation(request, private)
            environment = {**self.environment(), **call.environment}
            argv = [self.program, *call.arguments]
            return Launch(
                argv, environment, call.stdin, self.stdout_limit, self.is_last, call.report
            )

        return self.reply_from(self.launcher.run(prepare, timeout))

    def close(self) -> None:
        self.launcher.cancel()

    def reply_from(self, output: Output) -> Reply:
        reply = self.read(output)
        if reply is None or output.exit_code:
            raise self.unexplained(output)
        if len(reply.text) > REPLY_BYTES:
            raise self.error("the reply is over the size limit", Failure.REJECTED, spent=reply)
        return reply

    def unexplained(self, output: Output) -> EngineError:
        """The error for a program that gave up without a word in its output format."""
        complaint = last_complaint(output.stderr)
        message = f"no answer (exit code {output.exit_code}): {complaint or 'nothing on stderr'}"
        return self.error(message, classify(complaint))

    def error(
        self,
        message: str,
        failure: Failure | None = None,
        *,
        status: int | None = None,
        spent: Reply | None = None,
    ) -> EngineError:
        failure = failure or classify(message, status)
        text = f"{self.name}: {message[:350].rstrip('.:! ')}."
        if failure is Failure.FATAL:
            text += f" {self.remedy(message, status)}"
        return EngineError(failure, text, retry_after=requested_pause(message), spent=spent)

    @abstractmethod
    def remedy(self, message: str, status: int | None) -> str:
        """What the user should do about a fatal failure."""


def whole_prompt(request: Request) -> str:
    """For a program that takes no separate system prompt."""
    return f"{request.system}\n\n{request.prompt}"


def without_colour(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text)


def last_complaint(stderr: str) -> str:
    """The last line that names an error, or else the last that is not a detail of another."""
    lines = [line for line in without_colour(stderr).split("\n") if line[:1].strip()]
    errors = [line for line in lines if re.match(r"(?i)[\w.]*error\b", line)]
    return next(reversed(errors or lines), "").strip()
