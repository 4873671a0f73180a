import pytest

from tests.reflect.playback import Playback


@pytest.fixture
def opencode(tmp_path, repo, run):
    """An `opencode`, first on PATH, that prints what the real one printed."""
    playback = Playback(tmp_path.resolve())
    run.env["PATH"] = f"{playback.directory}:{run.env['PATH']}"
    return playback
