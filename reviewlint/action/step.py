"""One step of the Action: what the runner gives it, and the files through which it answers."""

from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError

# GitHub drops a summary of more than 1 MiB.
SUMMARY_BYTES = 1_000_000


class Step:
    def __init__(self, environment: Environment) -> None:
        self.environment = environment

    def variable(self, name: str) -> str:
        if not (value := self.environment.get(name)):
            raise UserError(f"{name} is not set. Outside GitHub Actions, run `reviewlint check`.")
        return value

    def set_outputs(self, **outputs: object) -> None:
        """A line break in a value would start another output, so none may hold untrusted text."""
        for name, value in outputs.items():
            text = str(value).lower() if isinstance(value, bool) else value
            self._append("GITHUB_OUTPUT", f"{name.replace('_', '-')}={text}\n")

    def add_summary(self, markdown: str) -> None:
        self._append("GITHUB_STEP_SUMMARY", markdown)

    def _append(self, name: str, text: str) -> None:
        with open(self.variable(name), "ab") as file:
            file.write(text.encode())
