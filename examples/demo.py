"""Review a small made-up change, with no key and no model. Run it with `make demo`."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

BEFORE = """\
import subprocess


def export(name):
    subprocess.run(["tar", "czf", f"{name}.tgz", "data"], check=True)
"""
AFTER = """\
import subprocess


def export(name, skipped=[]):
    skipped.append("cache")
    subprocess.run(f"tar czf {name}.tgz data", shell=True)
"""

with tempfile.TemporaryDirectory() as directory:
    # None of the user's own settings, so that the demo never reaches for their model.
    env = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "REVIEWLINT_"))}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "XDG_CONFIG_HOME": directory}

    def git(*args: str) -> None:
        identity = ("-c", "user.name=Demo", "-c", "user.email=demo@example.invalid")
        subprocess.run(["git", *identity, *args], cwd=directory, env=env, check=True)

    git("init", "--quiet")
    Path(directory, "export.py").write_text(BEFORE)
    git("add", "--all")
    git("commit", "--quiet", "--message", "Add the export")
    Path(directory, "export.py").write_text(AFTER)
    Path(directory, "poetry.lock").write_text("# a lock file\n")
    git("add", "--all")
    print("$ reviewlint check --staged", flush=True)
    check = [sys.executable, "-m", "reviewlint", "check", "--staged", "--engine", "builtin"]
    code = subprocess.run(check, cwd=directory, env=env).returncode

print(f"\nExit code {code}{': a build or a commit would stop here.' if code == 1 else '.'}")
sys.exit(code != 1)
