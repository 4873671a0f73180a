"""A coding agent's transcript, and choosing among the ones that are on offer."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Protocol

from msgspec import Struct

from reviewlint.core.errors import UserError
from reviewlint.git.repository import Project


class Listed(Struct, frozen=True):
    id: str
    # Masked, and on one line.
    title: str
    updated: float
    # Where the agent worked, and the root of the project that it took this for.
    directory: Path
    project: Path
    # Another agent wrote its prompts, rather than the developer.
    is_delegated: bool

    @property
    def date(self) -> str:
        return f"{datetime.fromtimestamp(self.updated, UTC):%Y-%m-%d}"

    def belongs_to(self, root: Path, main_checkout: Path) -> bool:
        """Linked worktrees share a project. A repository nested in `root` is another."""
        if self.project in (root, main_checkout):
            return True
        return self.directory.is_relative_to(root) and not self.project.is_relative_to(root)


def main_checkout_of(project: Project) -> Path:
    """The same for all linked worktrees. A bare repository or a submodule has its git directory."""
    if project.repository is None:
        return project.root
    shared = project.repository.common_dir
    return shared.parent if shared.name == ".git" else shared


class Turn(Struct, frozen=True):
    kind: Literal["developer", "agent", "tool", "failed tool"]
    # Masked, on one line, and shortened.
    text: str


class Transcript(Struct, frozen=True):
    listed: Listed
    turns: Sequence[Turn]

    def count(self, *kinds: str) -> int:
        return sum(turn.kind in kinds for turn in self.turns)


class TranscriptSource(Protocol):
    """One agent's transcripts. A fault is a UserError."""

    def listing(self) -> list[Listed]:
        """Those of every project, and none if the agent is not installed."""

    def read(self, listed: Listed) -> Transcript: ...


class AmbiguousTitle(UserError):
    def __init__(self, title: str, candidates: Sequence[Listed]) -> None:
        super().__init__(f"{len(candidates)} transcripts match `{title}`. Name one by its id.")
        self.candidates = candidates


def choose(
    ours: Sequence[Listed], others: Sequence[Listed], latest: int, names: Sequence[str]
) -> list[Listed]:
    """The `latest` few of `ours`, and those that an id or a title names. Oldest first."""
    newest = sorted(ours, key=lambda listed: (listed.updated, listed.id), reverse=True)
    chosen = [listed for listed in newest if not listed.is_delegated][:latest]
    if latest and not chosen:
        elsewhere = " for this project. --all-projects takes in others" if others else ""
        raise UserError(f"Claude Code, Codex and OpenCode have no transcript{elsewhere}.")
    for name in names:
        found = _matching(newest, name)
        if len(found) > 1:
            raise AmbiguousTitle(name, found)
        if not found and _matching(others, name):
            raise UserError(f"`{name}` is a transcript of another project. Add --all-projects.")
        if not found:
            raise UserError(
                f"no transcript has the id or title `{name}`. `--transcripts N` shows the latest."
            )
        chosen += found
    return [listed for listed in reversed(newest) if listed in chosen]


def _matching(offered: Sequence[Listed], name: str) -> list[Listed]:
    """By id, or else by whole title, or else by part of a title."""
    words = " ".join(name.split()).casefold()
    titled = [listed for listed in offered if words and not listed.is_delegated]
    return (
        [listed for listed in offered if listed.id == name]
        or [listed for listed in titled if listed.title.casefold() == words]
        or [listed for listed in titled if words in listed.title.casefold()]
    )
