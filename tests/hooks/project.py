"""A repository whose commits and pushes go through a real hook runner."""

import json
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from tests.hooks.installing import CONFIG, Installation
from tests.support.repos import Repo

NO_HOOKS = ("-c", "core.hooksPath=/dev/null")


@dataclass(frozen=True)
class Outcome:
    passed: bool
    said: str


@dataclass(frozen=True)
class Project:
    runner: str
    installation: Installation
    repo: Repo
    env: dict

    def set_up(self):
        self.configure()
        stages = ("-t", "pre-commit", "-t", "pre-push", "-t", "post-commit")
        assert self.execute(self.runner, "install", *stages).passed

    def at(self, root):
        return replace(self, repo=Repo(root))

    def configure(self, hooks="- id: reviewlint", top=""):
        self.unreviewed({CONFIG: self.installation.config(hooks, top)})

    def unreviewed(self, files):
        """Commit the files, and everything else, past the hooks."""
        self.repo.stage(files)
        self.repo.git(*NO_HOOKS, "commit", "--quiet", "--allow-empty", "--message", "Prepare")

    def execute(self, *command, env=None, cwd=None):
        done = subprocess.run(
            command,
            cwd=cwd or self.repo.root,
            env={**self.env, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=180,
        )
        assert "Traceback" not in done.stdout, done.stdout
        return Outcome(done.returncode == 0, done.stdout)

    def commit(self, *arguments, **options):
        return self.execute("git", "commit", "--quiet", "-m", "Change", *arguments, **options)

    def push(self, *arguments, **options):
        return self.execute("git", "push", "origin", *arguments, **options)

    def follow(self, outcome, lead, *arguments):
        """Run the command that the hook printed after `lead`."""
        printed = outcome.said.partition(lead)[2].partition("\n")[0]
        return self.execute("env", *printed.split(), *arguments)

    def run(self, *arguments):
        return self.execute(self.runner, "run", *arguments)

    @property
    def reports(self):
        """Oldest first."""
        state = Path(self.repo.git("rev-parse", "--absolute-git-dir"), "reviewlint", "reports")
        return [json.loads(file.read_text()) for file in sorted(state.glob("*.json"))]

    @property
    def files(self):
        """From the last report, each file's reason, or its status if it has none."""
        files = self.reports[-1]["files"]
        return {file["path"]: file["reason"] or file["status"] for file in files}

    @property
    def places(self):
        return {(found["path"], found["start_line"]) for found in self.reports[-1]["findings"]}
