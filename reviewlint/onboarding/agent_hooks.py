"""Add reviewlint's hooks to a coding agent's project settings."""

import json
from pathlib import Path
from typing import Any

from reviewlint.agents.protocols import AGENTS
from reviewlint.core.tree import linked_file
from reviewlint.onboarding.json_files import edited_json


def add_agent_hooks(root: Path, name: str, *, plans: bool) -> list[str]:
    agent = AGENTS[name]
    if not (file := (root / agent.settings_file).resolve()).is_relative_to(root):
        raise linked_file(agent.settings_file)
    steps = dict(zip(agent.events, ("start", "stop"), strict=True))
    steps |= {"PreToolUse": "plan"} if plans and name == "claude" else {}
    added = 0
    with edited_json(file) as settings:
        if name == "cursor":
            settings.setdefault("version", 1)
        for event, step in steps.items():
            entries = settings.setdefault("hooks", {}).setdefault(event, [])
            if f"reviewlint agent {step}" not in json.dumps(entries):
                entries.append(_entry(name, step))
                added += 1
    done = f"Added the hooks to {agent.settings_file}." if added else f"Kept {agent.settings_file}."
    return [done, *filter(None, [agent.advice])]


def _entry(name: str, step: str) -> dict[str, Any]:
    # Where reviewlint is not installed, the shell's 127 would send some agents back for ever.
    hook = {"command": f"reviewlint agent {step} {name} || exit 1", "timeout": AGENTS[name].timeout}
    if name == "cursor":
        return hook
    matcher = {"matcher": "ExitPlanMode"} if step == "plan" else {}
    return {**matcher, "hooks": [{"type": "command", **hook}]}
