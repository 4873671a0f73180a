"""Where a run takes place. Nothing below the entry points asks the process itself."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from msgspec import Struct

# Inherited by every descendant of an engine's program, so it identifies even one that has left both
# its group and its parent.
ENGINE_TAG = "_REVIEWLINT_PROCESS_TREE"


class Environment(Struct, frozen=True):
    directory: Path
    variables: Mapping[str, str]
    # More variables, which only engines get.
    keys: Mapping[str, str] = {}

    @classmethod
    def of_process(cls) -> Self:
        return cls(Path.cwd(), dict(os.environ))

    @property
    def for_engines(self) -> Mapping[str, str]:
        return {**self.variables, **self.keys}

    def get(self, name: str) -> str:
        return self.keys.get(name) or self.variables.get(name, "")

    def directory_of(self, variable: str, default: str) -> Path:
        """Another program's directory. `~` is this environment's home, not this process's."""
        directory = self.get(variable) or default
        home = self.get("USERPROFILE" if sys.platform == "win32" else "HOME")
        if home and directory.partition("/")[0] == "~":
            directory = home + directory[1:]
        return Path(directory).expanduser()

    def path(self, typed: str | Path) -> Path:
        """Absolute, with links left as they are."""
        return Path(os.path.normpath(self.directory / typed))
