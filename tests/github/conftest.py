import pytest

from tests.github.hub import NUMBER, TOKEN, Hub
from tests.github.runner import Runner


@pytest.fixture
def hub(repo):
    """GitHub, which hosts `repo`. That is now on the pull request's branch."""
    repo.git("switch", "--quiet", "--create", "feature")
    server = Hub(repo)
    yield server
    server.close()


@pytest.fixture
def action(tmp_path, hub, run):
    """Runs the Action for an event, with `model` if the test has one."""
    return Runner(tmp_path, hub, run.env)


@pytest.fixture
def publish(hub, run):
    def publish_report(*args, report="last", env=None, **options):
        env = hub.env | {"GITHUB_TOKEN": TOKEN} | (env or {})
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
