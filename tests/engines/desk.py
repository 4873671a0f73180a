"""A user's machine in miniature: a repository with a change, a home, and a PATH of our own."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

BEFORE = "def mean(values):\n    return 0\n"
AFTER = "def mean(values):\n    total = sum(values)\n    return total / len(values)\n"
# The line number is wrong on purpose: the quote decides.
FINDING = {
    "path": "app.py",
    "start_line": 1,
    "end_line": 1,
    "existing_code": "    return total / len(values)",
    "cause": None,
    "content": "An empty list divides by zero.",
    "suggestion_code": None,
    "rule_id": None,
    "category": "bug",
    "confidence": "high",
    "severity": "high",
}
ANSWER = {"findings": [FINDING], "needs": []}
ONE_REQUEST = ("--effort", "low", "--no-filter", "--no-cache")


def write_files(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(content if isinstance(content, str) else json.dumps(content))


def places(result):
    return [(f["path"], f["start_line"]) for f in json.loads(result.stdout)["findings"]]


class Desk:
    def __init__(self, root):
        self.root = root
        self.repo, self.home, self.temp, self.bin = (
            root / name for name in ("repo", "home", "temp", "bin")
        )
        for directory in (self.repo, self.home, self.temp, self.bin):
            directory.mkdir()
        # Nothing else is on PATH, so a CLI that this machine happens to have is never run.
        for tool in ("git", "sh", "bash", "touch", "cat"):
            (self.bin / tool).symlink_to(shutil.which(tool))
        self.env = {"PATH": str(self.bin), "HOME": str(self.home), "TMPDIR": str(self.temp)}
        write_files(self.home, {".gitconfig": "[user]\nname = Test\nemail = test@example.com\n"})
        self.git("init")
        self.commit({"app.py": BEFORE})
        write_files(self.repo, {"app.py": AFTER})

    def git(self, *arguments):
        result = self.finish(self.start("git", *arguments))
        assert result.returncode == 0, result.stderr
        return result.stdout

    def commit(self, files):
        write_files(self.repo, files)
        self.git("add", "--", *files)
        self.git("commit", "-m", "Add files")

    def start(self, *argv):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(argv, cwd=self.repo, env=self.env, text=True, **pipes)

    def finish(self, process, deadline=120):
        try:
            stdout, stderr = process.communicate(timeout=deadline)
        finally:
            process.terminate()
        assert "Traceback" not in stderr
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def reviewlint(self, *arguments):
        return self.finish(self.start(sys.executable, "-P", "-m", "reviewlint", *arguments))

    def check_command(self, engine, *arguments):
        check = ("check", "--engine", engine, "--format", "json", *ONE_REQUEST, *arguments)
        return [sys.executable, "-P", "-m", "reviewlint", *check]

    def check(self, engine, *arguments, deadline=120):
        return self.finish(self.start(*self.check_command(engine, *arguments)), deadline)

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
