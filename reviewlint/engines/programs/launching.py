"""The one way in which an engine runs a program: privately, within limits, leaving nothing."""

import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from msgspec import Struct

from reviewlint.core.limits import MIB, REPLY_BYTES
from reviewlint.core.text import decode
from reviewlint.engines.base import EngineError, Failure
from reviewlint.engines.programs.private_directory import PrivateDirectory
from reviewlint.engines.programs.process_tree import ProcessTree

_STDERR_LINES = 200
_STDERR_LINE_BYTES = 16_384
_DRAIN_SECONDS = 2.0
_GRACE_SECONDS = 1.0
_POLL_SECONDS = 0.02


class Launch(Struct, frozen=True):
    argv: Sequence[str]
    environment: Mapping[str, str]
    stdin: str = ""
    stdout_limit: int = REPLY_BYTES
    # Sees each line of stdout and stderr. True means that the process need not go on.
    is_last: Callable[[str], bool] = lambda line: False
    # A file that the process writes, to be read before its directory goes.
    report: Path | None = None


class Output(Struct, frozen=True):
    stdout: str
    # Only its end.
    stderr: str = ""
    # None if `is_last` ended the process.
    exit_code: int | None = 0
    report: str = ""


class Launcher:
    """Safe to call from several threads. `name` is what messages call the program."""

    def __init__(self, name: str, here: Path) -> None:
        self._name = name
        self._here = here
        # Re-entrant, because a signal handler may cancel while its own thread starts a job.
        self._lock = threading.RLock()
        self._jobs: set[_Job] = set()
        self._cancelled = False

    def run(self, prepare: Callable[[PrivateDirectory], Launch], timeout: float) -> Output:
        job = _Job(self._name)
        try:
            with self._lock:
                self._refuse_if_cancelled()
                self._jobs.add(job)
                job.start(prepare, self._here)
            self._refuse_if_cancelled()
            stdout, exit_code = job.wait(timeout)
            report = job.report()
        except OSError as error:
            self._refuse_if_cancelled()
            problem = f"{self._name} could not be run: {error}. Check the program and TMPDIR."
            raise EngineError(Failure.FATAL, problem) from None
        finally:
            job.clean_up()
            self._jobs.discard(job)
        self._refuse_if_cancelled()
        return Output(decode(stdout), decode(job.stderr()), exit_code, decode(report))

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
    """Stdout is a file, because Node programs drop whatever a pipe has not taken when they exit."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._private: PrivateDirectory | None = None
        self._tree: ProcessTree | None = None
        self._ended = threading.Event()
        self._exit_code: int | None = None
        self._stderr: deque[bytes] = deque(maxlen=_STDERR_LINES)

    def start(self, prepare: Callable[[PrivateDirectory], Launch], here: Path) -> None:
        self._private = private = PrivateDirectory(here)
        private.furnish()
        self._launch = launch = prepare(private)
        places = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(private.temp))
        environment = {**launch.environment, **places, "PWD": str(private.cwd)}
        self._stdout = private.root / "stdout"
        with self._stdout.open("ab") as stdout:
            self._tree = ProcessTree(launch.argv, private.cwd, environment, stdout)
        leader = self._tree.leader
        self._stderr_reader = _in_background(self._read_stderr, leader.stderr)
        _in_background(self._write_stdin, leader.stdin)
        _in_background(self._await_exit, leader.wait)

    def wait(self, timeout: float) -> tuple[bytes, int | None]:
        """Stdout and the exit code, once the process has exited or printed its last line."""
        deadline = time.monotonic() + timeout
        limit = self._launch.stdout_limit
        with self._stdout.open("rb") as stdout:
            while not self._ended.wait(_POLL_SECONDS):
                self._refuse_over(limit)
                if self._reached_last_line(stdout):
                    return _start_of(stdout, stdout.tell()), None
                if time.monotonic() > deadline:
                    problem = f"{self._name} timed out after {round(timeout, 1):g} s (--timeout)"
                    raise EngineError(Failure.TIMEOUT, problem)
            self._refuse_over(limit)
            return _start_of(stdout, limit), self._exit_code

    def stderr(self) -> bytes:
        """Complete once `clean_up` has ended every writer."""
        self._stderr_reader.join(_DRAIN_SECONDS)
        return b"".join(self._stderr.copy())

    def report(self) -> bytes:
        if self._launch.report:
            with suppress(OSError), self._launch.report.open("rb") as file:
                return file.read(REPLY_BYTES)
        return b""

    def clean_up(self) -> None:
        """Also after a normal exit, which may leave descendants behind."""
        if self._tree:
            self._tree.kill()
        if self._private:
            self._private.remove()

    def _refuse_over(self, limit: int) -> None:
        if self._stdout.stat().st_size > limit:
            problem = f"{self._name} printed over the limit of {limit // MIB} MiB"
            raise EngineError(Failure.REJECTED, problem)

    def _reached_last_line(self, stdout: IO[bytes]) -> bool:
        """Leaves the file just after the lines that it has looked at."""
        position = stdout.tell()
        *lines, _unfinished = stdout.read(self._launch.stdout_limit).split(b"\n")
        reached = False
        for line in lines:
            position += len(line) + 1
            if reached := self._launch.is_last(decode(line)):
                break
        stdout.seek(position)
        return reached

    def _write_stdin(self, pipe: IO[bytes]) -> None:
        # A program that exits without reading explains itself in its output.
        with suppress(OSError), pipe:
            pipe.write(self._launch.stdin.encode(errors="replace"))

    def _read_stderr(self, pipe: IO[bytes]) -> None:
        with pipe:
            while line := pipe.readline(_STDERR_LINE_BYTES):
                self._stderr.append(line)
                if self._launch.is_last(decode(line)):
                    # A log line says less than the verdict that may be about to follow it.
                    _in_background(self._end_after, _GRACE_SECONDS)

    def _end_after(self, seconds: float) -> None:
        self._ended.wait(seconds)
        self._ended.set()

    def _await_exit(self, wait: Callable[[], int]) -> None:
        exit_code = wait()
        if not self._ended.is_set():
            self._exit_code = exit_code
            self._ended.set()


def _in_background(task: Callable[..., None], argument: object) -> threading.Thread:
    thread = threading.Thread(target=task, args=[argument], daemon=True)
    thread.start()
    return thread


def _start_of(file: IO[bytes], size: int) -> bytes:
    file.seek(0)
    return file.read(size)
