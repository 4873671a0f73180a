"""What a job in a GitLab merge request pipeline asks to have reviewed."""

from msgspec.structs import replace

from reviewlint.core.environment import Environment
from reviewlint.core.errors import GitError, UserError
from reviewlint.git.fetching import Origin, basic_authorization
from reviewlint.git.repository import Project
from reviewlint.review.request import ReviewRequest


def for_merge_request(request: ReviewRequest) -> ReviewRequest:
    """With the merge request's range and description."""
    if request.settings.get("config_from") == "head":
        raise UserError(
            "a merge request is judged by its target's policy. Drop --config-from, "
            "or name the range with --from."
        )
    base, head = _fetched_ends(request.project)
    variable = request.project.environment.get
    texts = (variable(f"CI_MERGE_REQUEST_{name}") for name in ("TITLE", "DESCRIPTION"))
    return replace(
        request,
        selection=replace(request.selection, mode="range", from_rev=base, to_rev=head),
        settings={**request.settings, "config_from": "base"},
        description="\n\n".join(texts),
    )


def _fetched_ends(project: Project) -> tuple[str, str]:
    """Not DIFF_BASE_SHA: by branching from an old commit, an author could choose the policy."""
    environment = project.environment
    # A merged-results pipeline checks out a test merge, but comments need the head's own lines.
    head = environment.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA")
    head = head or _required(environment, "CI_COMMIT_SHA")
    branch = _required(environment, "CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
    target, cure = _target_project(project)
    try:
        base = environment.get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA") or target.branch_tip(branch)
        if not base:
            raise UserError(f"the target branch {branch} is gone. Choose another for this request.")
        target.connect(base, head)  # the review itself says so if they are unrelated
    except GitError as error:
        raise UserError(f"the merge request's target cannot be fetched: {error} {cure}") from None
    return base, head


def _target_project(project: Project) -> tuple[Origin, str]:
    """With what to do if it cannot be read. It holds the head too, even that of a fork."""
    environment, repository = project.environment, project.require_repository()
    if environment.get("CI_PROJECT_ID") == environment.get("CI_MERGE_REQUEST_PROJECT_ID"):
        return Origin(repository), "Check that the job can fetch from `origin`."
    # In a fork, `origin` has a branch of the target's name, with any policy that the author likes.
    url = f"{_required(environment, 'CI_MERGE_REQUEST_PROJECT_URL')}.git"
    authorization = basic_authorization("gitlab-ci-token", environment.get("CI_JOB_TOKEN"))
    cure = "Run the pipeline in the target project, or add this fork to its job token allowlist."
    return Origin(repository, url, authorization, remote=url), cure


def _required(environment: Environment, name: str) -> str:
    if not (value := environment.get(name)):
        raise UserError(f"{name} is not set. Name the range with --from and --to.")
    return value
