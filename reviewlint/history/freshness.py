"""Whether a report still vouches for the present content."""

from pathlib import Path

from msgspec.structs import replace

from reviewlint.core.errors import UserError
from reviewlint.core.report import Manifest, Report, Selection
from reviewlint.findings.comparison import edited_files
from reviewlint.git.commits import find_commit, is_ancestor
from reviewlint.git.repository import Project
from reviewlint.git.selection import Change
from reviewlint.git.workspace import Workspace, open_workspace


def edited_since(manifest: Manifest, project: Project, report_file: Path) -> list[str]:
    """The files of the review's selection that are not as it read them."""
    # The report itself may lie in the working tree, and cannot have reviewed itself.
    own_path = project.path_of(report_file) or ""
    content = {path: oid for path, oid in manifest.content.items() if path != own_path}
    manifest = replace(manifest, content=content, outputs=(*manifest.outputs, own_path))
    with open_workspace(project) as workspace:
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


def without_leniency(report: Report) -> Report:
    """Text that went unread never verifies, whatever the review itself allowed."""
    report = replace(report, manifest=replace(report.manifest, allow_incomplete=False))
    if report.manifest.shard and report.manifest.shard[1] > 1:
        return replace(report, status="incomplete", errors=("this is one shard; `merge` them all",))
    if report.manifest.profile == "plan" and report.verdict == "passed" and not report.proposals:
        return replace(report, status="incomplete", errors=("no model read a plan",))
    return report
