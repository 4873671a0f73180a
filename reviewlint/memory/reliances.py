"""Whether the code that a review relied on is still what it was."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from reviewlint.changeset.revision import Revision
from reviewlint.context.enclosing import definitions_at
from reviewlint.context.lookup import Sight
from reviewlint.core.text import digest
from reviewlint.memory.entries import FileReview, Reliance, Sitting
from reviewlint.memory.passages import text_of
from reviewlint.memory.replaying import base_lines, digest_of
from reviewlint.memory.shelf import Shelf


def sitting_of(revision: Revision, paths: Sequence[str], sights: Iterable[Sight]) -> Sitting:
    reliances = []
    for source, lines, query in sights:
        names = {one.name for one in definitions_at(source, lines.start)[-1:]} | {query}
        passage = text_of(source).passage(lines.start - 1, lines.stop - (len(lines) == 1))
        content = source.change.content_hash
        reliances.append(
            Reliance(source.path, content, passage, tuple(sorted(filter(None, names))))
        )
    return Sitting(
        {path: revision.files[path].change.content_hash for path in paths},
        tuple(dict.fromkeys(reliances)),
        tuple(digest(commit.message) for commit in revision.change.commits),
    )


class Reliances:
    def __init__(self, revision: Revision, shelf: Shelf) -> None:
        self._revision = revision
        self._shelf = shelf
        self._broken = cache(self._find_broken)

    def are_intact(self, path: str, review: FileReview) -> bool:
        """Those that were looked up. Edits to the file itself are put to the model anyway."""
        source = self._revision.source(path)
        has_moved = cache(lambda: not source or digest_of(base_lines(source)) != review.old)
        for key in review.sittings:
            if (broken := self._broken(key)) is None:
                return False
            if any(path in users and (one.path != path or has_moved()) for one, users in broken):
                return False
        return True

    def has_lost_a_peer(self, key: str, is_continued: Callable[[str, str], bool]) -> bool:
        """Whether code that was sent along has gone, with no review of its going."""
        sitting = self._shelf.sitting(key)
        return not sitting or any(
            self._content_of(path) != content
            and not is_continued(path, key)
            and not self._still_has_its_edits(path, content)
            for path, content in sitting.content.items()
        )

    def _still_has_its_edits(self, path: str, content: str) -> bool:
        review = next((one for one in self._shelf.reviews(path) if one.content == content), None)
        source = self._revision.source(path)
        if not review or not source:
            return False
        return all(edit.added.length and text_of(source).holds(edit.added) for edit in review.edits)

    def _find_broken(self, key: str) -> list[tuple[Reliance, list[str]]] | None:
        """Each with the files that it was looked up for: those that name it, or else all."""
        if not (sitting := self._shelf.sitting(key)):
            return None
        return [
            (
                one,
                [path for path in sitting.content if self._names(path, one)] or [*sitting.content],
            )
            for one in sitting.reliances
            if self._content_of(one.path) != one.content and not self._is_there(one)
        ]

    def _is_there(self, reliance: Reliance) -> bool:
        source = self._revision.visible(reliance.path)
        return source is not None and text_of(source).holds(reliance.passage)

    def _names(self, path: str, reliance: Reliance) -> bool:
        source = self._revision.source(path)
        names = "|".join(map(re.escape, reliance.names))
        return bool(source and re.search(rf"\b(?:{names})\b", "\n".join(source.lines)))

    def _content_of(self, path: str) -> str | None:
        if file := self._revision.files.get(path):
            return file.change.content_hash
        blob = self._revision.change.tree.blob(path)
        return blob.oid if blob else None
