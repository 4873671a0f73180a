"""Where a run takes place. Nothing below the entry points asks the process itself."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from msgspec import Struct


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

    def path(self, typed: str | Path) -> Path:
        """Absolute, with links left as they are."""
        return Path(os.path.normpath(self.directory / typed))
