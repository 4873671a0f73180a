import pytest

from tests.forges.lab import Lab
from tests.forges.stand_in import NUMBER, TOKEN
from tests.github.hub import Hub


@pytest.fixture(params=[Hub, Lab], ids=["github", "gitlab"])
def forge(request, repo):
    """Each forge in turn hosts `repo`. That is now on the pull request's branch."""
    repo.git("switch", "--quiet", "--create", "feature")
    server = request.param(repo)
    yield server
    server.close()


@pytest.fixture
def publish(forge, run):
    def publish_report(*args, report="last", env=None, **options):
        env = forge.env | {forge.token_variable: TOKEN} | (env or {})
        return run("publish", report, "--pr", NUMBER, *args, env=env, **options)

    return publish_report


@pytest.fixture
def push(repo, run, publish):
    """Commit files to the pull request, review it and publish the report."""

    def push_files(files, *args):
        if files:
            repo.commit(files)
        checked = run("check", "--from", "main", "--no-cache", *args)
        assert checked.code != 2, checked.err
        return publish()

    return push_files
