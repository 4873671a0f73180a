"""The files that were meant as config or rules, whether or not reviewlint reads them."""

import re
from collections.abc import Iterator
from contextlib import suppress

from reviewlint.config.layers import PYPROJECT
from reviewlint.config.settings import Settings
from reviewlint.core.documents import nearest
from reviewlint.core.errors import UserError
from reviewlint.core.text import decode
from reviewlint.core.tree import Tree

_OUR_NAME = r"review[-_]?lint(?:er|s)?"
# Notepad adds ".txt".
_ENDING = r"(?:\.(?:toml|ya?ml|jsonc?|ini|cfg|conf)){0,2}(?:\.txt)?"
_STEMS = ("config", "configuration", "rules", "settings", "reviewlint")
# Files that many tools share, and the heading of our part of one.
SHARED_FILES = (PYPROJECT, "setup.cfg", "tox.ini")
_OUR_TABLE = rf"(?im)^[ \t]*(?:\[[ \t]*(?:tools?[.:])?{_OUR_NAME}[ \t]*[].]|tool\.reviewlint\.)"
_OUR_KEY = rf"(?im)^(?:rules|disable|{'|'.join(Settings.__struct_fields__)})[ \t]*[=:]".replace(
    "_", "[-_]"
)
# A CI job that is named after us has keys like ours, such as `concurrency` and `include`.
_PIPELINE_KEY = r"(?m)^(?:jobs|steps|stages|[ \t]+script):"


def config_files(tree: Tree, directory: str) -> Iterator[str]:
    """Those that concern `directory`, which is "" or ends in "/"."""
    for name in sorted(n for n in tree.entries(directory) if n in SHARED_FILES or _is_ours(n)):
        path = directory + name
        if tree.entries(f"{path}/"):
            yield from config_files_in(tree, f"{path}/")
        elif name in SHARED_FILES:
            yield from [path] if our_part(text_of(tree, path)) else []
        elif name.startswith("."):
            yield from [path] if text_of(tree, path).strip() else []
        elif re.search(_OUR_KEY, text := text_of(tree, path)):  # unlike a report
            yield from [] if re.search(_PIPELINE_KEY, text) else [path]


def config_files_in(tree: Tree, own_directory: str) -> Iterator[str]:
    for name in sorted(tree.entries(own_directory)):
        if stem := re.fullmatch(rf"\.?([a-z]+){_ENDING}", name.lower().strip()):
            is_near = stem[1] in _STEMS or nearest(stem[1], _STEMS, cutoff=0.8)
            if is_near and not tree.entries(f"{own_directory}{name}/"):
                yield own_directory + name


def may_be_config(path: str) -> bool:
    *directories, name = path.split("/")
    return name in SHARED_FILES or any(map(_is_ours, (*directories[-1:], name)))


def our_part(text: str) -> str:
    """The tables of a shared file that are addressed to reviewlint."""
    tables = re.split(r"(?m)^(?=[ \t]*\[+[\w .:\"-]+\]+[ \t\r]*(?:#|$))", text)
    return "".join(table for table in tables if re.search(_OUR_TABLE, table)).strip()


def text_of(tree: Tree, path: str) -> str:
    """Empty for a file that cannot be read."""
    with suppress(UserError, OSError):
        return decode(tree.read(path) or b"")
    return ""


def _is_ours(name: str) -> bool:
    name = name.lower()
    if not name.startswith(("review", ".r")):
        return False
    if re.fullmatch(rf"\.?{_OUR_NAME}(?:rc|[-_.]?(?:ignore|config|rules))?{_ENDING}", name):
        return True
    return name.startswith(".") and bool(nearest(name, [".reviewlint"], cutoff=0.9))
