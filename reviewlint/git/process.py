"""Run git so that the user's settings neither change its answers nor run anything."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO

from reviewlint.core.errors import GitError, UserError
from reviewlint.core.text import decode, one_line

_SETTINGS = (
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "core.splitIndex=false",
    "core.untrackedCache=false",
    "core.safecrlf=false",
    "core.ignoreStat=false",
    "core.looseCompression=0",
    "gc.auto=0",
    "maintenance.auto=false",
)
_ENVIRONMENT = {
    "LC_ALL": "C",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_LITERAL_PATHSPECS": "0",
    "GIT_GLOB_PATHSPECS": "0",
    "GIT_NOGLOB_PATHSPECS": "0",
    "GIT_ICASE_PATHSPECS": "0",
    "GIT_DIFF_OPTS": "",
}


class Git:
    def __init__(self, directory: Path, variables: Mapping[str, str]) -> None:
        self._directory = directory
        self._variables = variables

    def with_env(self, **variables: str) -> "Git":
        return Git(self._directory, {**self._variables, **variables})

    @property
    def offline(self) -> "Git":
        """A partial clone would fetch what it lacks, one object at a time."""
        return self.with_env(GIT_NO_LAZY_FETCH="1", GIT_ALLOW_PROTOCOL="none")

    def with_settings(self, settings: Iterable[tuple[str, str]]) -> "Git":
        """Unlike `-c`, variables keep a secret out of the process list."""
        count = int(self._variables.get("GIT_CONFIG_COUNT") or 0)
        variables: dict[str, str] = {}
        for key, value in settings:
            variables |= {f"GIT_CONFIG_KEY_{count}": key, f"GIT_CONFIG_VALUE_{count}": value}
            count += 1
        return self.with_env(**variables, GIT_CONFIG_COUNT=str(count))

    def start(self, *args: str, stdin: IO[bytes] | None = None) -> "subprocess.Popen[bytes]":
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        try:
            return subprocess.Popen(
                ["git", *settings, *args],
                cwd=self._directory,
                env={**self._variables, **_ENVIRONMENT},
                stdin=stdin or subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                # Ctrl-C must not kill a reader that an interrupted run needs for its report.
                start_new_session=True,
            )
        except FileNotFoundError:
            raise UserError("git is not on PATH. Install git 2.32 or later.") from None

    def run(
        self,
        *args: str,
        stdin: bytes = b"",
        allow: tuple[int, ...] = (0,),
        timeout: float | None = None,
    ) -> bytes:
        with self.start(*args) as process:
            try:
                output, errors = process.communicate(stdin, timeout)
            except BaseException:
                process.kill()
                raise
        if process.returncode not in allow:
            raise failure_of(args[0], errors)
        return output

    def stream(self, *args: str) -> Iterator[bytes]:
        """The lines of an output that may be too large to hold."""
        with self.start(*args) as process:
            assert process.stdout and process.stderr
            yield from process.stdout
            errors = process.stderr.read()
        if process.returncode:
            raise failure_of(args[0], errors)


def failure_of(command: str, stderr: bytes) -> GitError:
    said = one_line(decode(stderr), 600).removeprefix("fatal: ")
    return GitError(f"git {command} failed: {said or 'it gave no reason'}")


def path_text(raw: bytes) -> str:
    """A path as reports show it. Bytes that are not UTF-8 become `\\xNN`."""
    return raw.decode(errors="backslashreplace")


def records(output: bytes) -> list[bytes]:
    return output.split(b"\0")[:-1]


def text_records(output: bytes) -> list[str]:
    return path_text(output).split("\0")[:-1]


def nul_joined(items: Iterable[bytes]) -> bytes:
    return b"".join(item + b"\0" for item in items)
