import os

import pytest

from tests.engines.desk import ANSWER
from tests.engines.mock_api import MockApi
from tests.engines.real_clis import BIN, log_in


@pytest.fixture
def api(desk):
    """The mock API, with the real CLIs on PATH and logged in to it."""
    assert BIN.is_dir(), "run tests/engines/install.sh first"
    with MockApi() as api:
        api.answer = ANSWER
        desk.env |= log_in(desk.home, api.url)
        desk.env["PATH"] = os.pathsep.join([str(BIN), desk.env["PATH"]])
        yield api
