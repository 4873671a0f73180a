"""GitLab's REST API."""

from collections.abc import Iterator
from typing import TypeVar

import msgspec

from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError
from reviewlint.forge.exchange import ForgeClient, TooLarge

Record = TypeVar("Record")


class GitLabClient(ForgeClient):
    forge = "GitLab"
    token_variable = "GITLAB_TOKEN"
    url_variable = "CI_API_V4_URL"
    limit_prefix = "ratelimit"
    unprocessable_statuses = (400, 422)
    # It counts by the minute, and each thread takes a write of its own.
    unpaced_writes = 60

    def __init__(self, token: str, environment: Environment) -> None:
        super().__init__(token, environment.get(self.url_variable) or "https://gitlab.com/api/v4")

    def read(self, path: str, kind: type[Record]) -> Record:
        return self._as(kind, self.get(path))

    def read_all(self, path: str, kind: type[Record], page_size: int = 100) -> Iterator[Record]:
        """A short page need not be the last, since GitLab filters a page after cutting it."""
        offset = 0
        while True:
            query = f"?per_page={page_size}&page={offset // page_size + 1}"
            try:
                page, headers = self._exchange("GET", self._url + path + query, None)
            except TooLarge:
                if page_size == 1:
                    raise
                page_size = max(1, page_size // 10)
                continue
            yield from (self._as(kind, item) for item in self._as(list, page))
            # The link's own address is not used: behind a proxy it may name another host.
            if 'rel="next"' not in headers.get("link", ""):
                return
            offset += page_size

    def _as(self, kind: type[Record], content: object) -> Record:
        try:
            return msgspec.convert(content, kind)
        except msgspec.ValidationError as error:
            raise UserError(
                f"that is no answer of GitLab's API ({error}). Check {self.url_variable}."
            ) from None
