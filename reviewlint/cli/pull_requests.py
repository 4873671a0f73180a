"""The pull request that a command's options and environment name."""

from reviewlint.action.event import read_event
from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError
from reviewlint.forge.github.client import GitHubClient
from reviewlint.forge.github.pull_request import PullRequest
from reviewlint.forge.protocol import Forge


def connect(environment: Environment, repository: str | None, number: int | None) -> Forge:
    token = (environment.get("GITHUB_TOKEN") or environment.get("GH_TOKEN")).strip()
    client = GitHubClient(token, environment)
    repository = repository or environment.get("GITHUB_REPOSITORY")
    return PullRequest(client, repository, number or _number_in_event(environment))


def _number_in_event(environment: Environment) -> int:
    if pull := read_event(environment).pull_request:
        return pull.number
    raise UserError("no pull request is named. Pass --pr NUMBER.")
