"""Which file of the repository another linter means, wherever that linter was started."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from reviewlint.changeset.revision import Revision
from reviewlint.core.text import split_lines
from reviewlint.git.repository import path_within


class Mention(NamedTuple):
    """A place as a result gives it. `snippet` is the start of the code there, if it says."""

    uri: str
    start: int
    end: int
    snippet: str


class _Shift(NamedTuple):
    """What turns a linter's path into the repository's."""

    dropped: str = ""
    added: str = ""


class LinterPaths:
    def __init__(self, revision: Revision, mentions: Sequence[Mention]) -> None:
        self._revision = revision
        self._tree = revision.change.tree
        self._root = revision.change.workspace.repository.root
        here = revision.change.workspace.project.path_of(".") or "."
        self._usual = ("" if here == "." else f"{here}/", "")
        self._readings = cache(self._read)
        self.lines = cache(self._lines)
        # One run starts in one directory, so the shift that suits every result is the right one.
        named = [mention for mention in mentions if self._readings(mention.uri)]
        options = [set(self._readings(uri)) for uri in {mention.uri for mention in named}]
        self._shared = set.intersection(*options) if options else set()
        for mention in named:
            if len(self._shared) > 1:
                paths = self._readings(mention.uri)
                fitting = {shift for shift in self._shared if self.fits(mention, paths[shift])}
                self._shared = fitting or self._shared

    def meant_by(self, mention: Mention) -> list[str]:
        """The files that it may mean, the likeliest first."""
        readings = self._readings(mention.uri)
        shifts = [shift for shift in readings if shift in self._shared] or list(readings)
        shifts.sort(key=lambda shift: (*self._usual, shift.added).index(shift.added))
        paths = list(dict.fromkeys(readings[shift] for shift in shifts))
        return [path for path in paths if len(paths) > 1 and self.fits(mention, path)] or paths

    def is_usual(self, mention: Mention, path: str) -> bool:
        """Whether it means that file if the linter was started here, or at the root."""
        readings = self._readings(mention.uri).items()
        return any(found == path and shift.added in self._usual for shift, found in readings)

    def is_on_disk(self, mention: Mention) -> bool:
        """Of a path that names no file under review: an ignored file, say."""
        return any(self._local(name) for name in _spellings(mention.uri))

    def is_directory(self, mention: Mention) -> bool:
        return any((file := self._local(n)) and file.is_dir() for n in _spellings(mention.uri))

    def fits(self, mention: Mention, path: str) -> bool:
        if not mention.start or path.endswith(".ipynb"):
            return True
        lines = self.lines(path)
        if mention.snippet:
            return mention.snippet in "".join(lines[mention.start - 1 : mention.start])
        return mention.start <= len(lines) + 1  # an error at the very end is on the next line

    def _lines(self, path: str) -> list[str]:
        return split_lines(self._revision.version(self._tree.blob(path)).text)

    def _local(self, name: str) -> Path | None:
        try:
            path = path_within(self._root, self._root / name)
            return self._root / path if path and (self._root / path).exists() else None
        except (OSError, ValueError):
            return None

    def _read(self, uri: str) -> dict[_Shift, str]:
        return next(filter(None, map(self._shifts, _spellings(uri))), {})

    def _shifts(self, name: str) -> dict[_Shift, str]:
        is_absolute = re.match(r"/|\w:", name)
        if Path(name).is_absolute() and (path := path_within(self._root, Path(name))):
            return {_Shift(): path} if self._tree.blob(path) else {}
        parts = posixpath.normpath(name).split("/")
        found: dict[_Shift, str] = {}
        # The longest ending that files have. It may have been written in a container's checkout.
        for cut in range(len(parts)):
            ending, dropped = "/".join(parts[cut:]), "/".join(parts[:cut])
            is_longest = not found
            for path in self._by_name.get(parts[-1], ()):
                if path == ending or (is_longest and path.endswith(f"/{ending}")):
                    added = path.removesuffix(ending)
                    found[_Shift(dropped if is_absolute else "", added)] = path
            if _Shift(dropped if is_absolute else "") in found:
                break
            if not is_absolute and parts[cut] != ".." and (found or self._local(name)):
                break
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in self._tree.paths():
            index[path.rpartition("/")[2]].append(path)
        return index


def _spellings(uri: str) -> list[str]:
    """Some linters encode their paths, and some do not."""
    typed = unquote(urlsplit(uri).path) if uri.startswith("file:") else uri
    typed = re.sub(r"^/(?=\w:)", "", typed)
    names = (unquote(typed), typed, unquote(typed).replace("\\", "/"))
    return list(dict.fromkeys(names)) if typed else []
