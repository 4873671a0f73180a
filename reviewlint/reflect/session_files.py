"""Transcripts that an agent keeps as files of JSON lines, one for each session."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from reviewlint.core.environment import Environment
from reviewlint.core.errors import GitError, UserError
from reviewlint.core.text import decode, one_line
from reviewlint.git.repository import find_project
from reviewlint.reflect.transcripts import Listed, Transcript, Turn, main_checkout_of
from reviewlint.reflect.turns import brief, well_formed

Row = TypeVar("Row")

# With these, git would take every directory for the present repository.
_PINNING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR")
_TITLE_LENGTH = 80


class SessionHead(NamedTuple):
    id: str
    directory: str
    title: str
    is_delegated: bool = False


class SessionFiles(ABC):
    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self._files: dict[str, Path] = {}

    @abstractmethod
    def files(self) -> Iterable[Path]: ...

    @abstractmethod
    def opening(self, file: Path) -> SessionHead | None:
        """Reads as little as it can, since it sees every file. None if no prompt was given."""

    @abstractmethod
    def turns(self, file: Path) -> Iterable[Turn]: ...

    def listing(self) -> list[Listed]:
        project_of, found = cache(self._project_of), {}
        for file in sorted(self.files()):
            # A file that does not say where it was written cannot be taken for this project's.
            with suppress(OSError):
                opening = self.opening(file)
                if not (opening and opening.directory and re.fullmatch(r"[\w-]+", opening.id)):
                    continue
                self._files[opening.id] = file
                found[opening.id] = Listed(
                    id=opening.id,
                    title=one_line(brief(opening.title), _TITLE_LENGTH),
                    updated=file.stat().st_mtime,
                    directory=(directory := Path(opening.directory)),
                    project=project_of(directory),
                    is_delegated=opening.is_delegated,
                )
        return list(found.values())

    def read(self, listed: Listed) -> Transcript:
        file = self._files[listed.id]
        try:
            return Transcript(listed, list(self.turns(file)))
        except (OSError, msgspec.DecodeError, RecursionError) as error:
            raise UserError(
                f"{file} is not readable as a transcript: {brief(str(error))}."
            ) from None

    def _project_of(self, directory: Path) -> Path:
        """Outside a repository it is the file system's root, as in OpenCode."""
        variables = {k: v for k, v in self.environment.variables.items() if k not in _PINNING}
        # The directory may be gone by now.
        if place := next(filter(Path.is_dir, (directory, *directory.parents)), None):
            with suppress(GitError):
                if (project := find_project(Environment(place, variables))).repository:
                    return main_checkout_of(project)
        return Path(directory.anchor)


def rows_in(file: Path, shape: type[Row], *, lenient: bool, last_bytes: int = 0) -> Iterator[Row]:
    """A last line that is cut short is no fault, since the agent may be writing it."""
    with file.open("rb") as lines:
        lines.seek(max(0, file.stat().st_size - last_bytes) if last_bytes else 0)
        for line in filter(bytes.strip, lines):
            try:
                yield msgspec.json.decode(well_formed(decode(line)), type=shape)
            except (msgspec.DecodeError, RecursionError):
                if not lenient and line.endswith(b"\n"):
                    raise


def text_of(content: object) -> str:
    """A string, or the text among a list of parts."""
    if isinstance(content, list):
        return " ".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""
