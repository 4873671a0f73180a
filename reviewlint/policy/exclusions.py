"""What a version of the policy excludes, read so leniently that no fault in it hides a glob."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, NamedTuple

from reviewlint.config.layers import pyproject_table, read_toml
from reviewlint.core.documents import key_name
from reviewlint.core.errors import UserError
from reviewlint.core.globs import check_globs, matches
from reviewlint.core.tree import Tree, directories_above, directory_of, path_inside
from reviewlint.policy.config_files import SHARED_FILES, config_files, our_part, text_of
from reviewlint.ruleset.layering import pack_files
from reviewlint.ruleset.loading import is_ocr_format
from reviewlint.ruleset.yaml_reader import read_yaml

# A key and its value, up to the next key or table, in TOML, YAML and JSON alike.
_KEY = r"""(?:^[ \t]*(?:- )?|[,{]\s*)["']?([\w-]+)["']?[ \t]*[=:]"""
_ENTRY = rf"(?ms){_KEY}(.*?)(?={_KEY}|^[ \t]*\[+[\w.]+\]|\Z)"
_ITEM = r"""#.*|"([^"\n]*)"|'([^'\n]*)'|(?!- )((?:\{[^}\n]*\}|[^\s,\[\]{}"'])+)"""


class _Globs(NamedTuple):
    excludes: tuple[str, ...]
    ignore_case: bool
    rule_files: tuple[str, ...]


class Exclusions:
    def __init__(self, tree: Tree, rule_files: Sequence[str] = ()) -> None:
        """`rule_files` are named from outside the tree, as by --rule."""
        self._tree = tree
        self._rule_files = rule_files
        self._globs_of = cache(lambda directory: list(self._read(directory)))
        self._globs_above = cache(
            lambda parent: [(d, g) for d in directories_above(parent) for g in self._globs_of(d)]
        )

    def covers(self, path: str) -> bool:
        return any(
            matches(globs.excludes, path[len(directory) :], ignore_case=globs.ignore_case)
            for directory, globs in self._globs_above(directory_of(path))
        )

    def _read(self, directory: str) -> Iterator[_Globs]:
        named = [] if directory else [*self._rule_files, *pack_files(self._tree)]
        for path in config_files(self._tree, directory):
            yield (globs := _globs_in(path, text_of(self._tree, path)))
            for reference in globs.rule_files:
                with suppress(UserError):
                    named.append(path_inside(directory, reference, path))
        yield from (_globs_in(path, text_of(self._tree, path)) for path in named)


@lru_cache(64)
def _globs_in(path: str, text: str) -> _Globs:
    name = path.rpartition("/")[2].lower()
    document = _parsed(name, text) if re.search("(?i)ex[cl]|rule\\b", text) else {}
    entries = document.items() if document is not None else _salvaged(name, text)
    values = [(key_name(key), v if isinstance(v, list) else [v]) for key, v in entries]
    excludes = (item for key, items in values if re.match("ex[cl]", key) for item in items)
    return _Globs(
        tuple(glob for glob in excludes if isinstance(glob, str) and _is_valid(glob)),
        name.endswith(".json") and is_ocr_format(document),
        tuple(str(item) for key, items in values if key == "rule" for item in items),
    )


def _parsed(name: str, text: str) -> Any:
    """None if the file does not parse."""
    with suppress(UserError, ValueError, RecursionError):
        if name in SHARED_FILES:
            document = pyproject_table(text.encode(), name)
        elif name.endswith(".toml"):
            document = pyproject_table(text.encode(), name) or read_toml(text.encode(), name)
        else:
            document = json.loads(text) if name.endswith(".json") else read_yaml(text, name)
        return document if isinstance(document, dict) else None
    return None


def _salvaged(name: str, text: str) -> Iterator[tuple[str, list[str]]]:
    for entry in re.finditer(_ENTRY, our_part(text) if name in SHARED_FILES else text):
        # In YAML, an indented `exclude` belongs to one rule.
        if not (name.endswith((".yaml", ".yml")) and entry[0].startswith((" ", "-", ",", "{"))):
            items = ("".join(groups) for groups in re.findall(_ITEM, entry[2]))
            yield entry[1], list(filter(None, items))


def _is_valid(glob: str) -> bool:
    with suppress(UserError):
        check_globs([glob], "")
        return True
    return False
