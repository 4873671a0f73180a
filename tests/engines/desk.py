"""A user's machine in miniature: a repository with a change, a home, and a PATH of our own."""

import json
import shutil
import sys
from pathlib import Path

from tests.support.command import Command
from tests.support.repos import start

BEFORE = "def mean(values):\n    return 0\n"
AFTER = "def mean(values):\n    total = sum(values)\n    return total / len(values)\n"
# The line number is wrong on purpose: the quote decides.
FINDING = {
    "path": "app.py",
    "start_line": 1,
    "end_line": 1,
    "existing_code": "    return total / len(values)",
    "cause": None,
    "title": "Division by zero",
    "evidence": [],
    "content": "An empty list divides by zero.",
    "suggestion_code": None,
    "rule_id": None,
    "category": "bug",
    "confidence": "high",
    "severity": "high",
}
ANSWER = {"suspicions": [], "findings": [FINDING]}
FOUND = {("app.py", 3)}
# A review of one request.
CHECK = ("check", "--format", "json", "--effort", "low", "--no-filter", "--no-cache")


def write_files(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(content if isinstance(content, str) else json.dumps(content))


class Desk(Command):
    def __init__(self, root):
        self.root = root
        self.repo = start(root, {"app.py": BEFORE})
        self.repo.write({"app.py": AFTER})
        super().__init__(root, self.repo.root)
        # Nothing else is on PATH, so a CLI that this machine happens to have is never run.
        self.bin = root / "bin"
        self.bin.mkdir()
        for tool in ("git", "sh", "bash", "touch", "cat"):
            (self.bin / tool).symlink_to(shutil.which(tool))
        self.env["PATH"] = str(self.bin)

    def check(self, engine, *arguments):
        return self(*CHECK, "--engine", engine, *arguments)

    def stand_in(self, name, directory=None, **script):
        """Install stand_in.py as the program `name`. Its docstring explains `script`."""
        program = (directory or self.bin) / name
        source = Path(__file__).with_name("stand_in.py").read_text()
        script = {"answer": ANSWER, "log": str(self.root / "calls.jsonl"), **script}
        files = {name: f"#!{sys.executable}\n{source}", f"{name}.json": script}
        write_files(program.parent, files)
        program.chmod(0o755)
        return program

    @property
    def calls(self):
        """What the stand-ins were given, in order."""
        log = self.root / "calls.jsonl"
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        return [json.loads(line) for line in lines]
