"""An API engine's key: from a variable, or from a command of the user's."""

import re
import subprocess
import threading
from pathlib import Path

from reviewlint.core.errors import UserError
from reviewlint.core.text import decode
from reviewlint.engines.base import EngineError, EngineOptions, Failure
from reviewlint.engines.registry import ENGINES

_COMMAND_SECONDS = 60


class MissingKey(UserError):
    pass


class Credentials:
    def __init__(self, options: EngineOptions, token_variable: str | None = None) -> None:
        """`token_variable` holds a bearer token, which counts unless the user names a key."""
        self._options = options
        self._lock = threading.Lock()
        self._printed: str | None = None
        self._has_worked = False
        self.is_named = bool(options.api_key_env or options.api_key_command)
        self.variable = options.api_key_env or ENGINES[options.name].key_variable or ""
        self.is_bearer = bool(
            token_variable and not self.is_named and options.environment.get(token_variable).strip()
        )
        if token_variable and self.is_bearer:
            self.variable = token_variable
        self._given = options.environment.get(self.variable).strip()

    @property
    def source(self) -> str:
        return "`api_key_command`" if self._options.api_key_command else self.variable

    @property
    def is_present(self) -> bool:
        return bool(self._options.api_key_command or self._given)

    def check(self) -> None:
        if not self._options.api_key_command and not _is_well_formed(self._given):
            raise UserError(f"{self.variable} holds spaces or odd characters. Set it again.")

    def key(self) -> str:
        """The command runs only once a request is to be sent. Raises EngineError."""
        if not (command := self._options.api_key_command):
            return self._given
        with self._lock:
            self._printed = self._printed or self._run(command)
            return self._printed

    def confirm(self) -> None:
        self._has_worked = True

    def renew(self, refused: str) -> bool:
        """Whether to try again: a command's token may expire during a long run."""
        with self._lock:
            if not self._options.api_key_command or self._printed != refused:
                return bool(self._options.api_key_command)
            has_expired, self._has_worked = self._has_worked, False
            self._printed = None if has_expired else refused
            return has_expired

    def _run(self, command: str) -> str:
        from reviewlint.engines.programs.command import program_and_arguments

        try:
            # Not in the checkout, where a change could plant a file that the program reads.
            done = subprocess.run(
                program_and_arguments(command, "api_key_command", self._options.environment),
                cwd=Path.home(),
                env=self._options.environment.variables,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_COMMAND_SECONDS,
            )
        except (UserError, OSError, subprocess.TimeoutExpired) as error:
            raise EngineError(Failure.FATAL, f"no key: {error}") from None
        key = decode(done.stdout).strip()
        if done.returncode or not key or not _is_well_formed(key):
            said = decode(done.stderr).strip()[-300:]
            raise EngineError(
                Failure.FATAL,
                f"`api_key_command` must print the key alone, but exited {done.returncode} "
                f"without one. Try it in a shell. {said}",
            )
        return key


def _is_well_formed(key: str) -> bool:
    return bool(re.fullmatch(r"[!-~]*", key))
