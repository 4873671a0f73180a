"""Commits of the working tree, kept beside the repository's own objects and not among them."""

import shutil

from reviewlint.core.files import remove_older_than
from reviewlint.git.commits import find_commit
from reviewlint.git.snapshot import stage_working_tree
from reviewlint.git.workspace import Workspace

_KEPT_DAYS = 30
_IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "reviewlint"), ("EMAIL", "reviewlint@localhost"))
}


def tree_on_disk(workspace: Workspace) -> str:
    stage_working_tree(workspace)
    return workspace.git.run("write-tree", "--missing-ok").decode().strip()


def tree_of_commit(workspace: Workspace, commit: str) -> str:
    return workspace.objects.read(commit).split()[1].decode()


def keep_commit(workspace: Workspace, tree: str) -> str:
    """Every later workspace can read it."""
    head = find_commit(workspace, "HEAD")
    options = ("--no-gpg-sign", "-m", "The working tree", *(("-p", head) if head else ()))
    commit = workspace.git.with_env(**_IDENTITY).run("commit-tree", *options, tree).decode().strip()
    workspace.kept_objects.mkdir(mode=0o700, parents=True, exist_ok=True)
    # git renews the time of an object that it would have written again.
    remove_older_than(workspace.kept_objects, _KEPT_DAYS)
    for folder in workspace.own_objects.glob("??"):
        shutil.copytree(folder, workspace.kept_objects / folder.name, dirs_exist_ok=True)
    return commit
