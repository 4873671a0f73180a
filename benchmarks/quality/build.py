"""One repository per case, in which no ref leads to what happened after the pull request."""

import shutil
import tempfile
from pathlib import Path

from benchmarks.quality.cases import Case
from reviewlint.core.errors import UserError
from reviewlint.git.process import Git


def repository_of(work: Path, name: str) -> Path:
    return work / "cases" / name


def built_names(work: Path) -> list[str]:
    if names := sorted(path.parent.name for path in work.glob("cases/*/.git")):
        return names
    raise UserError(f"{work} holds no cases. Run `build` first.")


def build_case(case: Case, clones: Path, work: Path) -> None:
    """The branches `base` and `head`, over the clone's own objects and with no files."""
    target = repository_of(work, case.name)
    if target.exists():
        return
    clone = clones / case.repo.replace("/", "+")
    if not clone.is_dir():
        raise UserError(f"there is no clone of {case.repo} at {clone}")
    for commit in (case.base, case.head):
        if not Git(clone).run("rev-parse", "-q", "--verify", f"{commit}^{{commit}}", allow=(0, 1)):
            raise UserError(f"{clone} lacks {commit}. Fetch it: git fetch origin {commit}")
    target.parent.mkdir(parents=True, exist_ok=True)
    # Made aside and moved, so that a case that exists is whole.
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        git, git_dir = Git(Path(scratch)), Path(scratch, "case", ".git")
        git.run("init", "--quiet", "--initial-branch=head", "case")
        (git_dir / "objects/info/alternates").write_bytes(bytes(_git_path(clone, "objects")))
        if (shallow := _git_path(clone, "shallow")).exists():
            shutil.copyfile(shallow, git_dir / "shallow")
        git = Git(git_dir.parent)
        git.run("update-ref", "refs/heads/base", case.base)
        git.run("update-ref", "refs/heads/head", case.head)
        # Fails now, not in the review, if the clone lacks history or a changed file.
        git.run("diff", "--numstat", "base...head", "--")
        git_dir.parent.rename(target)


def _git_path(clone: Path, name: str) -> Path:
    answer = Git(clone).run("rev-parse", "--path-format=absolute", "--git-path", name)
    return Path(answer.decode().rstrip("\n"))
