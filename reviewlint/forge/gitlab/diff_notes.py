"""An inline comment as GitLab takes it: its position in the diff, and its suggestion."""

from hashlib import sha1

from msgspec import Struct

from reviewlint.forge.gitlab.quick_actions import could_run
from reviewlint.forge.patches import ShownLine, shown_lines
from reviewlint.forge.protocol import InlineComment
from reviewlint.report.markup import fenced

# How far above its own line a suggestion may reach.
_SUGGESTION_REACH = 100


class DiffVersion(Struct):
    base_commit_sha: str | None
    start_commit_sha: str | None
    head_commit_sha: str | None


class FilePatch(Struct):
    old_path: str
    new_path: str
    # Empty if GitLab finds it too large.
    diff: str = ""


def position_of(lines: range, file: FilePatch, version: DiffVersion) -> dict[str, object]:
    """On the last of `lines`, all of which the file's diff shows."""
    shown = shown_lines(file.diff)
    first, last = shown[lines[0]], shown[lines[-1]]
    position: dict[str, object] = {
        "position_type": "text",
        "base_sha": version.base_commit_sha,
        "start_sha": version.start_commit_sha,
        "head_sha": version.head_commit_sha,
        "old_path": file.old_path,
        "new_path": file.new_path,
        **_numbers(last),
    }
    if first != last:
        position["line_range"] = {"start": _range_end(first, file), "end": _range_end(last, file)}
    return position


def body_of(comment: InlineComment) -> str:
    if not (code := comment.suggestion):
        return comment.body
    above = len(comment.lines) - 1
    # A disarmed suggestion would commit other code than it shows, so that one is only shown.
    if above > _SUGGESTION_REACH or could_run(code):
        block = fenced("\n".join(f"+{row}" for row in code.split("\n")), "diff")
    else:
        block = fenced(code, f"suggestion:-{above}+0")
    return f"{comment.body}\n\n{block}"


def _numbers(line: ShownLine) -> dict[str, int]:
    """An added line must have no old number, and an unchanged one must have both."""
    return {"new_line": line.new} | ({} if line.is_added else {"old_line": line.old})


def _range_end(line: ShownLine, file: FilePatch) -> dict[str, object]:
    name = sha1(file.new_path.encode(), usedforsecurity=False).hexdigest()
    kind = "new" if line.is_added else "old"
    return {"line_code": f"{name}_{line.old}_{line.new}", "type": kind, **_numbers(line)}
