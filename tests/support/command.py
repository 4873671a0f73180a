"""Run the command with an empty environment and a throw-away home, in this process or its own."""

import io
import json
import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from reviewlint.cli.main import run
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

    def __call__(self, *args, stdin="", cwd=None, env=None, own_process=False, **options):
        """`options` are those of Popen, and need a process, as does a background review."""
        if own_process or options or "--detach" in args:
            return finish(self.start(*args, cwd=cwd, env=env, **options), stdin)
        streams = [io.TextIOWrapper(io.BytesIO(data)) for data in (stdin.encode(), b"", b"")]
        with (
            chdir(cwd or self.cwd),
            patch.dict(os.environ, {**self.env, **(env or {})}, clear=True),
            patch.multiple(sys, stdin=streams[0], stdout=streams[1], stderr=streams[2]),
            patch.object(tempfile, "tempdir", None),
        ):
            code = run([*map(str, args)])
        return _checked(code, *(stream.detach().getvalue() for stream in streams[1:]))

    def json(self, *args, **options):
        return self(*args, "--format", "json", **options)


def finish(process, stdin=""):
    try:
        out, err = process.communicate(stdin.encode(), timeout=120)
    finally:
        process.kill()
    return _checked(process.returncode, out, err)


def _checked(code, out, err):
    result = Result(code, (out or b"").decode(), (err or b"").decode())
    assert "Traceback" not in result.err, result.err
    return result
