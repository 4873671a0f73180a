"""Run the installed command with an empty environment and a throw-away home."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support.repos import git_environment

BIN = Path(sys.executable).parent
REVIEWLINT = str(BIN / "reviewlint")
CHECKOUT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)

    @property
    def findings(self):
        return self.json["findings"]

    @property
    def places(self):
        return {(finding["path"], finding["start_line"]) for finding in self.findings}

    @property
    def files(self):
        """Each file's reason, or its status if it has none."""
        return {file["path"]: file["reason"] or file["status"] for file in self.json["files"]}


class Command:
    def __init__(self, scratch: Path, cwd: Path):
        self.cwd = cwd
        self.home = scratch / "home"
        self.temp = scratch / "temp"
        self.config_dir = self.home / ".config" / "reviewlint"
        self.config_dir.mkdir(parents=True, exist_ok=True)
        self.temp.mkdir(exist_ok=True)
        self.env = git_environment(
            {
                "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
                "HOME": str(self.home),
                "XDG_CONFIG_HOME": str(self.home / ".config"),
                "TMPDIR": str(self.temp),
                "GIT_CEILING_DIRECTORIES": str(scratch),
                "REVIEWLINT_DEBUG": "1",
            }
        )

    def start(self, *args, cwd=None, env=None, **options):
        return subprocess.Popen(
            [REVIEWLINT, *map(str, args)],
            cwd=cwd or self.cwd,
            env={**self.env, **(env or {})},
            **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            | options,
        )

    def __call__(self, *args, stdin="", **options):
        return finish(self.start(*args, **options), stdin)

    def json(self, *args, **options):
        return self(*args, "--format", "json", **options)


def finish(process, stdin=""):
    try:
        out, err = process.communicate(stdin.encode(), timeout=120)
    finally:
        process.kill()
    result = Result(process.returncode, (out or b"").decode(), (err or b"").decode())
    assert "Traceback" not in result.err, result.err
    return result
