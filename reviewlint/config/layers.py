"""Combine settings: flags, then variables, then the repository's file, then the user's."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from platformdirs import user_config_path

from reviewlint.config.settings import ENGINE_DETAILS, USER_ONLY, AutoDesignReview, Settings
from reviewlint.core.documents import key_name, nearest, to_record
from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError, blaming
from reviewlint.core.globs import check_globs
from reviewlint.core.regexes import check_regex
from reviewlint.core.text import decode
from reviewlint.core.tree import DiskTree, Tree

REPOSITORY_CONFIG = ".reviewlint/config.toml"
PYPROJECT = "pyproject.toml"
_PREFIX = "REVIEWLINT_"
_TABLE = "auto_design_review"


class Layer(NamedTuple):
    values: dict[str, Any]
    # Where the layer's file settings start from. None is the working directory.
    tree: Tree | None = None
    # The file in that tree that holds the values.
    file: str = ""


def user_directory() -> Path:
    return user_config_path("reviewlint", appauthor=False)


def flag_layer(flags: Mapping[str, object]) -> Layer:
    given = {name: value for name, value in flags.items() if value is not None and value != ()}
    return Layer(_validated(given, "the options"))


def environment_layer(environment: Environment) -> Layer:
    names = {f"{_PREFIX}{name.upper()}": name for name in Settings.__struct_fields__}
    table = {
        f"{_PREFIX}{_TABLE}_{name}".upper(): name for name in AutoDesignReview.__struct_fields__
    }
    values: dict[str, Any] = {}
    for variable, value in environment.variables.items():
        if not variable.startswith(_PREFIX) or not value.strip():
            continue
        if variable in table:
            one = _validated({_TABLE: {table[variable]: value}}, variable)
            values.setdefault(_TABLE, {}).update(one[_TABLE])
        elif variable in names:
            values |= _validated({names[variable]: value.strip()}, variable)
        elif meant := nearest(variable, names, cutoff=0.92):
            # Users keep their own variables under this prefix too, so only a near miss is refused.
            raise UserError(f"unknown variable {variable}. Did you mean {meant}?")
    return Layer(values)


def user_tree() -> DiskTree:
    return DiskTree(user_directory(), follow_links=True)


def user_layer(tree: Tree) -> Layer:
    where = tree.name("config.toml")
    return Layer(_validated(read_toml(tree.read("config.toml") or b"", where), where), tree)


def repository_layer(tree: Tree) -> Layer:
    with blaming(REPOSITORY_CONFIG):
        if (data := tree.read(REPOSITORY_CONFIG)) is not None:
            where = tree.name(REPOSITORY_CONFIG)
            return Layer(_policy_values(read_toml(data, where), where), tree, REPOSITORY_CONFIG)
    with blaming(PYPROJECT):
        data, name = tree.read(PYPROJECT) or b"", tree.name(PYPROJECT)
        if "reviewlint" in decode(data) and (table := pyproject_table(data, name)) is not None:
            return Layer(_policy_values(table, f"[tool.reviewlint] in {name}"), tree, PYPROJECT)
    return Layer({}, tree)


def _policy_values(table: Any, where: str) -> dict[str, Any]:
    values = _validated(table, where)
    for key in (*values, *(f"{_TABLE}.{name}" for name in values.get(_TABLE, ()))):
        if key in USER_ONLY:
            raise UserError(
                f"{where}: a repository cannot set `{key}`, since only the user decides where code "
                f"goes. Use a flag, {_PREFIX}{key.replace('.', '_').upper()}, "
                f"or the user's config, {user_directory() / 'config.toml'}."
            )
    return values


def combine(*layers: Layer) -> Settings:
    """The first layer wins. `rule` and `exclude` add up instead: read those from each layer."""
    saved: dict[str, Any] = {}
    values: dict[str, Any] = {}
    for layer in reversed(layers):
        chosen = layer.values.get("engine", "").lower()
        if chosen and saved.get("engine", chosen).lower() != chosen:
            # What the user's file says about its own engine must not reach another.
            values = {
                k: v for k, v in values.items() if k not in ENGINE_DETAILS or v != saved.get(k)
            }
        saved = layer.values if layer.tree and chosen else saved
        for name, value in layer.values.items():
            values[name] = {**values.get(name, {}), **value} if name == _TABLE else value
    if values.get("engine", "").lower() == "handoff" and "model" not in layers[0].values:
        values.pop("model", None)  # it was named for some other engine
    return msgspec.convert(values, Settings)


def user_settings(flags: Mapping[str, object], environment: Environment) -> Settings:
    """Without the repository's layer: for what only the user may decide."""
    return combine(flag_layer(flags), environment_layer(environment), user_layer(user_tree()))


def pyproject_table(data: bytes, where: str) -> Any:
    """[tool.reviewlint], or None."""
    tools = read_toml(data, where).get("tool")
    return tools.get("reviewlint") if isinstance(tools, dict) else None


def read_toml(data: bytes, where: str) -> dict[str, Any]:
    if not data:
        return {}
    import tomllib

    try:
        return tomllib.loads(decode(data))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        twice = "overwrite" in str(error) or "twice" in str(error)
        cure = (
            "A key is set twice: keep one." if twice else 'Write `key = "value"`, text in quotes.'
        )
        raise UserError(f"{where}: not valid TOML: {error}. {cure}") from None


def _validated(table: Any, where: str) -> dict[str, Any]:
    """The settings that `table` holds, checked and in their proper types."""
    settings = to_record(table, Settings, where)
    check_globs(settings.exclude, where)
    check_globs(() if isinstance(settings.conventions, bool) else settings.conventions, where)
    for name, text in settings.headers.items():
        if not re.fullmatch(r"[\w-]+", name, re.ASCII) or not re.fullmatch(
            r"[!-~]([ -~]*[!-~])?", text
        ):
            raise UserError(
                f"{where}: one of `headers` is empty, or has odd characters. Correct it."
            )
    values = {key_name(key): value for key, value in table.items()}
    given = {name: getattr(settings, name) for name in values}
    if _TABLE in given:
        given[_TABLE] = {key_name(k): getattr(given[_TABLE], key_name(k)) for k in values[_TABLE]}
        for name, value in given[_TABLE].items():
            if name.endswith("_paths"):
                check_globs(value, f"{where}: `{name}`")
            for expression in value if name.endswith("_patterns") else ():
                check_regex(expression, f"{where}: `{name}`")
    return given
