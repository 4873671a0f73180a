"""The pull request that a command's options and environment name.

Each forge is imported only when chosen, since most runs of `check` need none.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click

from reviewlint.cli.options import choice, combined
from reviewlint.cli.running import change_request
from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError
from reviewlint.review.request import ReviewRequest

if TYPE_CHECKING:
    from reviewlint.forge.protocol import Forge

_MERGE_REQUEST = "CI_MERGE_REQUEST_IID"
# The options that say what to review.
_SELECTORS = ("staged", "commit", "from_rev", "worktree", "resume")

repository_options = combined(
    click.option(
        "--forge",
        type=choice("github", "gitlab"),
        help="Who hosts the pull request. [default: gitlab in GitLab CI, else github]",
    ),
    click.option("--repo", metavar="OWNER/NAME", help="Its repository. [default: the CI job's]"),
)


def implies_merge_request(environment: Environment, options: Mapping[str, Any]) -> bool:
    return bool(environment.get(_MERGE_REQUEST)) and not any(map(options.get, _SELECTORS))


def request_in_job(environment: Environment, options: dict[str, Any]) -> ReviewRequest:
    """A merge request's pipeline reviews that merge request, unless the options say otherwise."""
    request = change_request(environment, options)
    if not implies_merge_request(environment, options):
        return request
    from reviewlint.action.gitlab_job import for_merge_request

    return for_merge_request(request)


def gitlab_token(environment: Environment) -> str:
    """The job's own token cannot read or write notes."""
    return environment.get("GITLAB_TOKEN").strip()


def connect(environment: Environment, options: Mapping[str, Any]) -> Forge:
    """`options` hold --forge, --repo and --pr."""
    usual = "gitlab" if environment.get("GITLAB_CI") else "github"
    if (options["forge"] or usual) == "gitlab":
        return _connect_to_gitlab(environment, options["repo"], options["pr"])
    token = (environment.get("GITHUB_TOKEN") or environment.get("GH_TOKEN")).strip()
    return connect_to_github(environment, token, options["repo"], options["pr"])


def connect_to_github(
    environment: Environment, token: str, repository: str | None = None, number: int | None = None
) -> Forge:
    from reviewlint.action.event import read_event
    from reviewlint.forge.github.client import GitHubClient
    from reviewlint.forge.github.pull_request import PullRequest

    client = GitHubClient(token, environment)
    if not number and (pull := read_event(environment).pull_request):
        number = pull.number
    return PullRequest(client, repository or environment.get("GITHUB_REPOSITORY"), _named(number))


def _connect_to_gitlab(environment: Environment, project: str | None, number: int | None) -> Forge:
    from reviewlint.forge.gitlab.merge_request import MergeRequest
    from reviewlint.forge.gitlab.rest import GitLabClient

    client = GitLabClient(gitlab_token(environment), environment)
    if not number and (iid := environment.get(_MERGE_REQUEST)).isdecimal():
        number = int(iid)
    # In a fork's pipeline, the job's own project is not the one that has the merge request.
    usual = environment.get("CI_MERGE_REQUEST_PROJECT_PATH") or environment.get("CI_PROJECT_PATH")
    return MergeRequest(client, project or usual, _named(number))


def _named(number: int | None) -> int:
    if not number:
        raise UserError("no pull request is named. Pass --pr NUMBER.")
    return number
