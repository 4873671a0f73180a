import pytest

from tests.github.hub import Hub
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
