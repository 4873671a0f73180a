"""The Action's inputs, which action.yml passes on as INPUT_* variables."""

import os
import shlex
from typing import Literal

from msgspec import Struct

from reviewlint.core.documents import to_record
from reviewlint.core.errors import UserError

_FLAGS = ("engine", "model", "base_url", "effort", "profile", "fail_on")


class Inputs(Struct, frozen=True, kw_only=True):
    engine: str = ""
    model: str = ""
    base_url: str = ""
    effort: str = ""
    profile: str = ""
    fail_on: str = ""
    args: str = ""
    without_key: Literal["fail", "static"] = "fail"
    scan: bool = False
    comments: bool = False
    upload_sarif: bool = False
    cache: bool = True
    label: str = ""

    @property
    def arguments(self) -> list[str]:
        """The inputs as a command line of `check` or `scan`. No shell sees it."""
        flags = [f"--{n.replace('_', '-')}={value}" for n in _FLAGS if (value := getattr(self, n))]
        try:
            return flags + shlex.split(self.args)
        except ValueError as error:
            raise UserError(f"the input `args` cannot be split: {error}. Fix its quotes.") from None


def read_inputs() -> Inputs:
    given = {name: _variable(name) for name in Inputs.__struct_fields__ if _variable(name)}
    return to_record(given, Inputs, "the Action's inputs")


def take_secret(name: str) -> str:
    """It leaves the environment, so that no program started from here inherits it."""
    return os.environ.pop(f"INPUT_{name.upper()}", "").strip()


def _variable(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper()}", "").strip()
