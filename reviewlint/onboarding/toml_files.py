"""Edit a TOML file that people also edit, and keep their comments and line endings."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit

from reviewlint.config.layers import read_toml
from reviewlint.core.files import write_atomically
from reviewlint.core.text import decode


@contextmanager
def edited_toml(file: Path, if_new: str = "") -> Iterator[Any]:
    data = file.read_bytes() if file.exists() else if_new.encode()
    read_toml(data, str(file))  # for its message, if the file is broken
    text = decode(data)
    yield (document := tomlkit.parse(text.replace("\r\n", "\n")))
    edited = document.as_string().replace("\n", "\r\n" if "\r\n" in text else "\n")
    if edited != text:
        write_atomically(file, edited.encode())
