"""Turn what people type in config and rule files into records, or say what is wrong."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from types import NoneType, UnionType
from typing import Annotated, Literal, TypeVar, Union, get_args, get_origin

import msgspec

from reviewlint.core.errors import UserError

Record = TypeVar("Record", bound=msgspec.Struct)

_ALIASES = {"med": "medium"}
_SWITCHES = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(
    ("false", "no", "off", "none"), False
)


def to_record(document: object, record: type[Record], where: str) -> Record:
    """Accept any letter case in choices, and one value where a list is expected."""
    try:
        return msgspec.convert(_tidy(document, record, where, ""), record, strict=False)
    except msgspec.ValidationError as error:
        problem = str(error).replace("`$.", "`").replace("Object missing", "missing")
        raise UserError(f"{where}: {problem}. Correct that value.") from None


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.0) -> str | None:
    return next(iter(get_close_matches(word, list(choices), 1, cutoff)), None)


def key_name(key: object) -> str:
    return re.sub(r"[- ]", "_", str(key).lower())


def _tidy(value: object, expected: object, where: str, key: str) -> object:
    origin, arguments = get_origin(expected), get_args(expected)
    if origin is Annotated:
        return _tidy(value, arguments[0], where, key)
    if origin in (Union, UnionType):
        options = [option for option in arguments if option is not NoneType]
        if options[0] is bool and options[1:]:  # a switch, or else a list
            word, *more = value if isinstance(value, list | tuple) and value else [value]
            switch = None if more else _SWITCHES.get(str(word).lower())
            return _tidy(value, options[1], where, key) if switch is None else switch
        return _tidy(value, options[0], where, key) if len(options) == 1 else value
    if origin is Literal:
        word = str(value).strip().lower()
        word = _ALIASES.get(word, word)
        if word not in arguments:
            raise UserError(f"{where}: `{key}` is {value!r}. Use one of {', '.join(arguments)}.")
        return word
    if origin is tuple:
        items = value if isinstance(value, list | tuple) else [value]
        return [_tidy(item, arguments[0], where, f"{key}[{n}]") for n, item in enumerate(items)]
    if origin is dict and isinstance(value, str | list | tuple):
        lines = value.strip().splitlines() if isinstance(value, str) else map(str, value)
        pairs = [line.partition(":") for line in lines if line.strip()]
        if not all(colon for _, colon, _ in pairs):
            raise UserError(f"{where}: write each of `{key}` like `Name: value`.")
        return {name.strip(): text.strip() for name, _, text in pairs}
    if isinstance(expected, type) and issubclass(expected, msgspec.Struct):
        return _tidy_fields(value, expected, where, key) if isinstance(value, dict) else value
    if expected is bool and isinstance(value, str):
        return _SWITCHES.get(value.lower(), value)
    return value


def _tidy_fields(
    table: dict[object, object], record: type[msgspec.Struct], where: str, parent: str
) -> dict[str, object]:
    types = record.__annotations__
    tidied: dict[str, object] = {}
    for key, value in table.items():
        name = key_name(key)
        full_name = f"{parent}.{name}" if parent else name
        if name == "$schema":
            continue
        if name not in types:
            hint = nearest(name, types)
            raise UserError(f"{where}: unknown key `{full_name}`. Did you mean `{hint}`?")
        if name in tidied:
            raise UserError(f"{where}: `{full_name}` is set twice. Keep one.")
        if value is not None:
            tidied[name] = _tidy(value, types[name], where, full_name)
    return tidied
