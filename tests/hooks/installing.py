"""Install this checkout's hooks with the real runners, as a user's config would."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.support.command import BIN, CHECKOUT
from tests.support.repos import Repo, git_environment

RUNNERS = ("pre-commit", "prek")
CONFIG = ".pre-commit-config.yaml"
_PACKAGED = (
    *("reviewlint", "rules", ".pre-commit-hooks.yaml"),
    *("pyproject.toml", "hatch_build.py", "README.md"),
)
# What pip and uv need to reach a package index.
_FOR_INSTALLERS = ("PIP_", "UV_", "SSL_", "REQUESTS_CA_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")


@dataclass(frozen=True)
class Installation:
    """A git snapshot of the working tree, and the runners' stores, under one directory."""

    directory: Path

    @property
    def env(self):
        return {
            "PRE_COMMIT_HOME": str(self.directory / "pre-commit"),
            "PREK_HOME": str(self.directory / "prek"),
        }

    def config(self, hooks="- id: reviewlint", top=""):
        entries = "".join(f"      {line}\n" for line in hooks.split("\n"))
        source = self.directory / "source"
        return f"{top}\nrepos:\n  - repo: {source}\n    rev: v0.0.0\n    hooks:\n{entries}"

    def install(self, runner):
        """Does nothing the second time."""
        done = self.directory / f"{runner}.done"
        if done.exists():
            return
        self._take_snapshot()
        project = Repo.init(self.directory / f"{runner}-project")
        project.stage({CONFIG: self.config()})
        passed_on = {k: v for k, v in os.environ.items() if k.upper().startswith(_FOR_INSTALLERS)}
        env = git_environment({**passed_on, **self.env, "HOME": str(Path.home())})
        env["PATH"] = f"{BIN}{os.pathsep}{env['PATH']}"
        del env["XDG_CONFIG_HOME"]  # where the installers' own settings may be
        command = [BIN / runner, "install-hooks"]
        result = subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        done.touch()

    def _take_snapshot(self):
        source = self.directory / "source"
        if source.exists():
            return
        snapshot = Repo.init(source)
        for name in _PACKAGED:
            if (CHECKOUT / name).is_dir():
                ignore = shutil.ignore_patterns("__pycache__")
                shutil.copytree(CHECKOUT / name, source / name, ignore=ignore)
            else:
                shutil.copy(CHECKOUT / name, source / name)
        snapshot.commit({})
        snapshot.git("tag", "v0.0.0")
