"""Find the files of a revision that hold a pattern, nearest first.

Raw content only says where to look. Nothing that a caller may tell a model rests on it, not even a
count, since that would reveal a withheld file or a masked value bit by bit.
"""

import re
import threading
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections import defaultdict
from collections.abc import Collection, Container, Iterator, Sequence
from functools import cache
from itertools import chain

from reviewlint.changeset.revision import Revision
from reviewlint.core.limits import MIB
from reviewlint.core.text import decode
from reviewlint.core.tree import directories_above, directory_of
from reviewlint.git.versions import has_binary_name
from reviewlint.syntax.embedded import is_notebook, readable

_FIRST_BATCH, _LARGEST_BATCH = 250, 4000
_KEPT_BYTES = 256 * MIB
_TEST = re.compile(
    r"(?i:(?:^|[/_.-])(?:tests?|specs?|testdata|fixtures?|mocks?)(?:[/_.-]|$))|[a-z]Tests?\b"
)
_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc", ".po", ".json", ".svg", ".snap", ".html")


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_prose(path: str) -> bool:
    return path.endswith(_PROSE)


class Corpus:
    """Content is read from git once, and kept for the other look-ups of the run."""

    def __init__(self, revision: Revision) -> None:
        self.revision = revision
        self._lock = threading.Lock()
        self._kept: dict[str, bytes] = {}
        self._room = _KEPT_BYTES
        self._by_directory = cache(self._list)

    def nearest_first(self, origins: Collection[str], *, old: bool) -> list[str]:
        """Code before tests and prose, and then by how much of an origin's path they share."""
        near = {directory for path in origins for directory in directories_above(path)}
        endings = {path.rpartition(".")[2] for path in origins}
        listing = self._by_directory(old)
        order = sorted(
            listing, key=lambda key: (key[0], key[1] not in endings, -_shared(key[2], near))
        )
        own = [path for path in origins if self.revision.tree(old=old).blob(path)]
        return list(dict.fromkeys(chain(own, *map(listing.__getitem__, order))))

    def contents(
        self, paths: Sequence[str], *, old: bool
    ) -> Iterator[list[tuple[str, bytes | None]]]:
        """In growing batches, so that a common name is answered from the first few files."""
        tree, size, start = self.revision.tree(old=old), _FIRST_BATCH, 0
        while batch := paths[start : start + size]:
            oids = [blob.oid if (blob := tree.blob(path)) else "" for path in batch]
            path_of = dict(zip(oids, batch, strict=True))
            with self._lock:
                unread = [oid for oid in dict.fromkeys(oids) if oid not in self._kept]
                read = self.revision.change.workspace.objects.read_present(unread)
                fresh = {
                    oid: _searchable(path_of[oid], data)
                    for oid, data in zip(unread, read, strict=True)
                    if data is not None
                }
                self._room -= sum(map(len, fresh.values()))
                self._kept |= fresh if self._room > 0 else {}
            yield [
                (path, self._kept.get(oid, fresh.get(oid)))
                for path, oid in zip(batch, oids, strict=True)
            ]
            start, size = start + size, min(2 * size, _LARGEST_BATCH)

    def _list(self, old: bool) -> dict[tuple[int, str, str], list[str]]:
        """Paths by rank, ending and directory, which takes far fewer keys to sort than paths."""
        listing = defaultdict(list)
        is_test_name = cache(is_test)
        for path in self.revision.tree(old=old).paths(files_only=True):
            directory, slash, name = path.rpartition("/")
            if not has_binary_name(name):
                rank = 2 if is_prose(name) else is_test_name(directory) or is_test_name(name)
                listing[int(rank), name.rpartition(".")[2], directory + slash].append(path)
        return listing


def _shared(directory: str, near: Container[str]) -> int:
    while directory and directory not in near:
        directory = directory_of(directory[:-1])
    return directory.count("/")


def _searchable(path: str, data: bytes) -> bytes:
    if is_notebook(path):
        return readable(path, decode(data)).encode(errors="replace")
    if data.startswith((BOM_UTF16_BE, BOM_UTF16_LE, BOM_UTF8)):
        data = decode(data).encode()
    return data.replace(b"\r\n", b"\n") if b"\r" in data else data
