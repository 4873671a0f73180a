"""The private directory in which an engine's process runs."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from reviewlint.engines.base import EngineError, Failure


class PrivateDirectory:
    """`root` holds an empty `cwd`, a `temp` directory and the files that a CLI is pointed at.

    Programs look for configuration in the parents of their directory, and anyone can write to
    a shared temporary folder. So `root` is a git repository with a `.env`: they stop there.
    """

    def __init__(self, here: Path) -> None:
        self.root = _make_root(here)
        # Gemini files its transcripts under this name, which makes them easy to find.
        self.cwd = self.root / self.root.name
        self.temp = self.root / "tmp"

    def furnish(self) -> None:
        for directory in (self.cwd, self.temp, self.root / ".git/objects", self.root / ".git/refs"):
            directory.mkdir(parents=True)
        self.write(".git/HEAD", "ref: refs/heads/main\n")
        self.write(".env", "")

    def write(self, path: str | Path, text: str) -> str:
        """Write a file under `root`, and return its absolute path."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode(errors="replace"))
        return str(file)

    def remove(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)


def _make_root(here: Path) -> Path:
    repository = next((path for path in (here, *here.parents) if (path / ".git").exists()), None)
    for parent in _possible_parents():
        if repository is None or not parent.is_relative_to(repository):
            with suppress(OSError):
                parent.mkdir(parents=True, exist_ok=True)
                return Path(tempfile.mkdtemp(prefix="reviewlint-", dir=parent))
    raise EngineError(
        Failure.FATAL,
        "there is no writable directory outside the repository to run the engine in. "
        "Set TMPDIR to one.",
    )


def _possible_parents() -> Iterator[Path]:
    with suppress(FileNotFoundError):
        yield Path(tempfile.gettempdir()).resolve()
    yield user_cache_path("reviewlint").resolve()
