"""Which files differ, and which of their lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reviewlint.core.change import Edit, FileChange
from reviewlint.core.errors import UserError
from reviewlint.git.process import text_records
from reviewlint.git.trees import blob_of
from reviewlint.git.workspace import Workspace, check_file_count

_LIST = "-r -z --raw --no-abbrev --find-renames -l5000 --ignore-submodules=none"
_PATCH = (
    "-p -U0 --inter-hunk-context=0 --text --no-color --no-ext-diff --no-textconv --no-renames "
    "--no-prefix --diff-algorithm=myers --indent-heuristic --ignore-cr-at-eol"
)
_HUNK_HEADER = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


def changed_files(workspace: Workspace, base: str, head: str | None) -> list[FileChange]:
    """Compare a commit or tree with `head`, or with the private index. No edits yet."""
    if head and any((workspace.repository.objects / "pack").glob("*.promisor")):
        # In a partial clone, this fetches the blobs in one go rather than one by one.
        workspace.git.run("diff-tree", "-r", "--shortstat", base, head)
    if head:
        listing = workspace.git.run("diff-tree", *_LIST.split(), base, head)
    else:
        staged = ("diff-index", "--cached", "--ita-invisible-in-index")
        listing = workspace.git.run(*staged, *_LIST.split(), base)
    fields = iter(text_records(listing))
    files = []
    for details in fields:
        old_mode, new_mode, old_oid, new_oid, status = details[1:].split()
        old_path = next(fields)
        path = next(fields) if status.startswith("R") else old_path
        if status == "U":
            raise UserError(f"{path} has an unresolved conflict. Resolve it and run `git add`.")
        old = blob_of(old_path, old_mode, old_oid) if status != "A" else None
        new = blob_of(path, new_mode, new_oid) if status != "D" else None
        files.append(FileChange(path, old, new))
    check_file_count(len(files))
    return sorted(files, key=lambda file: file.path)


class Patch(NamedTuple):
    edits: list[Edit]
    # The removed lines of all edits, each with its LF.
    removed: list[bytes]


def patches_between(workspace: Workspace, pairs: Sequence[tuple[str, str]]) -> Iterator[Patch]:
    """The edits from the first blob of each pair to the second, in order.

    The blobs go into two trees under numbers, so no real path or attribute reaches the patch.
    """
    if not pairs:
        return
    listings = "\n".join(
        "".join(f"100644 blob {pair[side]}\t{number:07}\n" for number, pair in enumerate(pairs))
        for side in (0, 1)
    )
    trees = workspace.git.run("mktree", "--batch", "--missing", stdin=listings.encode())
    patch = workspace.git.stream("diff-tree", *_PATCH.split(), *trees.decode().split())
    yield from read_patch(patch, len(pairs))


def read_patch(lines: Iterable[bytes], files: int) -> Iterator[Patch]:
    """Read a -U0 patch of numbered files. Content lines start with a sign, so none is a header."""
    current, (edits, removed) = 0, Patch([], [])
    for line in lines:
        sign = line[:1]
        if sign == b"-" and edits:
            removed.append(line[1:])
        elif sign == b"@" and (header := _HUNK_HEADER.match(line)):
            old, old_count, new, new_count = map(int, header.groups(b"1"))
            # For an empty side, git names the line before the gap.
            edits.append(Edit(old + (not old_count), old_count, new + (not new_count), new_count))
        elif sign == b"d":
            for _ in range(current, current := int(line.split()[2])):
                yield Patch(edits, removed)
                edits, removed = [], []
    for _ in range(current, files):
        yield Patch(edits, removed)
        edits, removed = [], []
