"""A stint is an agent's work since its last verdict. Its start is kept as a snapshot."""

from contextlib import suppress

import msgspec
from msgspec import Struct

from reviewlint.core.files import remove_older_than, write_atomically
from reviewlint.core.report import Selection
from reviewlint.core.text import digest
from reviewlint.git.commits import find_commit, is_ancestor, newest_known, tips_of
from reviewlint.git.keepsakes import keep_commit, tree_of_commit, tree_on_disk
from reviewlint.git.repository import Project
from reviewlint.git.workspace import open_workspace

_KEPT_DAYS = 14


class _State(Struct):
    start: str = ""
    # The branches' tips at the start. What they held is not the agent's work.
    tips: list[str] = []
    times_sent_back: int = 0
    times_plan_refused: int = 0
    # It has had its verdict, so the next prompt starts another.
    is_over: bool = True


class Stint:
    def __init__(self, project: Project, conversation: str) -> None:
        self.project = project
        self.name = digest(conversation)[:12]
        self._directory = project.require_repository().state_dir / "agents"
        self.file = self._directory / f"{self.name}.json"
        self.state = _State()
        with suppress(OSError, msgspec.DecodeError):
            self.state = msgspec.json.decode(self.file.read_bytes(), type=_State)

    def begin(self) -> None:
        """After a turn that was cut short or went unreviewed, the earlier start still holds."""
        if self.state.is_over:
            remove_older_than(self._directory, _KEPT_DAYS)
            with open_workspace(self.project) as workspace:
                start = keep_commit(workspace, tree_on_disk(workspace))
                tips = tips_of(workspace, "refs/heads/", "refs/remotes/")
            self.state = _State(start, tips, is_over=False)
            self.save()

    def selection(self) -> Selection | None:
        """None if nothing has changed. If no start was noted, HEAD stands for it."""
        with open_workspace(self.project) as workspace:
            head = find_commit(workspace, "HEAD")
            start = find_commit(workspace, self.state.start) if self.state.start else None
            start = start or head or keep_commit(workspace, workspace.empty_tree)
            has_committed = head and not is_ancestor(workspace, head, start)
            if not has_committed and tree_on_disk(workspace) == tree_of_commit(workspace, start):
                return None
            bases = newest_known(workspace, head, self.state.tips) if head and has_committed else []
            known = tuple(base for base in bases if not is_ancestor(workspace, base, start))
        return Selection(
            mode="range", from_rev=start, worktree=True, from_snapshot=True, known=known
        )

    def end(self) -> None:
        self.state.is_over, self.state.times_sent_back = True, 0
        self.save()

    def save(self) -> None:
        write_atomically(self.file, msgspec.json.encode(self.state))
