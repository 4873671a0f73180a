"""What every engine takes, returns and raises."""

from enum import Enum
from pathlib import Path
from typing import Any, Literal, Protocol

from msgspec import Struct

from reviewlint.core.environment import Environment
from reviewlint.core.report import PendingRequest
from reviewlint.core.secrets import mask
from reviewlint.core.text import one_line


class EngineOptions(Struct, frozen=True, kw_only=True):
    """The user's choices. None of them can come from a repository."""

    name: str
    environment: Environment
    model: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    command: str | None = None
    connect_timeout: float = 10.0
    # Where `handoff` keeps requests and answers; None outside a repository.
    state_dir: Path | None = None
    reasoning_effort: str = "medium"
    reasoning_is_chosen: bool = False


class Request(Struct, frozen=True, kw_only=True):
    # The same for the same question, whatever the nonce or the commit subjects.
    id: str
    # The part that requests share, which a provider may cache.
    system: str
    # The user's and the model's, in turn. The first begins with fixed text, and for a marker
    # engine the last ends with the marker instructions.
    messages: tuple[str, ...]
    schema: dict[str, Any]
    # The one key that a reply must have, such as "findings".
    schema_name: str

    @property
    def prompt(self) -> str:
        """For an engine that takes a single text. A later round's begins with an earlier one's."""
        labelled = (
            f"# Your reply\n{text}" if n % 2 else text for n, text in enumerate(self.messages)
        )
        return "\n\n".join(labelled)

    @property
    def chat(self) -> list[dict[str, str]]:
        roles = ("user", "assistant")
        return [{"role": roles[n % 2], "content": text} for n, text in enumerate(self.messages)]


class Reply(Struct, frozen=True):
    # The whole answer: JSON from an engine that takes a schema, otherwise text with markers.
    text: str
    # Includes `cached_tokens`. Zero if the engine does not say.
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cost: float | None = None


class Failure(Enum):
    """Why a request failed, which decides what the pipeline does next."""

    OUTAGE = "429, 5xx or a broken connection: retry"
    TIMEOUT = "no reply in time: retry once"
    UNREACHABLE = "no connection at all: retry briefly, then stop the run"
    FATAL = "a bad key, billing, an unknown model or an unusable CLI: stop the run"
    ADAPTED = "the server refused an option that the engine now leaves out: retry at once"
    TOO_LONG = "the prompt or the reply did not fit: split the group"
    INVALID = "the reply breaks the contract: ask once for a repair"
    REJECTED = "this request was refused: fail it"
    PENDING = "handoff has no answer yet"
    CANCELLED = "the run was stopped"

    @property
    def is_outage(self) -> bool:
        return self in (Failure.OUTAGE, Failure.TIMEOUT, Failure.UNREACHABLE)


class EngineError(Exception):
    """A request failed. The message is one masked line that says why, and what to do."""

    def __init__(
        self,
        failure: Failure,
        message: str,
        *,
        retry_after: float | None = None,
        spent: Reply | None = None,
        pending: PendingRequest | None = None,
    ) -> None:
        super().__init__(one_line(mask(message[:10_000]), 500))
        self.failure = failure
        self.retry_after = retry_after
        # Tokens that were paid for all the same.
        self.spent = spent
        self.pending = pending


class Engine(Protocol):
    """Safe to call from several threads.

    Building one is cheap: it starts no process and imports no HTTP client. It raises UserError
    if the key, the model or the program is missing.
    """

    @property
    def endpoint(self) -> str | None:
        """The URL or command that decides who answers, for the cache key."""

    @property
    def host(self) -> str | None:
        """For an API, where the code goes."""

    def complete(self, request: Request, timeout: float) -> Reply:
        """Make one attempt, and return or raise EngineError within `timeout` seconds."""

    def close(self) -> None:
        """End every attempt and connection now, and refuse new ones, with Failure.CANCELLED."""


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
