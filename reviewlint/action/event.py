"""The event that started a workflow run."""

from pathlib import Path

import msgspec
from msgspec import Struct

from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError

_DEPENDABOT = "dependabot[bot]"


class _Repository(Struct):
    full_name: str = ""
    default_branch: str = ""


class _End(Struct):
    sha: str
    # None once a fork is deleted.
    repo: _Repository | None = None


class _PullRequest(Struct):
    number: int
    base: _End
    head: _End
    title: str = ""
    body: str | None = None


class _MergeGroup(Struct):
    base_sha: str
    head_sha: str


class WorkflowEvent(Struct):
    """The parts of GitHub's payloads that are read here, and the event's name."""

    name: str = ""
    actor: str = ""
    repository: _Repository | None = None
    pull_request: _PullRequest | None = None
    merge_group: _MergeGroup | None = None
    ref: str | None = None
    before: str = ""
    after: str = ""
    forced: bool = False
    deleted: bool = False

    @property
    def description(self) -> str:
        pull = self.pull_request
        return f"{pull.title}\n\n{pull.body or ''}" if pull else ""

    @property
    def gets_no_secrets(self) -> bool:
        """GitHub withholds them from Dependabot, and from a fork's `pull_request`."""
        pull = self.pull_request
        from_fork = pull is not None and pull.head.repo != pull.base.repo
        by_dependabot = self.actor == _DEPENDABOT
        return by_dependabot or (from_fork and self.name != "pull_request_target")


def read_event(environment: Environment) -> WorkflowEvent:
    """Outside a workflow, an event that names nothing."""
    if not (path := environment.get("GITHUB_EVENT_PATH")):
        return WorkflowEvent()
    try:
        event = msgspec.json.decode(Path(path).read_bytes(), type=WorkflowEvent)
    except msgspec.DecodeError as error:
        raise UserError(f"{path} is no event payload ({error}). Check GITHUB_EVENT_PATH.") from None
    event.name, event.actor = map(environment.get, ("GITHUB_EVENT_NAME", "GITHUB_ACTOR"))
    return event
