"""`linguist-generated` and `linguist-vendored`, read from the .gitattributes of the policy."""

import re
from functools import cache

from reviewlint.core.errors import UserError
from reviewlint.core.globs import matches
from reviewlint.core.text import decode, split_lines
from reviewlint.core.tree import Tree
from reviewlint.git.repository import with_parents
from reviewlint.plan.skips import GENERATED, VENDORED

# A directory, a glob within it, a reason to skip, and whether that is set or unset.
_Line = tuple[str, str, str, bool]
_ATTRIBUTE = re.compile(rf"\s([-!]?)linguist-({GENERATED}|{VENDORED})(?:=(\w+))?(?!\S)")


class Attributes:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._lines: dict[str, list[_Line]] = {}
        self._own_lines = cache(self._read)

    def of(self, path: str) -> dict[str, bool]:
        """Whether the path is declared generated or vendored, or declared not to be."""
        return {
            reason: value
            for directory, glob, reason, value in self._lines_for(path[: path.rfind("/") + 1])
            if _matches_file(glob, path[len(directory) :])
        }

    def _lines_for(self, directory: str) -> list[_Line]:
        """From the root down, since the last line that matches decides."""
        if directory not in self._lines:
            above = ("", *(f"{parent}/" for parent in with_parents(directory)[:0:-1]))
            self._lines[directory] = [line for one in above for line in self._own_lines(one)]
        return self._lines[directory]

    def _read(self, directory: str) -> list[_Line]:
        try:
            text = decode(self._tree.read(f"{directory}.gitattributes") or b"")
        except UserError:
            return []  # git, too, ignores one that is a link or oversize
        return [
            (directory, line.split()[0], reason, not sign and value.lower() != "false")
            for line in split_lines(text)
            for sign, reason, value in _ATTRIBUTE.findall(line)
            if not line.lstrip().startswith(("#", "!", "["))
        ]


def _matches_file(glob: str, path: str) -> bool:
    """Unlike in .gitignore, a pattern that names a directory does not reach the files in it."""
    glob = glob.replace("{", r"\{")
    directory, slash, name = glob.rpartition("/")
    parent, _, file_name = path.rpartition("/")
    try:
        if name == "**" or not slash:
            return matches([glob], path if slash else file_name)
        # No directory has this name, so only the file's own directory can match.
        in_directory = matches([f"{directory}/\x01"], f"{parent}/\x01".lstrip("/"))
        return bool(name) and in_directory and matches([name], file_name)
    except UserError:
        return False
