"""Tiny git repositories in the states that break diff-reading tools.

``CASES[name](directory)`` builds one repository inside an empty directory and
returns a ``Case``: how to invoke the linter there and what it has to report.

Every case plants the same line, ``DEFECT``. It is expected only where the
selected change *adds* it. Copies that were there before, were moved by a
rename, or lie outside the selection are decoys and must not be reported. Every
case that is not a refusal expects at least one finding, so a run that reads
nothing cannot pass.

Conventions:

* Paths are relative to the repository root, whatever the working directory.
* Lines are counted from 1 in the new version, and only LF ends a line.
* ``--commit REV`` compares REV with its first parent.
* ``--from A --to B`` compares B with the merge base of A and B.
* No flag compares the working tree, untracked files included, with HEAD.

Needs git 2.32 or later and a POSIX file system.
"""

from __future__ import annotations

import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.repos import DEFECT, HARMLESS, Repo, clean, flawed, start


@dataclass(frozen=True)
class Case:
    """One invocation and its right result.

    Attributes:
        cwd: Directory to run in.
        args: The selection flags.
        expected: Exactly the (path, line) pairs to report.
        env: Extra environment variables for the run.
        refusal: If set, the run has to exit 2 with a message that holds this.
    """

    cwd: Path
    args: tuple[str, ...] = ()
    expected: set[tuple[str, int]] = field(default_factory=set)
    env: dict[str, str] = field(default_factory=dict)
    refusal: str | None = None


Builder = Callable[[Path], Case]
CASES: dict[str, Builder] = {}
STAGED = ("--staged",)
LAST_COMMIT = ("--commit", "HEAD")


def case(build: Builder) -> Builder:
    """Register a case under its function name."""
    CASES[build.__name__] = build
    return build


# Paths


@case
def plain_staged(directory: Path) -> Case:
    """The baseline: one edited file, one new file, one untouched decoy."""
    repo = start(directory, {"app.py": clean("app", 9), "old.py": flawed("old", 8)})
    repo.stage({"app.py": flawed("app", 9), "pkg/new.py": flawed("new", 12)})
    return Case(repo.root, STAGED, {("app.py", 9), ("pkg/new.py", 12)})


@case
def non_ascii_path(directory: Path) -> Case:
    """Git prints these names quoted, with octal escapes."""
    repo = start(directory, {"données/任务.py": clean("job", 10)})
    repo.write({"données/任务.py": flawed("job", 10), "größe.py": flawed("size", 8)})
    return Case(repo.root, (), {("données/任务.py", 10), ("größe.py", 8)})


@case
def path_with_spaces(directory: Path) -> Case:
    """The `+++` line gains a tab, and ` b/` makes the `diff --git` line ambiguous."""
    repo = start(directory, {"my app.py": clean("app", 8), "plan b/job.py": clean("job", 11)})
    repo.commit({"my app.py": flawed("app", 8), "plan b/job.py": flawed("job", 11)})
    return Case(repo.root, LAST_COMMIT, {("my app.py", 8), ("plan b/job.py", 11)})


@case
def path_always_quoted(directory: Path) -> Case:
    """Quotes, tabs and backslashes stay escaped even with core.quotePath=false."""
    repo = start(directory, {})
    repo.commit(
        {
            'say"hi".py': flawed("quote", 7),
            "tab\there.py": flawed("tab", 9),
            "back\\slash.py": flawed("slash", 11),
        }
    )
    expected = {('say"hi".py', 7), ("tab\there.py", 9), ("back\\slash.py", 11)}
    return Case(repo.root, LAST_COMMIT, expected)


# Renames, modes and things that are not regular files


@case
def pure_rename(directory: Path) -> Case:
    """A moved defect is not new, even when the user has rename detection off."""
    repo = start(directory, {"old.py": flawed("old", 14), "app.py": clean("app", 8)})
    repo.configure({"diff.renames": "false"})
    repo.git("mv", "old.py", "moved.py")
    repo.commit({"app.py": flawed("app", 8)})
    return Case(repo.root, LAST_COMMIT, {("app.py", 8)})


@case
def entries_without_added_lines(directory: Path) -> Case:
    """A mode change, a deletion, an empty file and an image precede the real edit."""
    decoys = {"a_mode.py": flawed("mode", 8), "b_gone.py": flawed("gone", 9)}
    repo = start(directory, {**decoys, "z_app.py": clean("app", 10)})
    (repo.root / "a_mode.py").chmod(0o755)
    (repo.root / "b_gone.py").unlink()
    image = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
    repo.commit({"c_empty.py": "", "d_logo.png": image, "z_app.py": flawed("app", 10)})
    return Case(repo.root, LAST_COMMIT, {("z_app.py", 10)})


@case
def untracked_symlinks(directory: Path) -> Case:
    """Links are never followed: one leaves the repository, one dangles, one is a directory."""
    repo = start(directory, {"pkg/old.py": flawed("old", 8)})
    (directory / "outside.py").write_bytes(flawed("outside", 9).encode())
    (repo.root / "escape.py").symlink_to("../outside.py")
    (repo.root / "dangling.py").symlink_to("missing.py")
    (repo.root / "alias").symlink_to("pkg", target_is_directory=True)
    repo.write({"new.py": flawed("new", 11)})
    return Case(repo.root, (), {("new.py", 11)})


# File contents


@case
def crlf_endings(directory: Path) -> Case:
    """Every line ends in CR LF, which a quoted snippet will not."""
    repo = start(directory, {"app.py": clean("app", 12).replace("\n", "\r\n")})
    repo.commit({"app.py": flawed("app", 12).replace("\n", "\r\n")})
    return Case(repo.root, LAST_COMMIT, {("app.py", 12)})


@case
def unicode_line_separators(directory: Path) -> Case:
    """str.splitlines() breaks at form feed, U+2028, U+0085 and more; git does not."""
    repo = start(directory, {})
    header = '\f\nMARKS = "a\u2028b\u2029c\x85d\x0be\x1cf"\n'
    repo.commit({"app.py": header + flawed("app", 8)})
    return Case(repo.root, LAST_COMMIT, {("app.py", 10)})


@case
def latin1_file(directory: Path) -> Case:
    """The diff is not valid UTF-8."""
    repo = start(directory, {})
    text = "# -*- coding: latin-1 -*-\n# café, señal\n" + flawed("app", 9)
    repo.commit({"app.py": text.encode("latin-1")})
    return Case(repo.root, LAST_COMMIT, {("app.py", 11)})


@case
def utf16_file(directory: Path) -> Case:
    """Git calls UTF-16 binary. It is decoded and reviewed all the same."""
    repo = start(directory, {})
    wide = ("\ufeff" + flawed("wide", 9)).encode("utf-16-le")
    repo.commit({"wide.py": wide, "app.py": flawed("app", 8)})
    return Case(repo.root, LAST_COMMIT, {("wide.py", 9), ("app.py", 8)})


@case
def no_newline_at_eof(directory: Path) -> Case:
    """The backslash marker appears in the middle of the hunk and at its end."""
    repo = start(directory, {"app.py": clean("app", 11).rstrip("\n")})
    repo.commit({"app.py": flawed("app", 11).rstrip("\n")})
    return Case(repo.root, LAST_COMMIT, {("app.py", 11)})


@case
def same_line_twice(directory: Path) -> Case:
    """The first textual match is old code; the finding belongs on the second."""
    middle = "\n\nlist_directory = run\n\n\ndef run(name):\n"
    repo = start(directory, {"app.py": flawed("app", 8) + middle + HARMLESS + "\n"})
    repo.commit({"app.py": flawed("app", 8) + middle + DEFECT + "\n"})
    return Case(repo.root, LAST_COMMIT, {("app.py", 15)})


# The user's git configuration


@case
def noprefix_and_color(directory: Path) -> Case:
    """No a/ and b/ prefixes, a real directory called b, and colour codes in a pipe."""
    repo = start(directory, {"b/app.py": clean("app", 9)})
    repo.configure({"diff.noprefix": "true", "color.ui": "always"})
    repo.write({"b/app.py": flawed("app", 9)})
    return Case(repo.root, (), {("b/app.py", 9)})


@case
def external_diff_and_textconv(directory: Path) -> Case:
    """One setting replaces the patch with nothing; the other drops the first lines."""
    repo = start(directory, {".gitattributes": "*.py diff=short\n", "app.py": clean("app", 13)})
    repo.configure({"diff.external": "true", "diff.short.textconv": "tail -n +4"})
    repo.write({"app.py": flawed("app", 13)})
    return Case(repo.root, (), {("app.py", 13)})


@case
def no_diff_attribute(directory: Path) -> Case:
    """The change itself marks its source files as binary."""
    repo = start(directory, {"app.py": clean("app", 9)})
    attributes = "app.py -diff\njob.py binary\n"
    repo.commit(
        {".gitattributes": attributes, "app.py": flawed("app", 9), "job.py": flawed("job", 12)}
    )
    return Case(repo.root, LAST_COMMIT, {("app.py", 9), ("job.py", 12)})


# History


@case
def before_first_commit(directory: Path) -> Case:
    """HEAD does not resolve yet."""
    repo = Repo.init(directory / "repo")
    repo.stage({"app.py": flawed("app", 8)})
    return Case(repo.root, STAGED, {("app.py", 8)})


@case
def merge_commit(directory: Path) -> Case:
    """`git show` prints no patch for a clean merge; compare with the first parent."""
    repo = start(directory, {})
    repo.git("switch", "--create", "topic")
    repo.commit({"topic.py": flawed("topic", 11)})
    repo.git("switch", "main")
    repo.commit({"old.py": flawed("old", 8)})
    repo.git("merge", "--no-edit", "topic")
    return Case(repo.root, LAST_COMMIT, {("topic.py", 11)})


@case
def merge_in_progress(directory: Path) -> Case:
    """Only the conflict resolution is the committer's; incoming code is already committed."""
    repo = start(directory, {"app.py": clean("app", 9)})
    theirs = clean("app", 9).replace("[name]", "[name, name]")
    ours = clean("app", 9).replace("[name]", "[name.strip()]")
    repo.git("branch", "topic")
    repo.commit({"app.py": theirs, "incoming.py": flawed("incoming", 12)})
    repo.git("switch", "topic")
    repo.commit({"app.py": ours})
    repo.git("merge", "main", status=1)
    repo.stage({"app.py": flawed("app", 9)})
    return Case(repo.root, STAGED, {("app.py", 9)})


@case
def base_moved_on(directory: Path) -> Case:
    """A tip-to-tip diff re-adds what main has since fixed; the branch is not checked out."""
    repo = start(directory, {"old.py": flawed("old", 8), "app.py": clean("app", 9)})
    repo.git("switch", "--create", "topic")
    repo.commit({"app.py": flawed("app", 14)})
    repo.git("switch", "main")
    repo.commit({"old.py": clean("old", 8)})
    return Case(repo.root, ("--from", "main", "--to", "topic"), {("app.py", 14)})


# The index and the working directory


@case
def partial_staging(directory: Path) -> Case:
    """The index and the files on disk disagree; only the index is being committed."""
    repo = start(directory, {name: clean("job", 9) for name in ("a.py", "b.py", "c.py")})
    repo.stage({"a.py": flawed("job", 9), "b.py": flawed("job", 10), "c.py": clean("job", 11)})
    repo.write({"a.py": clean("job", 9), "b.py": flawed("job", 16), "c.py": flawed("job", 11)})
    repo.write({"untracked.py": flawed("extra", 8)})
    return Case(repo.root, STAGED, {("a.py", 9), ("b.py", 10)})


@case
def commit_all(directory: Path) -> Case:
    """What a hook sees under `git commit -a`: the content is in .git/index.lock."""
    repo = start(directory, {"app.py": clean("app", 10)})
    repo.write({"app.py": flawed("app", 10)})
    env = {"GIT_INDEX_FILE": str(repo.root / ".git/index.lock")}
    shutil.copy2(repo.root / ".git/index", env["GIT_INDEX_FILE"])
    repo.git("add", "--update", env=env)
    return Case(repo.root, STAGED, {("app.py", 10)}, env=env)


@case
def from_subdirectory(directory: Path) -> Case:
    """Untracked files elsewhere still count; ignored files and nested repositories do not."""
    repo = start(directory, {".gitignore": "local.py\n", "web/app.py": clean("app", 8)})
    repo.write({"web/app.py": flawed("app", 8), "api/jobs/new.py": flawed("new", 12)})
    repo.write({"web/local.py": flawed("local", 9)})
    Repo.init(repo.root / "other").commit({"tool.py": flawed("tool", 10)})
    return Case(repo.root / "web", (), {("web/app.py", 8), ("api/jobs/new.py", 12)})


# Refusals


@case
def not_a_repository(directory: Path) -> Case:
    """There is nothing to compare with, which is not the same as a clean result."""
    plain = directory.resolve() / "plain"
    plain.mkdir(parents=True)
    (plain / "app.py").write_bytes(flawed("app", 8).encode())
    env = {"GIT_CEILING_DIRECTORIES": str(plain.parent)}
    return Case(plain, env=env, refusal="not a git repository")


@case
def unknown_revision(directory: Path) -> Case:
    """A well-formed id that is absent, as after a force push; bare rev-parse accepts it."""
    repo = start(directory, {})
    repo.commit({"app.py": flawed("app", 8)})
    args = ("--from", "1234567890abcdef" * 2 + "12345678", "--to", "HEAD")
    return Case(repo.root, args, refusal="does not exist here")


@case
def zero_sha(directory: Path) -> Case:
    """The "before" of a branch's first push. The caller has to choose a real base."""
    repo = start(directory, {"old.py": flawed("old", 8)})
    repo.commit({"app.py": flawed("app", 9)})
    args = ("--from", "0" * 40, "--to", "HEAD")
    return Case(repo.root, args, refusal="all-zero id")


@case
def shallow_without_merge_base(directory: Path) -> Case:
    """Both tips are present, their common ancestor is not."""
    origin = start(directory, {"old.py": flawed("old", 8)})
    origin.git("branch", "topic")
    origin.commit({"old.py": clean("old", 8)})
    origin.git("switch", "topic")
    origin.commit({"app.py": flawed("app", 9)})
    clone = origin.clone(directory / "clone", "--depth=1", "--no-single-branch")
    args = ("--from", "origin/main", "--to", "HEAD")
    return Case(clone.root, args, refusal="no merge base in this shallow clone")
