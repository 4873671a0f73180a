"""Have the real OpenCode record transcripts against the loopback model.

`python -m tests.reflect.recording` writes what it then prints, scrubbed, into captures/.
"""

import json
import re
import subprocess
import tempfile
from pathlib import Path

from reviewlint.reflect.opencode_transcripts import LISTING
from tests.engines.mock_api import MockApi
from tests.engines.real_clis import BIN, MODELS, log_in
from tests.support.repos import start

CAPTURES = Path(__file__).with_name("captures")
# In two parts, so that no scanner takes this file or a capture for a leak.
TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF3hJ5"
FILE_CONTENT = "content_of_a_file = 1"
CORRECTION = "No, I told you before: use the logger, never print."


class OpenCode:
    def __init__(self, api, home, env):
        self._api = api
        self.env = {**env, **log_in(home, api.url), "HOME": str(home)}
        self.env["PATH"] = f"{BIN}:/usr/bin:/bin"

    def __call__(self, directory, *arguments, stdin=""):
        done = subprocess.run(
            [BIN / "opencode", *arguments],
            cwd=directory,
            env={**self.env, "PWD": str(directory)},
            input=stdin,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def converse(self, directory, prompt, *options, calls=()):
        self._api.calls, self._api.answer = list(calls), "Done."
        self(directory, "run", "--pure", "--model", MODELS["opencode"], *options, stdin=prompt)


def record(opencode, ours, theirs):
    """Two transcripts in one repository, and then one in another."""
    ours.commit({"src/app.py": f"{FILE_CONTENT}\n"})
    app = str(ours.root / "src/app.py")
    calls = [
        ("bash", {"command": "ls missing.txt", "description": "Look"}),
        ("read", {"filePath": app}),
        ("read", {"filePath": str(ours.root / "gone.py")}),
    ]
    prompt = f"Fix the login. The token is {TOKEN}"
    opencode.converse(ours.root, prompt, "--title", "Fix login", "--file", app, calls=calls)
    opencode.converse(ours.root, CORRECTION, "--continue")
    opencode.converse(ours.root / "src", "Do not print here either.", "--title", "Fix logout")
    opencode.converse(theirs.root, "Work on another project.", "--title", "Elsewhere")


def capture(scratch):
    home = scratch / "home"
    home.mkdir()
    with MockApi() as api:
        opencode = OpenCode(api, home, {})
        record(opencode, start(scratch, {}), start(scratch / "other", {"other.txt": "x\n"}))
        outputs = {"db": opencode(home, "db", "--pure", "--format", "json", LISTING)}
        for row in json.loads(outputs["db"]):
            outputs[row["id"]] = opencode(home, "export", "--pure", row["id"])
    for old in CAPTURES.glob("*.json"):
        old.unlink()
    for name, output in outputs.items():
        text = json.dumps(json.loads(output)).replace(TOKEN, "{token}")
        text = re.sub(f"/?{re.escape(str(scratch)[1:])}", "{scratch}", text)
        (CAPTURES / f"{name}.json").write_text(f"{text}\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        capture(Path(directory).resolve())
