"""Stand in for OpenCode with its captured output, and for a model with scripted observations."""

import json
import re

from tests.reflect.recording import CAPTURES, TOKEN

# `db --pure ...` prints db.json, and `export --pure ID` prints ID.json.
_PROGRAM = """#!/bin/sh
cd "$(dirname "$0")" || exit
echo "$OLDPWD $1 $2" >> calls
if [ "$1" = db ]; then exec cat db.json; else exec cat "$3.json"; fi
"""


class Playback:
    def __init__(self, scratch):
        self.directory = scratch / "opencode"
        self.directory.mkdir()
        for capture in CAPTURES.glob("*.json"):
            text = capture.read_text().replace("{scratch}", str(scratch)).replace("{token}", TOKEN)
            (self.directory / capture.name).write_text(text)
        (self.directory / "opencode").write_text(_PROGRAM)
        (self.directory / "opencode").chmod(0o755)
        self.rows = json.loads((self.directory / "db.json").read_text())
        self.ids = {row["title"]: row["id"] for row in self.rows}

    @property
    def calls(self):
        log = self.directory / "calls"
        return log.read_text().splitlines() if log.exists() else []

    def export_of(self, title):
        return self.directory / f"{self.ids[title]}.json"

    def add(self, title, *prompts, **columns):
        """A newer transcript like "Fix logout", with other messages from the developer."""
        row = {**self.rows[1], "id": f"ses_{len(self.rows)}", "title": title, **columns}
        row["time_updated"] = self.rows[-1]["time_updated"] + 1
        self.rows.append(row)
        self.ids[title] = row["id"]
        messages = [
            {"info": {"role": "user"}, "parts": [{"type": "text", "text": prompt}]}
            for prompt in prompts
        ]
        self.export_of(title).write_text(json.dumps({"messages": messages}))
        (self.directory / "db.json").write_text(json.dumps(self.rows))


def citing(prompt, quote):
    """Evidence from each entry of the prompt that holds the quote."""
    labels = re.findall(rf"(?m)^\[([FT][\d.]+)\] .*{re.escape(quote)}", prompt)
    return [{"label": label, "quote": quote} for label in labels]


def observation(evidence, **fields):
    return {
        "kind": "agent_mistake",
        "title": "Prints instead of logging",
        "explanation": "The developer corrects this again and again.",
        "advice": "Say in AGENTS.md that output goes through the logger.",
        "evidence": evidence,
        "rules": [],
        **fields,
    }


def draft(**fields):
    return {
        "id": "no-print",
        "rule": "Use the logger.",
        "path": "src/**/*.py",
        "pattern": "print($$$ARGS)",
        "category": "maintainability",
        "severity": "high",
        **fields,
    }


def observes(model, quote, **fields):
    """Make one observation in each request whose record holds the quote."""

    def script(asked):
        evidence = citing(asked.prompt, quote)[:5]
        return {"observations": [observation(evidence, **fields)]} if evidence else None

    model.script = script
