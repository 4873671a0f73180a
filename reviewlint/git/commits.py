"""Revisions, and the commits between them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from subprocess import TimeoutExpired
from typing import NamedTuple

from reviewlint.core.change import Blob, Commit
from reviewlint.core.errors import GitError, UserError
from reviewlint.core.text import decode
from reviewlint.git.process import text_records
from reviewlint.git.workspace import Workspace

_DEEPEN = "Fetch more history: `git fetch --unshallow`, or `fetch-depth: 0` in actions/checkout."


def find_commit(workspace: Workspace, revision: str) -> str | None:
    found = workspace.objects.find(f"{revision}^{{commit}}")
    return found[0] if found else None


def resolve(workspace: Workspace, revision: str, option: str) -> str:
    if re.fullmatch("0{40,}", revision):
        raise UserError(
            f"{option} is the all-zero id, which names no commit: a branch's first push has no "
            "previous commit. Pass a real base, such as `--from origin/main`."
        )
    if ".." in revision:
        raise UserError(f"{option} takes one revision. For a range, use `--from A --to B`.")
    if (commit := find_commit(workspace, revision)) is None:
        raise UserError(
            f"the revision `{revision}` of {option} does not exist here. "
            f"Check its spelling, or fetch it.{f' {_DEEPEN}' if _is_shallow(workspace) else ''}"
        )
    return commit


def first_parent(workspace: Workspace, commit: str) -> str | None:
    """Read from the commit itself, since a shallow clone makes its oldest one look like a root."""
    parent = re.match(rb"tree \w+\nparent (\w+)\n", workspace.objects.read(commit))
    if parent and not find_commit(workspace, parent[1].decode()):
        raise UserError(f"the parent of {commit[:12]} is not in this shallow clone. {_DEEPEN}")
    return parent[1].decode() if parent else None


def merge_base(workspace: Workspace, one: str, other: str) -> str:
    if base := workspace.git.run("merge-base", one, other, allow=(0, 1)).strip():
        return base.decode()
    ends = f"{one[:12]} and {other[:12]} have no merge base"
    if _is_shallow(workspace):
        raise UserError(f"{ends} in this shallow clone. {_DEEPEN}")
    raise UserError(f"{ends}: their histories are unrelated. Pass a --from that --to grew from.")


def is_ancestor(workspace: Workspace, commit: str, of: str) -> bool:
    ends = [find_commit(workspace, revision) or "" for revision in (commit, of)]
    return (
        all(ends)
        and workspace.git.run("merge-base", *ends, allow=(0, 1)).strip() == commit.encode()
    )


def incoming_parents(workspace: Workspace) -> list[str]:
    """The other parents of a merge that is being concluded."""
    merge_head = workspace.repository.git_dir / "MERGE_HEAD"
    return merge_head.read_text().split() if merge_head.exists() else []


def commits_between(workspace: Workspace, head: str, *known: str | None) -> list[Commit]:
    """Oldest first, merges left out."""
    listing = workspace.git.run(
        *["rev-list", "--reverse", "--no-merges", "--encoding=UTF-8", "--format=%B%x00"],
        head,
        *(f"^{one}" for one in known if one),
        "--",
    )
    found = re.findall(r"commit (\w+)\n([^\0]*)\0", decode(listing))
    return [Commit(oid, message.strip()) for oid, message in found]


def commits_behind(
    workspace: Workspace, commit: str, path: str, lines: Sequence[range], seconds: float
) -> list[Commit]:
    """For each of the lines, the commit that wrote it. None if git cannot tell in time."""
    spans = (f"-L{one.start},{one[-1]}" for one in lines)
    options = ("--incremental", "--no-textconv", "-w", *spans)
    try:
        blame = workspace.git.offline.run("blame", *options, commit, "--", path, timeout=seconds)
    except (GitError, TimeoutExpired):
        return []
    found = []
    for oid, count in re.findall(r"(?m)^([0-9a-f]{40,}) \d+ \d+ (\d+)$", decode(blame)):
        message = decode(workspace.objects.read(oid)).partition("\n\n")[2]
        found += [Commit(oid, message.strip())] * int(count)
    return found


class FileVersion(NamedTuple):
    """A file as a commit left it, where that differs from each of the commit's parents."""

    commit: str
    blob: Blob
    # Its content in those of the parents that have it.
    earlier: tuple[str, ...]


def commits_beyond(workspace: Workspace, head: str, *known: str | None) -> list[str]:
    """Oldest first, merges too."""
    ends = (head, *(f"^{one}" for one in known if one))
    return workspace.git.run("rev-list", "--reverse", "--topo-order", *ends, "--").decode().split()


def tips_of(workspace: Workspace, *patterns: str) -> list[str]:
    return workspace.git.run("for-each-ref", "--format=%(objectname)", *patterns).decode().split()


def newest_known(workspace: Workspace, head: str, known: Iterable[str]) -> list[str]:
    """The commits that the rest of `head` stands on: itself, if all of it is known."""
    ends = "".join([f"{head}\n", *(f"^{one}\n" for one in known)]).encode()
    options = ("--ignore-missing", "--boundary", "--topo-order", "--stdin")
    listed = workspace.git.run("rev-list", *options, stdin=ends).decode().split()
    boundary = [oid[1:] for oid in listed if oid.startswith("-")] if listed else [head]
    if boundary[1:]:
        return workspace.git.run("merge-base", "--independent", *boundary).decode().split()
    return boundary


def file_versions(workspace: Workspace, commits: Sequence[str]) -> Iterator[FileVersion]:
    options = "--stdin --root -r -c -z --raw --no-abbrev --no-renames"
    names = "".join(f"{oid}\n" for oid in commits).encode()
    fields = iter(text_records(workspace.git.run("diff-tree", *options.split(), stdin=names)))
    commit = ""
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        # A mode and an id for each parent and for the result, and then the status.
        path, words = next(fields), field.lstrip(":").split()[:-1]
        sides = zip(words[: len(words) // 2], words[len(words) // 2 :], strict=True)
        *earlier, result = (oid if mode.startswith("100") else "" for mode, oid in sides)
        if result:
            yield FileVersion(commit, Blob(path, result), tuple(filter(None, earlier)))


def _is_shallow(workspace: Workspace) -> bool:
    return (workspace.repository.common_dir / "shallow").exists()


def line_counts(workspace: Workspace, commits: Sequence[str]) -> dict[str, dict[str, int]]:
    """Changed lines by path, for each commit whose objects can be read."""
    options = "--stdin --always --root -r -z --numstat --find-renames --no-ext-diff --no-textconv"
    try:
        listing = workspace.git.run(
            "diff-tree", *options.split(), stdin="".join(f"{oid}\n" for oid in commits).encode()
        )
    except GitError:
        halves = (commits[: len(commits) // 2], commits[len(commits) // 2 :])
        readable = (line_counts(workspace, half) for half in halves if len(commits) > 1)
        return {oid: files for found in readable for oid, files in found.items()}
    counts: dict[str, dict[str, int]] = {}
    files: dict[str, int] = {}
    fields = iter(text_records(listing))
    for field in fields:
        if "\t" not in field:
            files = counts[field] = {}
            continue
        added, removed, path = field.split("\t", 2)
        if not path:  # a rename: its two paths follow
            _, path = next(fields), next(fields)
        files[path] = int(added) + int(removed) if added.isdigit() else 0
    return counts
