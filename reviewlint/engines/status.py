"""What `reviewlint engines` and `init` know about an engine."""

from typing import Literal

from msgspec import Struct

PROBE_SECONDS = 5.0

# `installed` means that nothing is missing, but whether the engine can answer is not known.
State = Literal["ready", "installed", "logged out", "too old", "not installed", "not set up"]


class EngineStatus(Struct, frozen=True, kw_only=True):
    name: str
    state: State
    # One line: a version, or what to do next.
    detail: str
    # Where code would be sent.
    destination: str
    # Empty unless asked for.
    models: tuple[str, ...] = ()

    @property
    def usable(self) -> bool:
        return self.state in ("ready", "installed")
