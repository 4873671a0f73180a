"""Seeded random files: the edits read from git must turn each old version into its new one."""

import random
from itertools import chain

from reviewlint.changeset.hunks import changed_hunks
from reviewlint.changeset.rows import lines_shown, split_hunks
from reviewlint.core.environment import Environment
from reviewlint.core.report import Selection
from reviewlint.git.repository import find_project
from reviewlint.git.selection import Change
from reviewlint.git.versions import read_diffs
from reviewlint.git.workspace import open_workspace
from tests.support.repos import git_environment

AWKWARD_LINES = [
    *(b"@@ -1,2 +3,4 @@", b"diff --git 0000001 0000001", b"--- a", b"+++ b", b"-", b"+", b""),
    *(b"\\ No newline at end of file", b"a\x0cb", b"\xe2\x80\xa8@@ -9 +9 @@", b"\xff\x80", b"x\ry"),
    *(b"line %d" % number for number in range(12)),
]


def random_file(rng, like=None):
    lines = like.split(b"\n") if like else rng.choices(AWKWARD_LINES, k=rng.randrange(40))
    for _ in range(rng.randrange(1, 5)):
        at = rng.randrange(len(lines) + 1)
        lines[at : at + rng.randrange(3)] = rng.choices(AWKWARD_LINES, k=rng.randrange(3))
    return b"\n".join(lines) + rng.choice([b"", b"\n"])


def test_edits_rebuild_the_new_version_and_rows_show_every_changed_line(repo):
    rng = random.Random(7)
    before = {f"f{number}.txt": random_file(rng) for number in range(400)}
    repo.commit(before)
    repo.commit({name: random_file(rng, content) for name, content in before.items()})
    checked = 0
    with open_workspace(find_project(Environment(repo.root, git_environment({})))) as workspace:
        change = Change(workspace, Selection(mode="commit", to_rev="HEAD"))
        for diff in read_diffs(change, change.files):
            old, new, edits = diff.old, diff.new, diff.edits
            assert diff.removed == diff.removed_from(old.lines)
            rebuilt = list(old.lines)
            for edit in reversed(edits):
                added = [new.lines[line - 1] for line in edit.added]
                rebuilt[edit.old_start - 1 : edit.removed.stop - 1] = added
            assert rebuilt == new.lines
            hunks = changed_hunks(diff)
            signs = [row.sign for row in chain(*hunks)]
            assert signs.count("+") == sum(edit.new_count for edit in edits)
            assert signs.count("-") == sum(edit.old_count for edit in edits)
            assert lines_shown(*hunks).stop <= len(new.lines) + 1
            assert list(chain(*chain(*split_hunks(hunks, 12)))) == list(chain(*hunks))
            checked += bool(edits)
    assert checked > 300
