"""Relate stored reports to the repository as it is now."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path

from reviewlint.core.change import FileChange
from reviewlint.core.errors import UserError
from reviewlint.core.levels import FailOn
from reviewlint.core.report import Comparison, Manifest, Report, Selection
from reviewlint.core.source import SourceFile
from reviewlint.core.text import decode
from reviewlint.findings.comparison import ReviewedFiles, compare
from reviewlint.git.change import Change
from reviewlint.git.history import find_commit, is_ancestor
from reviewlint.git.repository import Repository
from reviewlint.git.trees import GitTree
from reviewlint.git.versions import Version
from reviewlint.git.workspace import Workspace, open_workspace
from reviewlint.plan.past_versions import content_of, secrets_in
from reviewlint.plan.revision import masked_source
from reviewlint.review.earlier import edited_files


def compare_reports(
    before: Report, after: Report, fail_on: FailOn, source: Repository | Path
) -> Comparison:
    """The repository shows whether the code of a finding that went unmentioned is still there."""
    with files_as_reviewed(after, source) as files:
        return compare(before, after, fail_on, files)


@contextmanager
def files_as_reviewed(after: Report, source: Repository | Path) -> Iterator[ReviewedFiles]:
    with open_workspace(source) as workspace:
        base = after.manifest.base and find_commit(workspace, after.manifest.base)
        base_tree = GitTree(workspace, base) if base else None
        old_paths = {new: old for old, new in after.renames.items()}

        @lru_cache(64)
        def as_reviewed(path: str) -> SourceFile | None:
            if (data := content_of(workspace, path, after.manifest.content[path])) is None:
                return None
            blob = base_tree.blob(old_paths.get(path, path)) if base_tree else None
            old = Version(workspace, blob).text
            return masked_source(FileChange(path, None, None), decode(data), old)

        def is_absent(path: str) -> bool:
            if after.manifest.selection.mode == "scan":  # it may be ignored rather than gone
                return not os.path.lexists(workspace.repository.root / path)
            return bool(base_tree and not base_tree.blob(path))

        yield ReviewedFiles(as_reviewed, is_absent, partial(secrets_in, workspace))


def edited_since(manifest: Manifest, source: Repository | Path) -> list[str]:
    """The files of the review's selection that are not as it read them."""
    with open_workspace(source) as workspace:
        selection = manifest.selection
        if manifest.base and not find_commit(workspace, manifest.base):
            raise UserError("this report is about commits that are not here. Fetch them.")
        edited = edited_files(manifest.content, _present(workspace, manifest, selection))
        if manifest.head and is_ancestor(workspace, manifest.head, "HEAD"):
            # The reviewed commits are checked out, so their files on disk count too.
            on_disk = _present(workspace, manifest, Selection(paths=selection.paths))
            edited += [path for path, oid in manifest.content.items() if on_disk.get(path) != oid]
        return sorted(set(edited))


def _present(workspace: Workspace, manifest: Manifest, selection: Selection) -> dict[str, str]:
    """Against the review's own base, so that committing what it read changes nothing."""
    base = manifest.base or workspace.empty_tree
    change = Change(workspace, selection, manifest.outputs, pinned_base=base)
    return {file.path: file.content_hash for file in change.files}
