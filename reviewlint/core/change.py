"""The records that describe a change."""

from bisect import bisect_right
from collections.abc import Container, Mapping, Sequence
from typing import Literal

from msgspec import Struct

CONTEXT_LINES = 3


class Blob(Struct, frozen=True):
    """One version of a file."""

    path: str
    oid: str
    kind: Literal["file", "link", "submodule"] = "file"


class Edit(Struct, frozen=True):
    """Old lines replaced by new ones. A start is where the lines are, or would be; from 1."""

    old_start: int
    old_count: int
    new_start: int
    new_count: int

    @property
    def added(self) -> range:
        return range(self.new_start, self.new_start + self.new_count)

    @property
    def removed(self) -> range:
        return range(self.old_start, self.old_start + self.old_count)


class FileChange(Struct, frozen=True):
    path: str
    old: Blob | None
    new: Blob | None
    edits: tuple[Edit, ...] = ()

    @property
    def old_path(self) -> str | None:
        """Where a renamed file came from."""
        return self.old.path if self.old and self.old.path != self.path else None

    @property
    def content_hash(self) -> str:
        return self.new.oid if self.new else f"deleted:{self.old.oid if self.old else ''}"

    def added_within(self, start: int, end: int) -> range:
        """The first run of added lines between `start` and `end`; empty if there is none."""
        first = bisect_right(self.edits, start, key=lambda edit: edit.added.stop)
        for index in range(first, len(self.edits)):
            added = self.edits[index].added
            if added.start > end:
                break
            if added:
                return range(max(added.start, start), min(added.stop, end + 1))
        return range(0)


class Commit(Struct, frozen=True):
    oid: str
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def hunks_of(edits: Sequence[Edit], line_count: int) -> list[tuple[range, list[Edit]]]:
    """The new lines that a unified diff shows, hunk by hunk, with each hunk's edits."""
    hunks: list[tuple[range, list[Edit]]] = []
    for edit in edits:
        start = max(1, edit.new_start - CONTEXT_LINES)
        stop = min(line_count + 1, edit.added.stop + CONTEXT_LINES)
        inside: list[Edit] = []
        if hunks and start <= hunks[-1][0].stop:
            lines, inside = hunks.pop()
            start = lines.start
        inside.append(edit)
        hunks.append((range(start, stop), inside))
    return hunks


def moved_files(
    gone: Mapping[str, str], now: Mapping[str, str], existed: Container[str]
) -> dict[str, str]:
    """Old paths to new, between two runs: by the same content, or else by a unique file name."""
    arrived: dict[str, str | None] = {}
    for path, content in now.items():
        for key in () if path in existed else (content, f"/{path.rpartition('/')[2]}"):
            arrived[key] = None if key in arrived else path
    moved = {
        path: arrived.get(content) or arrived.get(f"/{path.rpartition('/')[2]}")
        for path, content in gone.items()
    }
    return {old: new for old, new in moved.items() if new}
