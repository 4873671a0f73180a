"""Validated replies, one file each, so that the same question is never paid for twice."""

import os
import re
from contextlib import suppress
from pathlib import Path

from reviewlint.core.files import write_atomically
from reviewlint.core.limits import CACHE_BYTES
from reviewlint.core.text import decode, digest

_ENTRY_NAME = re.compile(r"[0-9a-f]{32}\.json")
_BLOCK_BYTES = 4096


class ReplyCache:
    """It only saves money: whatever goes wrong here is a miss, never a failure."""

    def __init__(self, directory: Path | None) -> None:
        self._directory = directory
        self._has_grown = False

    def get(self, key: str) -> str | None:
        if self._directory:
            with suppress(OSError):
                file = self._directory / f"{key}.json"
                entry = decode(file.read_bytes())
                reply = entry.partition('"reply":')[2][:-1]
                if entry == _entry(key, reply):
                    with suppress(OSError):
                        os.utime(file)
                    return reply
        return None

    def put(self, key: str, reply: str) -> None:
        if self._directory:
            with suppress(OSError):
                write_atomically(self._directory / f"{key}.json", _entry(key, reply).encode())
                self._has_grown = True

    def trim(self) -> None:
        """Drop the entries used longest ago. Other files in the directory are left alone."""
        if not self._has_grown:
            return
        with suppress(OSError):  # another run is trimming too
            entries = [e for e in os.scandir(self._directory) if _ENTRY_NAME.fullmatch(e.name)]
            room = CACHE_BYTES
            for entry in sorted(entries, key=lambda entry: -entry.stat().st_mtime):
                room -= max(entry.stat().st_size, _BLOCK_BYTES)
                if room < 0:
                    os.unlink(entry)


def _entry(key: str, reply: str) -> str:
    """The checksum shows damage that would still parse."""
    return f'{{"checksum":"{digest(key, reply)}","reply":{reply}}}'
