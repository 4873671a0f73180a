"""Find the instruction files of a directory, with what they import and link to."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from reviewlint.conventions.excerpts import Excerpt, excerpts_of, without_code, without_comments
from reviewlint.conventions.places import FORMATS, Format, without_front_matter
from reviewlint.core.errors import UserError
from reviewlint.core.globs import check_globs, matches
from reviewlint.core.secrets import mask
from reviewlint.core.text import decode, printable, split_lines
from reviewlint.core.tree import Tree, directory_of

_IMPORT_HOPS = 4
_SYMBOLIC_LINKS = 8
_DEEPEST_FOLDER = 6
_FOLLOWED_FILES = 40
_IMPORT = re.compile(r"(?<![^\s(*])@((?:\\ |[^\s`*)])*[\w])")
_LINK = re.compile(r"\]\(<?(?:mdc:)?([^\s()<>#:]+\.(?:md|mdx|mdc|rst|txt))[)>#\s]", re.IGNORECASE)
# A guide is often named without a link. Other files that are only named are left alone.
_NAMED = re.compile(r"(?<![\w./@:-])[\w./-]{1,200}\.md\b")
_GUIDE = re.compile(r"(?i)(?:style|convention|guideline|standards)[^/]*$")


class Document(NamedTuple):
    path: str
    # The directory that it covers, and the globs that narrow it there.
    directory: str
    globs: tuple[str, ...] | None
    excerpts: tuple[Excerpt, ...]
    is_for_review: bool
    # An instruction file only points to it, and need not mean all of it.
    is_linked: bool = False

    def covers(self, path: str) -> bool:
        is_inside = path.startswith(self.directory)
        return is_inside and (
            self.globs is None or matches(self.globs, path[len(self.directory) :])
        )


class Discovery:
    def __init__(
        self, tree: Tree, is_tracked: Callable[[str], bool], is_withheld: Callable[[str], bool]
    ) -> None:
        self._tree = tree
        self._is_tracked = is_tracked
        self._is_withheld = is_withheld
        self._text = cache(self._read)
        self._excerpts = cache(lambda text: tuple(excerpts_of(text)))
        self.notes: dict[str, None] = {}

    def files_in(self, directory: str) -> list[tuple[str, Format]]:
        names = set(map(str.lower, self._tree.entries(directory)))
        found = {
            one.place: list(self._paths_at(directory, one.place.split("/"), one.ending))
            for one in FORMATS
            if (one.is_nested or not directory) and one.place.partition("/")[0] in names
        }
        if found.get("agents.override.md"):
            found.pop("agents.md", None)
        return [(path, one) for one in FORMATS for path in found.get(one.place, ())]

    def documents(self, path: str, form: Format, directory: str) -> Iterator[Document]:
        if self._is_withheld(path) or not (real := self._real(path)):
            return
        if real != path and not self._is_tracked(real):
            return
        try:
            for text, globs in form.read(self._text(real)):
                check_globs(globs or (), "it")
                document = Document(real, directory, globs, (), form.is_for_review)
                yield from self._with_references(document, without_comments(text), {real}, 0)
        except UserError as error:
            self.notes[f"The conventions in {path} are left out, since {error}"] = None

    def _with_references(
        self, document: Document, text: str, seen: set[str], hops: int
    ) -> Iterator[Document]:
        yield document._replace(excerpts=self._excerpts(text))
        if hops == _IMPORT_HOPS or document.is_linked or document.globs == ():
            return
        imports = [
            (name.replace("\\ ", " "), False) for name in _IMPORT.findall(without_code(text))
        ]
        links = (*map(unquote, _LINK.findall(text)), *filter(_GUIDE.search, _NAMED.findall(text)))
        for name, is_linked in (*imports, *((name, True) for name in links)):
            starts = (directory_of(document.path), document.directory, "")
            paths = (self._real(start + name.removeprefix("/")) for start in starts)
            path = next((one for one in paths if one and self._is_tracked(one)), None)
            if path and path not in seen and len(seen) < _FOLLOWED_FILES:
                seen.add(path)
                other = document._replace(path=path, is_linked=is_linked)
                body = without_comments(without_front_matter(self._text(path)))
                yield from self._with_references(other, body, seen, hops + 1)

    def _paths_at(
        self, directory: str, parts: list[str], ending: str, depth: int = 0
    ) -> Iterator[str]:
        """Names match in any letter case, as they do on most developers' machines."""
        real = self._real(directory) if depth else directory
        names = self._tree.entries(real and real.rstrip("/") + "/") if real is not None else ()
        if parts[0]:
            for name in sorted(one for one in names if one.lower() == parts[0]):
                if parts[1:]:
                    yield from self._paths_at(f"{directory}{name}/", parts[1:], ending, depth + 1)
                # In lower case, such a name is more often a page of documentation.
                elif depth or not directory or not name.islower():
                    yield directory + name
            return
        for name in sorted(names):
            if name.lower().endswith(ending):
                yield directory + name
            elif depth < _DEEPEST_FOLDER:
                yield from self._paths_at(f"{directory}{name}/", parts, ending, depth + 1)

    def _real(self, path: str) -> str | None:
        """With symbolic links followed. None if they lead out of the repository."""
        for _ in range(_SYMBOLIC_LINKS):
            parts = posixpath.normpath(path).split("/")
            if parts[0] in ("", "..", "~") or ".git" in map(str.lower, parts):
                return None
            for end in range(1, len(parts) + 1):
                if target := self._tree.link_target("/".join(parts[:end])):
                    path = posixpath.join("", *parts[: end - 1], target, *parts[end:])
                    break
            else:
                return "/".join(parts)
        return None

    def _read(self, path: str) -> str:
        try:
            data = b"" if self._is_withheld(path) else self._tree.read(path) or b""
        except UserError as error:
            self.notes[f"Some conventions are left out: {error}"] = None
            return ""
        text = decode(data)
        return "" if "\0" in text else printable(mask("\n".join(split_lines(text))))
