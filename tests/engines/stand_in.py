"""Plays an engine's program, by the script in the JSON file beside it.

answer    the reply, printed as the CLI whose name this file has would print it
fail      [exit code, stderr] instead
says      by argument, [exit code, stdout or null to hang], for anything but a review
children  descendants to start: "plain", "detached" (in a group of its own) or "orphan" (a daemon)
hang      never exit: "before" answering, or "after"
flood     print without end
"""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

SLEEP = [sys.executable, "-c", "import time; time.sleep(300)"]


def start_child(kind):
    if kind == "orphan":
        start = (
            f"import subprocess as s; print(s.Popen({SLEEP}, start_new_session=1, stdout=2).pid)"
        )
        return int(subprocess.check_output([sys.executable, "-c", start]))
    return subprocess.Popen(SLEEP, start_new_session=kind == "detached", env={}).pid


def events(name, answer, text):
    if name == "claude":
        return [{"type": "result", "is_error": False, "structured_output": answer}]
    if name == "codex":
        item = {"type": "agent_message", "text": json.dumps(answer)}
        return [{"type": "item.completed", "item": item}, {"type": "turn.completed"}]
    if name == "opencode":
        stop = {"type": "step_finish", "part": {"reason": "stop"}}
        return [{"type": "text", "part": {"text": text}}, stop]
    if name == "gemini":
        return [{"response": text}]
    if name == "pi":
        content = [{"type": "text", "text": text}]
        message = {"role": "assistant", "stopReason": "stop", "content": content}
        return [{"type": "message_end", "message": message}]
    if name == "copilot":
        message = {"type": "assistant.message", "data": {"content": text}}
        return [message, {"type": "result", "exitCode": 0}]
    if name == "cursor-agent":
        return [{"type": "result", "subtype": "success", "is_error": False, "result": text}]
    return None


def main():
    program, *arguments = sys.argv
    script = json.loads(Path(f"{program}.json").read_text())
    says = {"--version": [0, "9.9.9"], "models": [0, ""], **script.get("says", {})}
    if known := next((word for word in arguments if word in says), None):
        code, text = says[known]
        time.sleep(300 if text is None else 0)
        print(text)
        return code

    prompt = sys.stdin.read()
    call = {
        "arguments": arguments,
        "stdin": prompt,
        "env": dict(os.environ),
        "cwd": os.getcwd(),
        "mode": Path("..").stat().st_mode & 0o777,
        "files": {str(path): path.read_text() for path in Path().rglob("*") if path.is_file()},
        "pids": {
            "self": os.getpid(),
            **{kind: start_child(kind) for kind in script.get("children", [])},
        },
    }
    Path(os.environ["TMPDIR"], "litter").touch()
    with open(script["log"], "a") as log:
        log.write(json.dumps(call) + "\n")
    if script.get("hang") == "before":
        time.sleep(300)
    while script.get("flood"):
        print("x" * 100_000)
    if "fail" in script:
        print(script["fail"][1], file=sys.stderr)
        return script["fail"][0]

    nonce = ["", *re.findall(r"<reviewlint-json:(\w+)>", prompt)][-1]
    block = f"<reviewlint-json:{nonce}>{json.dumps(script['answer'])}</reviewlint-json:{nonce}>"
    text = f"Here is my review.\n{block}"
    stream = events(Path(program).name, script["answer"], text)
    print("\n".join(map(json.dumps, stream)) if stream else text, flush=True)
    if script.get("hang") == "after":
        time.sleep(300)
    return 0


if __name__ == "__main__":
    sys.exit(main())
