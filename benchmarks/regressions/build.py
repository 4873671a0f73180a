"""Makes a case's repository, which ends at the commit under review."""

import shutil
from pathlib import Path

from benchmarks.regressions.cases import Case
from benchmarks.regressions.git import git
from benchmarks.regressions.work import Work, save


def build_case(work: Work, case: Case, clones: Path) -> list[str]:
    """Returns the files that the clone lacks, as a partial one may."""
    clone, repository = clones / case.repo.replace("/", "+"), work.repository(case)
    # Fails now, rather than in a review, if the clone lacks a part of the change.
    git(clone, "diff", "--shortstat", case.base, case.head)
    fix = git(clone, "show", "--format=%B", "--first-parent", case.fix) if case.fix else ""
    if not work.label_file(case.name).exists():
        borrow_history(clone, case.head, repository)
        git(repository, "read-tree", "HEAD")
        absent = "\0".join(_absent_files(repository))
        git(repository, "update-index", "--skip-worktree", "-z", "--stdin", stdin=absent)
        git(repository, "checkout-index", "--all", "--index")
    save(work.label_file(case.name), case)
    work.fix_file(case).write_text(fix, encoding="utf-8")
    return _absent_files(repository)


def borrow_history(source: Path, head: str, repository: Path) -> None:
    """A repository with no files, whose only ref is at `head`."""
    objects = git(source, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    shutil.rmtree(repository, ignore_errors=True)
    repository.mkdir(parents=True)
    git(repository, "init", "--template=", "--initial-branch=main")
    (repository / ".git/objects/info/alternates").write_text(objects, encoding="utf-8")
    # Or `git log --alternate-refs` would show the source's future.
    git(repository, "config", "core.alternateRefsPrefixes", "refs/none/")
    git(repository, "update-ref", "HEAD", head)


def _absent_files(repository: Path) -> list[str]:
    objects = git(repository, "rev-list", "--objects", "--missing=print", "HEAD^{tree}")
    absent = {line[1:] for line in objects.splitlines() if line.startswith("?")}
    listing = git(repository, "ls-tree", "-rz", "HEAD").split("\0")[:-1]
    entries = (entry.split("\t", 1) for entry in listing)
    return [path for facts, path in entries if facts.split()[2] in absent]
