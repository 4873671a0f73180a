"""The failure that a user can put right."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """reviewlint cannot run. The message names the cause and the next step."""


class GitError(UserError):
    """A git command failed. The message holds what it said."""


class PolicyError(UserError):
    """A fault that an edit to one of `files` can mend: the faulty one, then those that name it."""

    def __init__(self, message: str, *files: str) -> None:
        super().__init__(message)
        self.files = files


@contextmanager
def blaming(*files: str) -> Iterator[None]:
    try:
        yield
    except GitError:
        raise
    except UserError as error:
        inner = error.files if isinstance(error, PolicyError) else ()
        raise PolicyError(str(error), *inner, *files) from None
