"""Where a checkout came from."""

from pathlib import Path

from reviewlint.core.environment import Environment
from reviewlint.core.text import decode
from reviewlint.git.process import Git


def remote_and_commit(checkout: Path, environment: Environment) -> tuple[str, str]:
    """The URL of `origin` and the commit checked out; each empty if there is none."""
    git = Git(checkout, environment.variables).with_env(GIT_DIR=str(checkout / ".git"))
    answers = (
        git.run(*question.split(), allow=(0, 1, 128))
        for question in ("config --local remote.origin.url", "rev-parse --verify --quiet HEAD")
    )
    url, commit = (decode(answer).strip() for answer in answers)
    return url, commit
