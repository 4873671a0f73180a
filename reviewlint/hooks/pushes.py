"""What a push brings that the remote does not have."""

import os
import stat
import sys
from collections.abc import Iterable
from typing import NamedTuple

from reviewlint.core.errors import UserError
from reviewlint.core.report import Selection
from reviewlint.core.text import decode
from reviewlint.git.commits import find_commit, newest_known, tips_of
from reviewlint.git.repository import Project
from reviewlint.git.workspace import open_workspace


class PushedRef(NamedTuple):
    name: str
    commit: str
    # What the remote has under that name, if anything.
    replaced: str | None


def refs_on_standard_input() -> list[PushedRef]:
    """As git gives them to a pre-push hook."""
    try:
        mode = os.fstat(sys.stdin.fileno()).st_mode
    except (OSError, AttributeError):
        mode = stat.S_IFIFO if sys.stdin else stat.S_IFCHR
    if stat.S_ISCHR(mode):
        raise UserError(
            "no push is under way, or git's input does not reach this hook. Under lefthook, set "
            "`use_stdin: true`. To review a branch, run `reviewlint check --from REV`."
        )
    refs = []
    for line in filter(str.strip, decode(sys.stdin.buffer.read()).splitlines()):
        if len(fields := line.rsplit(None, 3)) != 4:
            raise UserError("standard input is not what git gives a pre-push hook. Pass that on.")
        refs.append(PushedRef(fields[2], fields[1], fields[3]))
    return refs


def unpushed(
    project: Project, remote: str, refs: Iterable[PushedRef]
) -> list[tuple[str, Selection]]:
    """For each ref that brings commits, its name and their range."""
    with open_workspace(project) as workspace:
        known = tips_of(workspace, f"refs/remotes/{remote}/" if remote else "refs/remotes/")
        found = []
        for name, pushed, replaced in refs:
            # A deletion names no commit, and nor does a tag of a blob.
            if not pushed.strip("0") or not (head := find_commit(workspace, pushed)):
                continue
            old = find_commit(workspace, replaced) if replaced and replaced.strip("0") else None
            bases = newest_known(workspace, head, [*known, *filter(None, [old])])
            # The branch's own tip comes first, since its policy counts.
            start, *others = *sorted(bases, key=lambda base: base != old), None
            if start != head:
                selection = Selection(
                    mode="range", from_rev=start, to_rev=head, known=tuple(filter(None, others))
                )
                found.append((name, selection))
                known.append(head)
    return found
