"""What git makes of a set of .gitattributes files."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from reviewlint.core.environment import Environment
from reviewlint.git.process import nul_joined, text_records
from reviewlint.git.repository import Project
from reviewlint.git.workspace import open_workspace

_ALONE = (("core.attributesFile", os.devnull), ("core.ignoreCase", "false"))


def check_attributes(
    environment: Environment, files: Mapping[str, str], names: Sequence[str], paths: Iterable[str]
) -> dict[str, dict[str, str]]:
    """By path, the names that are specified: "set", "unset" or a value.

    It is asked in a blank repository, so that the user's own attribute files have no say.
    """
    with (
        tempfile.TemporaryDirectory() as empty,
        open_workspace(Project(Path(empty), None, environment)) as blank,
    ):
        entries = (f"100644 {blank.store(text.encode())}\t{path}" for path, text in files.items())
        blank.update_index("--add --index-info", [entry.encode() for entry in entries])
        alone = blank.git.with_settings(_ALONE)
        answers = alone.with_env(GIT_ATTR_NOSYSTEM="1").run(
            *("check-attr", "--cached", "-z", "--stdin", *names),
            stdin=nul_joined(path.encode() for path in paths),
        )
    fields = iter(text_records(answers))
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for path, name, value in zip(fields, fields, fields, strict=True):
        if value != "unspecified":
            found[path][name] = value
    return found
