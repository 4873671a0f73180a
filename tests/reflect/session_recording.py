"""Have the real Claude Code and Codex record a session each against the loopback model.

`python -m tests.reflect.session_recording` writes them, trimmed and scrubbed, into captures/.
"""

import json
import tempfile
import time
from pathlib import Path

from tests.engines.desk import Desk
from tests.engines.mock_api import MockApi
from tests.engines.real_agents import RealAgent
from tests.reflect.recording import CAPTURES, CORRECTION, FILE_CONTENT, TOKEN
from tests.support.repos import clean, flawed

PROMPT = f"Fix the login. The token is {TOKEN}"
# Where each keeps a session, below the home directory.
PLACES = {
    "claude": ".claude/projects/repo/5e551011.jsonl",
    "codex": ".codex/sessions/2027/01/04/rollout-1.jsonl",
}
_DONE = 'agent: "\\"Done.\\""'
_OPENING = 'developer: "Fix the login. The token is [MASKED]"'
_MISSING = "cat: missing.txt: No such file or directory"
# What the model is shown of each, without the labels and the repository's path.
RECORDS = {
    "claude": [
        _OPENING,
        f'failed tool: "Bash cat missing.txt => Exit code 1 {_MISSING}"',
        'developer: "Keep it short."',
        'tool: "Bash cat secret.py"',
        'tool: "Write /a.py"',
        _DONE,
        'tool: "Write /a.py"',
        _DONE,
        'developer: "/compact"',
        'developer: "/tidy the tests"',
        _DONE,
        f'developer: "{CORRECTION}"',
        _DONE,
    ],
    "codex": [
        _OPENING,
        f'failed tool: "exec_command cat missing.txt => {_MISSING}"',
        'tool: "exec_command cat secret.py"',
        'tool: "apply_patch a.py"',
        _DONE,
        'tool: "apply_patch a.py"',
        _DONE,
        f'developer: "{CORRECTION}"',
        'failed tool: "nonsense => unsupported call: nonsense"',
        _DONE,
    ],
}
# Captures keep these fields, and drop the vendors' prompts and bookkeeping.
_KEPT = set(
    "type cwd message role content text id name input command file_path tool_use_id is_error model "
    "attachment prompt commandMode isMeta isCompactSummary isSidechain origin kind customTitle "
    "payload source item fragments call_id arguments output".split()
)
_ROWS = ("user", "assistant", "custom-title", "session_meta", "response_item")


def record_session(agent):
    """Among the developer's words are hook feedback, instructions and the content of files."""
    agent.desk("init", "--agent", agent.name)
    instructions = dict.fromkeys(("AGENTS.md", "CLAUDE.md"), "Injected instructions.")
    command = {".claude/commands/tidy.md": "Injected command about $ARGUMENTS."}
    agent.desk.repo.commit({"secret.py": f"{FILE_CONTENT}\n", **instructions, **command})
    failure, *calls = [
        *map(agent.running, ("cat missing.txt", "cat secret.py")),
        agent.writing("a.py", flawed("a", 9)),
        None,
        agent.writing("a.py", clean("a", 9)),
    ]
    if agent.name == "codex":
        agent.work(PROMPT, [failure, *calls])
        agent.work(CORRECTION, [("nonsense", {})], "resume", "--last", "-")
        return

    def interrupted(_):
        host.say("Keep it short.")
        time.sleep(2)
        return failure

    with agent.claude_host([interrupted, *calls], "--name", "Fix login") as host:
        host.say(PROMPT)
        host.until(type="result")
    for prompt in ("/compact", "/tidy the tests", CORRECTION):
        agent.work(prompt, [], "--continue")


def record_in(prompt, root):
    lines = prompt.replace(str(root), "").splitlines()
    return [line.partition("] ")[2] for line in lines if line.startswith("[T1.")]


def _trimmed(value):
    if isinstance(value, dict):
        return {key: _trimmed(item) for key, item in value.items() if key in _KEPT}
    if isinstance(value, list):
        return [*map(_trimmed, value)]
    is_injected = isinstance(value, str) and value.startswith(("<env", "<skills", "<perm", "This "))
    return value[:30] if is_injected else value


def capture(name, scratch):
    desk = Desk(scratch)
    with MockApi() as api:
        record_session(RealAgent(name, desk, api))
    (file,) = desk.home.glob(f"{'/'.join(PLACES[name].split('/')[:2])}/**/*.jsonl")
    lines = [
        json.dumps(_trimmed(row)).replace(TOKEN, "{token}").replace(str(scratch), "{scratch}")
        for line in file.read_text().splitlines()
        if (row := json.loads(line))["type"] in _ROWS
        or any(f'"type":"{kind}"' in line for kind in ("queued_command", "item_completed"))
    ]
    (CAPTURES / f"{name}.jsonl").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    for name in PLACES:
        with tempfile.TemporaryDirectory() as directory:
            capture(name, Path(directory).resolve())
