"""Writing files so that a reader never sees half of one."""

import os
import stat
import time
from contextlib import suppress
from pathlib import Path


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` whole or not at all, keeping its mode."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(8).hex()}.partial")
    try:
        with partial.open("xb") as file:
            with suppress(FileNotFoundError):
                partial.chmod(stat.S_IMODE(path.stat().st_mode))
            file.write(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def remove_older_than(directory: Path, days: int) -> None:
    for file in directory.rglob("*"):
        with suppress(OSError):
            if file.stat().st_mtime < time.time() - days * 86_400:
                file.unlink()
