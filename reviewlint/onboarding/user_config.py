"""Change settings in the user's config file, and leave the rest of it as it is."""

import re
from collections.abc import Mapping
from typing import Any

import tomlkit

from reviewlint.config.layers import read_toml, user_directory
from reviewlint.config.settings import ENGINE_DETAILS
from reviewlint.core.documents import key_name
from reviewlint.core.errors import UserError
from reviewlint.core.files import write_atomically
from reviewlint.core.text import decode


def save_engine(choice: Mapping[str, Any]) -> str:
    """Returns the file's path. A value that no longer holds stays in it as a comment."""
    file = (user_directory() / "config.toml").resolve()
    data = file.read_bytes() if file.exists() else b""
    before = {key_name(key): value for key, value in read_toml(data, str(file)).items()}
    another_engine = before.get("engine", choice["engine"]) != choice["engine"]
    changed = {name: value for name, value in choice.items() if before.get(name) != value}
    outdated = {
        *changed,
        *(name for name in ENGINE_DETAILS if another_engine and name not in choice),
    }
    text = decode(data)
    top, *tables = re.split(r"(?m)^(?=[ \t]*\[)", text, maxsplit=1)
    top = re.sub(
        r"(?m)^[ \t]*([\w-]+)[ \t]*=",
        lambda line: f"# {line[0]}" if key_name(line[1]) in outdated else line[0],
        top,
    )
    added = tomlkit.dumps(changed).replace("\n", "\r\n" if "\r\n" in text else "\n")
    edited = "".join([added, top, *tables]).encode()
    expected = {name: value for name, value in before.items() if name not in outdated} | changed
    try:
        is_sound = {key_name(k): v for k, v in read_toml(edited, str(file)).items()} == expected
    except UserError:
        is_sound = False
    if not is_sound:
        raise UserError(f"{file} cannot be edited safely. Put this in it by hand: {added}")
    if changed or outdated & before.keys():
        write_atomically(file, edited)
    return str(file)
