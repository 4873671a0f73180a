"""The change that a selection names: its two ends, and its files."""

from collections.abc import Collection
from functools import cached_property

from reviewlint.core.change import Commit, FileChange
from reviewlint.core.errors import UserError
from reviewlint.core.report import Selection
from reviewlint.git.commits import (
    commits_between,
    find_commit,
    first_parent,
    incoming_parents,
    merge_base,
    resolve,
)
from reviewlint.git.diff import changed_files
from reviewlint.git.repository import with_parents
from reviewlint.git.snapshot import Snapshot, stage_for_scan, stage_working_tree
from reviewlint.git.trees import GitTree
from reviewlint.git.workspace import Workspace


class Change:
    """From its creation on, nothing that happens on disk alters it."""

    def __init__(
        self,
        workspace: Workspace,
        selection: Selection,
        outputs: Collection[str] = (),
        pinned_base: str | None = None,
    ) -> None:
        """Untracked `outputs` are left out. `pinned_base` replaces the selection's own base."""
        self.workspace = workspace
        self.selection = selection
        self.base: str | None = None
        self.head: str | None = None
        # The same, unless a range ends in the working tree.
        self.last_commit: str | None = None
        # The commit whose policy judges the change.
        self.target: str | None = None
        self.snapshot = Snapshot()
        # Where policy comes from when the change is not trusted: None in the local modes.
        self.trusted_tree = self._find_ends()
        self.base = pinned_base or self.base
        self.tree = GitTree(workspace, self.head)
        # Renames are found in the whole change, before it is narrowed.
        self.all_files = changed_files(workspace, self.base or workspace.empty_tree, self.head)
        if self.snapshot.edited_submodules and selection.reads_disk and selection.mode != "scan":
            # Edits inside a submodule are no part of any diff, yet must not go unmentioned.
            unlisted = self.snapshot.edited_submodules - {file.path for file in self.all_files}
            blobs = filter(None, map(self.tree.blob, sorted(unlisted)))
            self.all_files += [FileChange(blob.path, blob, blob) for blob in blobs]
        # For each other side of a merge, how the files differ from it.
        self.against_incoming = [
            {file.path: file for file in changed_files(workspace, parent, self.head)}
            for parent in (incoming_parents(workspace) if self.is_uncommitted else selection.known)
        ]
        self.files = [
            file
            for file in self._narrowed(must_exist=pinned_base is None)
            if all(file.path in other for other in self.against_incoming)
            and not (file.path in outputs and file.path in self.snapshot.untracked)
        ]

    @property
    def is_uncommitted(self) -> bool:
        return self.selection.mode in ("worktree", "staged")

    @cached_property
    def commits(self) -> list[Commit]:
        return (
            commits_between(self.workspace, self.last_commit, self.base, *self.selection.known)
            if self.last_commit
            else []
        )

    def _find_ends(self) -> GitTree | None:
        workspace, selection = self.workspace, self.selection
        if selection.mode == "scan":
            self.snapshot = stage_for_scan(workspace, selection.paths, selection.outside)
            return None
        if self.is_uncommitted:
            self.base = find_commit(workspace, "HEAD")
            if selection.mode == "worktree":
                self.snapshot = stage_working_tree(workspace)
            return None
        tip: str | None
        if selection.from_snapshot:
            self.base = tip = resolve(workspace, selection.from_rev or "", "the agent's start")
            self.head = find_commit(workspace, "HEAD") or tip
        elif selection.mode == "commit":
            self.head = resolve(workspace, selection.to_rev or "HEAD", "--commit")
            self.base = tip = first_parent(workspace, self.head)
        else:
            # A range with no start is a whole history, as in the first push to a new remote.
            tip = selection.from_rev and resolve(workspace, selection.from_rev, "--from")
            self.head = resolve(workspace, selection.to_rev or "HEAD", "--to")
            self.base = merge_base(workspace, tip, self.head) if tip else None
        self.target, self.last_commit = tip, self.head
        if selection.worktree:
            self.head, self.snapshot = None, stage_working_tree(workspace)
        return GitTree(workspace, tip or workspace.empty_tree, (tip or "")[:12])

    def _narrowed(self, *, must_exist: bool) -> list[FileChange]:
        wanted = set(self.selection.paths)
        if not wanted:
            return self.all_files
        files, unseen = [], set(wanted)
        for file in self.all_files:
            names = wanted.intersection(with_parents(file.path) + with_parents(file.old_path or ""))
            if names:
                files.append(file)
                unseen -= names
        for path in self.tree.paths() if unseen else ():
            unseen.difference_update(with_parents(path))
        if unseen and must_exist:
            raise UserError(
                f"{min(unseen)} names no file in the version under review. "
                "Check its spelling, and that it is not ignored by git. To review a commit or a "
                "branch, use --commit or --from."
            )
        return files
