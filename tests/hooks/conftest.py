import fcntl
import os

import pytest

from tests.hooks.installing import RUNNERS, Installation
from tests.hooks.project import Project


@pytest.fixture(scope="session", params=RUNNERS)
def runner(request):
    return request.param


@pytest.fixture(scope="session")
def installation(runner, tmp_path_factory):
    """Made once for each runner, by whichever xdist worker comes first."""
    base = tmp_path_factory.getbasetemp()
    shared = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "hook-installation"
    shared.mkdir(exist_ok=True)
    installation = Installation(shared)
    with (shared / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        installation.install(runner)
    return installation


@pytest.fixture
def project(runner, installation, repo, run):
    """`repo`, with the runner's git hooks installed and the commit hook configured."""
    run.env |= installation.env
    project = Project(runner, installation, repo, run.env)
    project.set_up()
    return project
