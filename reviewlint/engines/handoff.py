"""The calling agent answers: requests go into files, and `reviewlint submit` stores replies."""

import re
from pathlib import Path

from reviewlint.core.errors import UserError
from reviewlint.core.files import write_atomically
from reviewlint.core.report import PendingRequest
from reviewlint.core.text import decode
from reviewlint.engines.base import (
    Engine,
    EngineError,
    EngineOptions,
    EngineStatus,
    Failure,
    Reply,
    Request,
)

_ID_LENGTH = 12


class Handoff:
    """Answers are not part of the reply cache: nothing evicts them, and --no-cache keeps them."""

    endpoint = None
    host = None

    def __init__(self, state_dir: Path) -> None:
        self._directory = state_dir / "handoff"

    def complete(self, request: Request, timeout: float) -> Reply:
        name = request.id[:_ID_LENGTH]
        if (answer := self._answer_file(name)).exists():
            return Reply(decode(answer.read_bytes()))
        ending = f"Pass that JSON object on standard input to `reviewlint submit {name}`."
        opening = f"<!-- reply: {request.schema_name} -->"
        text = f"{opening}\n{request.system}\n\n{request.prompt}\n{ending}\n"
        write_atomically(self.request_file(name), text.encode())
        waiting = f"waiting for the answer to request {name}"
        pending = PendingRequest(name, str(self.request_file(name)))
        raise EngineError(Failure.PENDING, waiting, pending=pending)

    def close(self) -> None:
        """Nothing is ever in flight."""

    def request_file(self, name: str) -> Path:
        return self._directory / "requests" / f"{name}.md"

    def expected_reply(self, name: str) -> str:
        """The key that the reply to a request must have."""
        if re.fullmatch(r"[0-9a-f]+", name) and (file := self.request_file(name)).exists():
            text = decode(file.read_bytes())
            if kind := re.match(r"<!-- reply: (\w+) -->", text):
                return kind[1]
        raise UserError(
            f"there is no request `{name}`. Run the review with `--engine handoff` to list them."
        )

    def store_answer(self, name: str, answer: bytes) -> None:
        write_atomically(self._answer_file(name), answer)

    def _answer_file(self, name: str) -> Path:
        return self._directory / "answers" / f"{name}.json"


def create(options: EngineOptions) -> Engine:
    if options.model:
        raise UserError(
            "the handoff engine takes no model, since the caller answers. Drop --model."
        )
    if options.state_dir is None:
        raise UserError("the handoff engine keeps its requests in a git directory. Run `git init`.")
    return Handoff(options.state_dir)


def status(options: EngineOptions, *, models: bool) -> EngineStatus:
    return EngineStatus(
        name="handoff",
        state="ready",
        detail="the coding agent that runs reviewlint does the review",
        destination="that agent's provider",
    )
