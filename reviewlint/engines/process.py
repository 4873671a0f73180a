"""The one way in which an engine runs a program: privately, within limits, leaving nothing."""

import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import IO

from msgspec import Struct

from reviewlint.core.limits import MIB, REPLY_BYTES
from reviewlint.core.text import decode
from reviewlint.engines.base import EngineError, Failure
from reviewlint.engines.process_tree import ProcessTree
from reviewlint.engines.workspace import Workspace

_STDERR_LINES = 200
_STDERR_LINE_BYTES = 16_384
_DRAIN_SECONDS = 5.0


class Launch(Struct, frozen=True):
    argv: Sequence[str]
    environment: Mapping[str, str]
    stdin: str = ""
    stdout_limit: int = REPLY_BYTES
    # Sees each line of stdout and stderr. True ends the process there and then.
    is_last: Callable[[str], bool] = lambda line: False


class Output(Struct, frozen=True):
    stdout: str
    # Only its end.
    stderr: str = ""
    # None if `is_last` ended the process.
    exit_code: int | None = 0


class Runner:
    """Safe to call from several threads. `name` is what messages call the program."""

    def __init__(self, name: str) -> None:
        self._name = name
        # Re-entrant, because a signal handler may cancel while its own thread starts a job.
        self._lock = threading.RLock()
        self._jobs: set[_Job] = set()
        self._cancelled = False

    def run(self, prepare: Callable[[Workspace], Launch], timeout: float) -> Output:
        job = _Job(self._name)
        try:
            with self._lock:
                self._refuse_if_cancelled()
                self._jobs.add(job)
                job.start(prepare)
            self._refuse_if_cancelled()
            in_time = job.ended.wait(timeout)
        except OSError as error:
            raise EngineError(
                Failure.FATAL, f"{self._name} could not be started: {error}. Put that right."
            ) from None
        finally:
            job.clean_up()
            self._jobs.discard(job)
        self._refuse_if_cancelled()
        if not in_time:
            raise EngineError(
                Failure.TIMEOUT, f"{self._name} timed out after {timeout:.3g} s. Raise --timeout."
            )
        return job.output()

    def cancel(self) -> None:
        """Return once every process and directory is gone, and refuse new runs."""
        self._cancelled = True
        with self._lock:
            jobs = list(self._jobs)
        for job in jobs:
            job.clean_up()

    def _refuse_if_cancelled(self) -> None:
        if self._cancelled:
            raise EngineError(Failure.CANCELLED, "the run was stopped")


class _Job:
    def __init__(self, name: str) -> None:
        self.ended = threading.Event()
        self._name = name
        self._workspace: Workspace | None = None
        self._tree: ProcessTree | None = None
        self._threads: list[threading.Thread] = []
        self._stdout = bytearray()
        self._stderr: deque[bytes] = deque(maxlen=_STDERR_LINES)
        self._exit_code: int | None = None
        self._saw_last = False

    def start(self, prepare: Callable[[Workspace], Launch]) -> None:
        self._workspace = workspace = Workspace()
        workspace.furnish()
        self._launch = launch = prepare(workspace)
        places = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(workspace.temp))
        environment = {**launch.environment, **places, "PWD": str(workspace.cwd)}
        self._tree = ProcessTree(launch.argv, workspace.cwd, environment)
        leader = self._tree.leader
        for task, argument in (
            (self._write_stdin, leader.stdin),
            (self._read_stdout, leader.stdout),
            (self._read_stderr, leader.stderr),
            (self._await_exit, leader.wait),
        ):
            self._threads.append(threading.Thread(target=task, args=[argument], daemon=True))
            self._threads[-1].start()

    def clean_up(self) -> None:
        """Also after a normal exit, which may leave descendants behind."""
        if self._tree:
            self._tree.kill()
        if self._workspace:
            self._workspace.remove()

    def output(self) -> Output:
        for thread in self._threads:
            thread.join(_DRAIN_SECONDS / len(self._threads))
        if len(self._stdout) > (limit := self._launch.stdout_limit):
            raise EngineError(
                Failure.REJECTED, f"{self._name} printed over the limit of {limit // MIB} MiB."
            )
        return Output(
            decode(bytes(self._stdout)),
            decode(b"".join(self._stderr)),
            None if self._saw_last else self._exit_code,
        )

    def _write_stdin(self, pipe: IO[bytes]) -> None:
        # A program that exits without reading explains itself in its output.
        with suppress(OSError), pipe:
            pipe.write(self._launch.stdin.encode(errors="replace"))

    def _read_stdout(self, pipe: IO[bytes]) -> None:
        limit = self._launch.stdout_limit
        with pipe:
            while line := pipe.readline(limit + 1 - len(self._stdout)):
                self._stdout += line
                if len(self._stdout) > limit or self._is_last(line):
                    self.ended.set()
                    return

    def _read_stderr(self, pipe: IO[bytes]) -> None:
        with pipe:
            for line in iter(partial(pipe.readline, _STDERR_LINE_BYTES), b""):
                self._stderr.append(line)
                if self._is_last(line):
                    self.ended.set()
                    return

    def _is_last(self, line: bytes) -> bool:
        if last := self._launch.is_last(decode(line)):
            self._saw_last = True
        return last

    def _await_exit(self, wait: Callable[[], int]) -> None:
        self._exit_code = wait()
        self.ended.set()
