"""Start a process so that all it spawns can be found, and kill the lot."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

from reviewlint.core.environment import ENGINE_TAG

if TYPE_CHECKING:
    import psutil

_KILL_SECONDS = 2.0


class ProcessTree:
    def __init__(
        self, argv: Sequence[str], cwd: Path, environment: Mapping[str, str], stdout: IO[bytes]
    ) -> None:
        self._tag = os.urandom(16).hex()
        self.leader = subprocess.Popen(
            argv,
            cwd=cwd,
            env={**environment, ENGINE_TAG: self._tag},
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=subprocess.PIPE,
            # Each is ignored on the other system. Ctrl-C then reaches reviewlint alone.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def kill(self) -> None:
        """Return once no member is left. Safe to call again, and from any thread."""
        import psutil

        # Listed first, while the leader's children still point to it.
        members = self._members()
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.leader.pid, signal.SIGKILL)
        deadline = time.monotonic() + _KILL_SECONDS
        while members and time.monotonic() < deadline:
            for member in members:
                with suppress(psutil.Error):
                    member.kill()
            time.sleep(0.005)
            members = set(filter(_is_alive, members)) or self._members()

    def _members(self) -> "set[psutil.Process]":
        import psutil

        # Older processes cannot be members. The margin allows for adjustments of the clock.
        started = psutil.Process().create_time() - 5
        members = set()
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                if process.create_time() >= started and self._owns(process):
                    members |= {process, *process.children(recursive=True)}
        return set(filter(_is_alive, members))

    def _owns(self, process: "psutil.Process") -> bool:
        if process.pid == self.leader.pid:
            return self.leader.returncode is None
        return process.environ().get(ENGINE_TAG) == self._tag


def _is_alive(process: "psutil.Process") -> bool:
    import psutil

    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
