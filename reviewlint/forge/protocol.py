"""What publishing needs of a pull request, whichever forge holds it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from reviewlint.core.errors import UserError


class Forbidden(UserError):
    """The token lacks a permission."""


class NotFound(UserError):
    """What was asked for is not there, or not for this token."""


class Unprocessable(UserError):
    """The forge refused what the request held."""


class Outage(UserError):
    """No usable answer came, so a write may or may not have happened."""


class Comment(NamedTuple):
    id: str
    body: str


class Remark(NamedTuple):
    writer: str
    body: str


class Thread(NamedTuple):
    id: str
    resolved: bool
    opening: Comment
    answers: Sequence[Remark] = ()


class InlineComment(NamedTuple):
    path: str
    lines: range
    body: str
    # What one click would put in place of the lines.
    suggestion: str | None


class Posted(NamedTuple):
    """A comment on a line that the forge's diff does not show is left out without a refusal."""

    comments: Sequence[InlineComment]
    refusal: Unprocessable | None = None


class Forge(Protocol):
    """Anyone can write a marker, so only what the token's own identity wrote is listed."""

    name: str
    # What a token needs to comment, and to resolve a thread.
    cannot_comment: str
    cannot_resolve: str
    # The format in which its CI best shows findings that could not be posted.
    log_format: str

    def head(self) -> str: ...
    def author(self) -> str: ...
    def may_write(self, user: str) -> bool: ...
    def own_comments(self) -> list[Comment]: ...
    def own_threads(self) -> list[Thread]: ...
    def add_threads(self, head: str, comments: Sequence[InlineComment]) -> Posted: ...
    def add_comment(self, body: str) -> None: ...
    def edit_comment(self, comment: Comment, body: str) -> None: ...
    def edit_thread(self, thread: Thread, body: str) -> None: ...
    def set_resolved(self, thread: Thread, resolved: bool) -> None: ...
