"""Events as GitHub delivers them: the payload, and what actions/checkout would check out."""

from dataclasses import dataclass

from tests.github.hub import NUMBER, REPOSITORY

ZEROS = "0" * 40


@dataclass(frozen=True)
class Event:
    name: str
    ref: str
    sha: str
    payload: dict
    actor: str = "mona"


def _repository(name=REPOSITORY):
    owner, _, short = name.partition("/")
    return {
        "id": len(name),
        "name": short,
        "full_name": name,
        "owner": {"login": owner, "type": "User"},
        "private": True,
        "fork": name != REPOSITORY,
        "default_branch": "main",
    }


def _event(name, ref, sha, payload, actor="mona"):
    common = {"repository": _repository(), "sender": {"login": actor, "type": "User"}}
    return Event(name, ref, sha, payload | common, actor)


def _merged(repo, ref):
    """Merge `feature` into `main` under another ref, as GitHub does behind the scenes."""
    repo.git("switch", "--quiet", "--detach", "main")
    repo.git("merge", "--quiet", "--no-ff", "--message", "Merge", "feature")
    repo.git("update-ref", ref, "HEAD")
    repo.git("switch", "--quiet", "feature")
    return repo.git("rev-parse", ref)


def pull_request(repo, *, name="pull_request", fork=False, actor="mona", **fields):
    base, head = repo.git("rev-parse", "main", "feature").split()
    head_repository = _repository("visitor/shop" if fork else REPOSITORY)
    pull = {
        "number": NUMBER,
        "state": "open",
        "title": "Add a listing",
        "body": None,
        "draft": False,
        "user": {"login": actor},
        "base": {"label": "octo:main", "ref": "main", "sha": base, "repo": _repository()},
        "head": {"label": "octo:feature", "ref": "feature", "sha": head, "repo": head_repository},
        **fields,
    }
    payload = {"action": "synchronize", "number": pull["number"], "pull_request": pull}
    payload |= {"before": base, "after": head}
    if name == "pull_request_target":
        return _event(name, "refs/heads/main", base, payload, actor)
    ref = f"refs/pull/{pull['number']}/merge"
    return _event(name, ref, _merged(repo, ref), payload, actor)


def merge_group(repo):
    base = repo.git("rev-parse", "main")
    ref = f"refs/heads/gh-readonly-queue/main/pr-{NUMBER}-{base}"
    head = _merged(repo, ref)
    group = {"head_sha": head, "head_ref": ref, "base_sha": base, "base_ref": "refs/heads/main"}
    return _event("merge_group", ref, head, {"action": "checks_requested", "merge_group": group})


def push(repo, ref, before, *, forced=False, deleted=False):
    after = ZEROS if deleted else repo.git("rev-parse", ref)
    sha = repo.git("rev-parse", "main" if deleted else f"{ref}^{{commit}}")
    payload = {
        "ref": ref,
        "before": before,
        "after": after,
        "created": before == ZEROS,
        "deleted": deleted,
        "forced": forced,
        "base_ref": None,
        "commits": [],
        "head_commit": None if deleted else {"id": sha, "message": "Change"},
        "pusher": {"name": "mona", "email": "mona@example.invalid"},
    }
    return _event("push", "refs/heads/main" if deleted else ref, sha, payload)


def schedule(repo):
    sha = repo.git("rev-parse", "main")
    return _event("schedule", "refs/heads/main", sha, {"schedule": "0 3 * * 1"})
