"""What surrounds a line break, according to a grammar."""

from bisect import bisect_left

from ast_grep_py import SgNode

from reviewlint.syntax.search import parse

# Stands last among the kinds when the break is part of a single token.
TOKEN = "<token>"


class Breaks:
    """Only the nodes on the way to a break are looked at, and each of them once."""

    def __init__(self, text: str, language: str) -> None:
        self._root = _Branch(parse(text, language))

    def kinds_around(self, line: int) -> list[str]:
        """The kinds of the nodes that hold the break after a line, from the outside in."""
        branch, kinds = self._root, [self._root.node.kind()]
        while inner := branch.child_around(line):
            branch = inner
            kinds.append(branch.node.kind())
        is_token = branch is not self._root and branch.node.is_leaf() and branch.node.text().strip()
        return [*kinds, TOKEN] if is_token else kinds


class _Branch:
    def __init__(self, node: SgNode) -> None:
        place = node.range()
        self.node, self.first, self.last = node, place.start.line + 1, place.end.line + 1
        self._children: list[_Branch] | None = None

    def child_around(self, line: int) -> "_Branch | None":
        if self._children is None:
            self._children = [c for c in map(_Branch, self.node.children()) if c.first < c.last]
        index = bisect_left(self._children, line + 1, key=lambda child: child.last)
        found = index < len(self._children) and self._children[index].first <= line
        return self._children[index] if found else None
