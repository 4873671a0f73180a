"""`linguist-generated` and `linguist-vendored`, read from the .gitattributes of the policy."""

import re

from reviewlint.core.errors import UserError
from reviewlint.core.globs import matches
from reviewlint.core.text import decode, split_lines
from reviewlint.core.tree import Tree
from reviewlint.git.repository import with_parents
from reviewlint.plan.skips import GENERATED, VENDORED

_ATTRIBUTE = re.compile(rf"\s([-!]?)linguist-({GENERATED}|{VENDORED})(?:=(\w+))?(?!\S)")


class Attributes:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._lines: dict[str, list[tuple[str, str, bool]]] = {}

    def of(self, path: str) -> dict[str, bool]:
        """Whether the path is declared generated or vendored, or declared not to be."""
        declared = {}
        for directory in ("", *(f"{parent}/" for parent in with_parents(path)[:0:-1])):
            if directory not in self._lines:
                self._lines[directory] = self._read(directory)
            for glob, reason, value in self._lines[directory]:
                if _matches_file(glob, path[len(directory) :]):
                    declared[reason] = value
        return declared

    def _read(self, directory: str) -> list[tuple[str, str, bool]]:
        try:
            text = decode(self._tree.read(f"{directory}.gitattributes") or b"")
        except UserError:
            return []  # git, too, ignores one that is a link or oversize
        return [
            (line.split()[0], reason, not sign and value.lower() != "false")
            for line in split_lines(text)
            for sign, reason, value in _ATTRIBUTE.findall(line)
            if not line.lstrip().startswith(("#", "!", "["))
        ]


def _matches_file(glob: str, path: str) -> bool:
    """Unlike in .gitignore, a pattern that names a directory does not reach the files in it."""
    glob = glob.replace("{", r"\{")
    last_part = glob.rpartition("/")[2]
    try:
        return matches([last_part], path.rpartition("/")[2]) and matches([glob], path)
    except UserError:
        return False
