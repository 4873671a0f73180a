"""`linguist-generated` and `linguist-vendored`, read from the .gitattributes of the policy."""

from collections.abc import Iterable
from functools import cache, partial

from reviewlint.changeset.skips import GENERATED, VENDORED
from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError
from reviewlint.core.text import decode
from reviewlint.core.tree import Tree, directories_above, directory_of
from reviewlint.git.attributes import check_attributes

_REASONS = {f"linguist-{reason}": reason for reason in (GENERATED, VENDORED)}


class Attributes:
    def __init__(self, tree: Tree, environment: Environment) -> None:
        self._ask = partial(check_attributes, environment)
        self._tree = tree
        self._text = cache(self._read)
        self._known: dict[str, dict[str, bool]] = {}

    def of(self, path: str) -> dict[str, bool]:
        """Whether the path is declared generated or vendored, or declared not to be."""
        if path not in self._known:
            self.prepare([path])
        return self._known[path]

    def prepare(self, paths: Iterable[str]) -> None:
        """Ask git about many paths at once."""
        unknown = {path for path in paths if path not in self._known}
        parents = {directory_of(path) for path in unknown}
        names = {f"{above}.gitattributes" for one in parents for above in directories_above(one)}
        files = {name: self._text(name) for name in names if self._text(name)}
        has_a_say = any("linguist-" in text for text in files.values())
        found = self._ask(files, list(_REASONS), unknown) if has_a_say else {}
        for path in unknown:
            self._known[path] = {
                _REASONS[name]: value.lower() not in ("unset", "false")
                for name, value in found.get(path, {}).items()
            }

    def _read(self, path: str) -> str:
        try:
            return decode(self._tree.read(path) or b"")
        except UserError:
            return ""  # git, too, ignores one that is a link or oversize
