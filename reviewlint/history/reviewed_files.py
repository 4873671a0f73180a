"""Relate stored reports to the repository as it is now."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path

from reviewlint.changeset.past_versions import content_of, secrets_in
from reviewlint.changeset.revision import masked_source
from reviewlint.core.change import FileChange
from reviewlint.core.errors import UserError
from reviewlint.core.levels import FailOn
from reviewlint.core.report import Comparison, Report
from reviewlint.core.source import SourceFile
from reviewlint.core.text import decode
from reviewlint.findings.comparison import ReviewedFiles, compare
from reviewlint.git.commits import find_commit
from reviewlint.git.repository import Project, find_project
from reviewlint.git.trees import GitTree
from reviewlint.git.versions import Version
from reviewlint.git.workspace import open_workspace


def project_of(report: Report, here: Project, *, must_be_here: bool = False) -> Project:
    """Where a report's files are. A report alone never decides what is written or sent."""
    root = report.manifest.selection.root
    if root is None or Path(root) == here.root:
        return here
    if must_be_here or not os.path.isdir(root):
        raise UserError(f"this report is about {root}. Run this there, with the report's path.")
    return find_project(here.environment, Path(root))


def compare_reports(before: Report, after: Report, fail_on: FailOn, project: Project) -> Comparison:
    """The repository shows whether the code of a finding that went unmentioned is still there."""
    with files_as_reviewed(after, project) as files:
        return compare(before, after, fail_on, files)


@contextmanager
def files_as_reviewed(after: Report, project: Project) -> Iterator[ReviewedFiles]:
    with open_workspace(project) as workspace:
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
