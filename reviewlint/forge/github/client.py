"""GitHub's REST and GraphQL APIs."""

from typing import Any

from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError
from reviewlint.core.http import Response
from reviewlint.core.text import one_line
from reviewlint.forge.exchange import ForgeClient
from reviewlint.forge.protocol import Forbidden


class GitHubClient(ForgeClient):
    forge = "GitHub"
    token_variable = "GITHUB_TOKEN"
    url_variable = "GITHUB_API_URL"
    accept = "application/vnd.github+json"
    limit_prefix = "x-ratelimit"
    unprocessable_statuses = (422,)

    def __init__(self, token: str, environment: Environment) -> None:
        super().__init__(token, environment.get(self.url_variable) or "https://api.github.com")
        self._graphql_url = (
            environment.get("GITHUB_GRAPHQL_URL") or f"{self._url.removesuffix('/v3')}/graphql"
        )

    def graphql(self, query: str, **variables: object) -> Any:
        if query.startswith("mutation"):
            self._pace()
        content = {"query": query, "variables": variables}
        answer = self._exchange("POST", self._graphql_url, content).content
        if error := _graphql_error(answer):
            kind = error.get("type")
            problem = f"GitHub answered: {one_line(str(error.get('message')), 300).rstrip('.')}."
            if kind in ("FORBIDDEN", "INSUFFICIENT_SCOPES"):
                raise Forbidden(problem)
            raise UserError(f"{problem} Check the repository, the pull request and the token.")
        if not isinstance(answer, dict) or "data" not in answer:
            raise UserError("that is no GraphQL answer. Check GITHUB_GRAPHQL_URL.")
        return answer["data"]

    def _is_rate_limited(self, response: Response, answer: Any) -> bool:
        forbidden_for_now = response.status == 403 and (
            "retry-after" in response.headers
            or self._is_used_up(response.headers)
            or b"rate limit" in response.body
        )
        graphql_limit = str(_graphql_error(answer).get("type")).startswith("RATE_LIMIT")
        return super()._is_rate_limited(response, answer) or forbidden_for_now or graphql_limit


def _graphql_error(answer: Any) -> dict[str, Any]:
    """GraphQL reports failures with status 200."""
    match answer:
        case {"errors": [dict(error), *_]}:
            return error
    return {}
