"""The Action's inputs, which action.yml passes on as INPUT_* variables."""

import shlex
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from reviewlint.core.documents import to_record
from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError

_SETTINGS = ("engine", "model", "base_url", "effort", "profile", "fail_on")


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
    api_key: str = ""
    github_token: str = ""

    @property
    def settings(self) -> dict[str, str]:
        return {name: value for name in _SETTINGS if (value := getattr(self, name))}

    @property
    def arguments(self) -> list[str]:
        """No shell sees them."""
        try:
            return shlex.split(self.args)
        except ValueError as error:
            raise UserError(f"the input `args` cannot be split: {error}. Fix its quotes.") from None


def take_inputs(environment: Environment) -> tuple[Inputs, Environment]:
    """The inputs leave the environment, so that no program inherits a secret among them."""
    variables = dict(environment.variables)
    given = {n: variables.pop(f"INPUT_{n.upper()}", "").strip() for n in Inputs.__struct_fields__}
    inputs = to_record({n: v for n, v in given.items() if v}, Inputs, "the Action's inputs")
    return inputs, replace(environment, variables=variables)
