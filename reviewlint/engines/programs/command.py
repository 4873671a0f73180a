"""The user's own program: the prompt on stdin, the reply on stdout."""

import os
import shlex
import sys

from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError
from reviewlint.core.secrets import mask
from reviewlint.core.text import one_line
from reviewlint.engines.base import (
    EngineError,
    EngineOptions,
    EngineStatus,
    Failure,
    Reply,
    Request,
    State,
)
from reviewlint.engines.programs.inheritance import find_program, inherit, name_matches
from reviewlint.engines.programs.launching import Output
from reviewlint.engines.programs.private_directory import PrivateDirectory
from reviewlint.engines.programs.program import (
    Invocation,
    ProgramEngine,
    last_complaint,
    whole_prompt,
)
from reviewlint.engines.programs.providers import provider_variables

_SECRETS = ("*TOKEN", "*SECRET*", "*PASSWORD*", "*_KEY", "*_KEY_ID", "SSH_AUTH_SOCK")
# EX_TEMPFAIL of sysexits.h, and a shell's "cannot execute" and "not found".
_EXIT_CODES = {75: Failure.OUTAGE, 126: Failure.FATAL, 127: Failure.FATAL}


class Command(ProgramEngine):
    name = "command"

    def __init__(self, options: EngineOptions) -> None:
        program, *self._arguments = program_and_arguments(
            options.command or "", "command", options.environment
        )
        super().__init__(options, program)
        self.endpoint = options.command

    def environment(self) -> dict[str, str]:
        keys = ["*_API_KEY", *provider_variables(None), (self.options.api_key_env or "").upper()]
        return {
            name: value
            for name, value in inherit(["*"], self.options.environment).items()
            if name_matches(name, keys) or not name_matches(name, _SECRETS)
        }

    def invocation(self, request: Request, private: PrivateDirectory) -> Invocation:
        model = {"REVIEWLINT_MODEL": self.options.model} if self.options.model else {}
        return Invocation(self._arguments, whole_prompt(request), model)

    def read(self, output: Output) -> Reply:
        return Reply(output.stdout)

    def unexplained(self, output: Output) -> EngineError:
        if failure := _EXIT_CODES.get(output.exit_code or 0):
            return self.error(
                f"exit code {output.exit_code}: {last_complaint(output.stderr)}", failure
            )
        return super().unexplained(output)

    def remedy(self, message: str, status: int | None) -> str:
        return "Check `command`, which runs in an empty directory; `api_key_env` names its key."


def program_and_arguments(command: str, setting: str, environment: Environment) -> list[str]:
    try:
        # On Windows a backslash separates directories; it escapes nothing.
        words = shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)
    except ValueError as error:
        raise UserError(f"`{setting}` cannot be split into words: {error}. Correct it.") from None
    if not words:
        raise UserError(
            f"no `{setting}` is set. Set it in your own config, or REVIEWLINT_{setting.upper()}."
        )
    if (program := find_program(os.path.expanduser(words[0]), environment)) is None:
        raise UserError(
            f"`{setting}` starts with `{words[0]}`, which is not an executable file or on PATH. "
            "Correct the setting."
        )
    return [program, *words[1:]]


def status(options: EngineOptions, *, models: bool) -> EngineStatus:
    state: State
    try:
        state, detail = "ready", Command(options).program
    except UserError as error:
        state, detail = "not installed" if options.command else "not set up", str(error)
    return EngineStatus(
        name=Command.name,
        state=state,
        detail=one_line(mask(detail)),
        destination="wherever the command sends it",
    )


create = Command
