import signal

import pytest

from reviewlint.llm import patience
from tests.engines.desk import Desk
from tests.support.command import Command
from tests.support.model import Model
from tests.support.repos import start


@pytest.fixture
def repo(tmp_path):
    """A repository with one commit on `main`."""
    return start(tmp_path, {})


@pytest.fixture
def run(tmp_path):
    """The installed command, started in `repo`."""
    return Command(tmp_path, tmp_path / "repo")


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path.resolve())


@pytest.fixture
def model(run):
    """A loopback model, which `run` now uses through the `openai` engine."""
    server = Model()
    run.env |= server.env
    yield server
    server.close()


@pytest.fixture
def impatient(monkeypatch):
    """An outage is given up on after three attempts, in this process."""
    monkeypatch.setattr(patience, "OUTAGE_SECONDS", 1.7)


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
