"""The files through which a step talks to the runner."""

import os

from reviewlint.core.errors import UserError

# GitHub drops a summary of more than 1 MiB.
SUMMARY_BYTES = 1_000_000


def variable(name: str) -> str:
    if not (value := os.environ.get(name)):
        raise UserError(f"{name} is not set. Outside GitHub Actions, run `reviewlint check`.")
    return value


def set_outputs(**outputs: object) -> None:
    """A line break in a value would start another output, so none may hold untrusted text."""
    lines = (
        f"{name.replace('_', '-')}={str(value).lower() if isinstance(value, bool) else value}\n"
        for name, value in outputs.items()
    )
    _append("GITHUB_OUTPUT", "".join(lines))


def add_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown)


def _append(name: str, text: str) -> None:
    with open(variable(name), "ab") as file:
        file.write(text.encode())
