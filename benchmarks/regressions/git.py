"""Runs git, unaffected by the user's configuration."""

import os
import subprocess
from pathlib import Path

from click import ClickException


def git(
    repository: Path, *arguments: str, stdin: str = "", env: dict[str, str] | None = None
) -> str:
    done = subprocess.run(
        ["git", "-C", repository, "-c", "core.quotePath=false", *arguments],
        input=stdin.encode(),
        capture_output=True,
        env={"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", **(env or {})},
    )
    if done.returncode:
        raise ClickException(f"git {arguments[0]}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode(errors="replace")
