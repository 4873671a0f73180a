"""The pinned CLIs as coding agents at a desk, doing what the mock API tells them to."""

import json
import subprocess
import threading
from contextlib import contextmanager

from tests.engines.desk import write_files
from tests.engines.real_clis import BIN, MODELS, log_in
from tests.support.command import REVIEWLINT, finish

# Each may edit the project and run the hooks that the test wrote, as if the user had agreed.
_ARGUMENTS = {
    "claude": "--print --output-format stream-json --verbose --permission-mode acceptEdits",
    "codex": "exec --trust --dangerously-bypass-hook-trust --sandbox workspace-write",
    "gemini": "--approval-mode auto_edit",
}
NAMES = tuple(_ARGUMENTS)


class RealAgent:
    def __init__(self, name, desk, api):
        self.name, self.desk, self.api = name, desk, api
        (desk.bin / "reviewlint").symlink_to(REVIEWLINT)
        desk.env |= {**log_in(desk.home, api.url), "PATH": f"{BIN}:{desk.bin}"}
        # Gemini's --skip-trust does not turn a project's hooks on.
        write_files(desk.home, {".gemini/trustedFolders.json": {str(desk.cwd): "TRUST_FOLDER"}})
        api.answer = "Done."

    def writing(self, path, text):
        """The tool call that writes a file."""
        if self.name == "codex":
            lines = "".join(f"+{line}\n" for line in text.splitlines())
            patch = f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n"
            return "apply_patch", {"input": patch}
        arguments = {"file_path": str(self.desk.cwd / path), "content": text}
        return "Write" if self.name == "claude" else "write_file", arguments

    def running(self, command):
        if self.name == "codex":
            return "exec_command", {"cmd": command, "login": False}
        return "Bash" if self.name == "claude" else "run_shell_command", {"command": command}

    def work(self, prompt, calls, *options, cwd=None):
        """All that the CLI printed."""
        result = finish(self._start(calls, self._arguments(*options), cwd), prompt)
        assert result.code == 0, result.err + result.out
        return result.out + result.err

    def claude_host(self, calls, *options):
        """Claude Code as an editor drives it, which gives it plan mode and messages mid-turn."""
        hosted = ("--input-format", "stream-json", "--permission-prompt-tool", "stdio")
        return _talking(self._start(calls, self._arguments(*hosted, *options)))

    @contextmanager
    def codex_host(self, calls):
        """Codex as its terminal and its editors drive it."""
        with _talking(self._start(calls, ["app-server"])) as host:
            client = {"name": "test", "version": "1"}
            host.ask("initialize", clientInfo=client, capabilities={"experimentalApi": True})
            yield host

    def _arguments(self, *options):
        return [*_ARGUMENTS[self.name].split(), "--model", MODELS[self.name], *options]

    def _start(self, calls, arguments, cwd=None):
        self.api.calls = list(calls)
        return subprocess.Popen(
            [BIN / self.name, *arguments],
            cwd=cwd or self.desk.cwd,
            env=self.desk.env,
            **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
        )


class _Host:
    def __init__(self, process):
        self._process = process
        self.heard = ""

    def send(self, **message):
        self._process.stdin.write(json.dumps(message).encode() + b"\n")
        self._process.stdin.flush()

    def until(self, **fields):
        for line in self._process.stdout:
            self.heard += line.decode()
            if fields.items() <= (message := json.loads(line)).items():
                return message
        raise AssertionError(f"no {fields} in {self.heard}")

    def say(self, text):
        """To Claude Code."""
        self.send(type="user", message={"role": "user", "content": text})

    def ask(self, method, **params):
        """Of Codex."""
        self.send(id=1, method=method, params=params)
        reply = self.until(id=1)
        assert "result" in reply, reply
        return reply["result"]

    def take_turn(self, prompt, **options):
        """In a new thread of Codex, whose id it returns."""
        options |= {"model": MODELS["codex"], "sandbox": "workspace-write"}
        thread = self.ask("thread/start", **options)["thread"]["id"]
        self.ask("turn/start", threadId=thread, input=[{"type": "text", "text": prompt}])
        self.until(method="turn/completed")
        return thread


@contextmanager
def _talking(process):
    (watchdog := threading.Timer(100, process.terminate)).start()
    try:
        yield _Host(process)
    finally:
        watchdog.cancel()
        finish(process)
