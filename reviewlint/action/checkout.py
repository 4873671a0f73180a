"""The job's checkout, which in a container belongs to another user than the one who runs git."""

from pathlib import Path

from msgspec.structs import replace

from reviewlint.core.environment import Environment
from reviewlint.core.errors import GitError
from reviewlint.git.repository import find_project


def with_checkout_trusted(environment: Environment) -> Environment:
    """Git checks the owner only of a repository that it has to look for, so this names it.

    Before git 2.38, `safe.directory` would take an edit to the runner's own config.
    """
    try:
        find_project(environment)
    except GitError:
        if root := _root_in_workspace(environment):
            places = {"GIT_DIR": str(root / ".git"), "GIT_WORK_TREE": str(root)}
            return replace(environment, variables={**environment.variables, **places})
    return environment


def _root_in_workspace(environment: Environment) -> Path | None:
    if workspace := environment.get("GITHUB_WORKSPACE"):
        for place in (environment.directory, *environment.directory.parents):
            if place.is_relative_to(Path(workspace).resolve()) and (place / ".git").exists():
                return place
    return None
