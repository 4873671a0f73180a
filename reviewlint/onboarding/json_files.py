"""Edit another tool's JSON settings, and keep what is there."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from reviewlint.core.errors import UserError
from reviewlint.core.files import write_atomically
from reviewlint.core.text import decode


@contextmanager
def edited_json(file: Path) -> Iterator[Any]:
    text = decode(file.read_bytes()) if file.exists() else ""
    try:
        document = json.loads(text.strip() or "{}")
    except ValueError as error:
        raise UserError(
            f"{file} is not plain JSON ({error}). Take out its comments, or mend it."
        ) from None
    before = json.dumps(document)
    try:
        yield document
    except (AttributeError, TypeError):
        raise UserError(
            f"{file} does not have the usual shape. Mend it, and run this again."
        ) from None
    if json.dumps(document) != before:
        indent = re.search(r"\n([ \t]+)", text)
        edited = json.dumps(document, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        write_atomically(file, edited.replace("\n", "\r\n" if "\r\n" in text else "\n").encode())
