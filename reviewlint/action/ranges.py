"""The commits that an event asks to have reviewed, fetched as far as that takes."""

from contextlib import suppress

from msgspec import Struct

from reviewlint.action.event import WorkflowEvent
from reviewlint.core.errors import GitError, UserError
from reviewlint.git.fetching import Origin, basic_authorization
from reviewlint.git.repository import Project


class Range(Struct, frozen=True):
    # Policy is read from here. None stands for the whole history.
    base: str | None
    head: str
    # Says why the range is not the usual one.
    note: str | None = None


def range_of(event: WorkflowEvent, project: Project, token: str) -> Range:
    variable = project.environment.get
    authorization = basic_authorization("x-access-token", token)
    origin = Origin(project.require_repository(), variable("GITHUB_SERVER_URL"), authorization)
    try:
        if pull := event.pull_request:
            # Not the test merge that is checked out: comments need the head's own line numbers.
            return _connected(origin, pull.base.sha, pull.head.sha)
        if group := event.merge_group:
            return _connected(origin, group.base_sha, group.head_sha)
        if event.name == "push":
            return _pushed(origin, event, variable("GITHUB_SHA") or "HEAD")
    except GitError as error:
        raise UserError(f"{error} Check that the token has `contents: read`.") from None
    raise UserError(
        f"a `{event.name}` event names no change. Run on pull_request, merge_group or push, "
        "or set `scan: true`."
    )


def _connected(origin: Origin, base: str, head: str) -> Range:
    origin.connect(base, head)  # the review itself says so if they are unrelated
    return Range(base, head)


def _pushed(origin: Origin, event: WorkflowEvent, checked_out: str) -> Range:
    if event.deleted:
        return Range(checked_out, checked_out, f"This push deletes {event.ref}.")
    before, head = event.before, event.after
    is_first = not before.strip("0")
    if not is_first and not event.forced:
        return _connected(origin, before, head)
    push = "This is a first push" if is_first else "This is a force push"
    default = event.repository.default_branch if event.repository else ""
    # After a rebase, the old tip would bring in all that the default branch has gained since.
    tip = origin.branch_tip(default) if event.ref != f"refs/heads/{default}" else None
    if tip and origin.connect(tip, head):
        return Range(tip, head, f"{push}, so all that it adds to {default} is reviewed.")
    with suppress(GitError):  # the old tip may be gone
        if not is_first and origin.connect(before, head):
            return Range(before, head, f"{push}, reviewed from where it leaves the old tip.")
    origin.complete(head)
    return Range(
        None, head, f"{push} with no base, so every file is reviewed, under the default policy."
    )
