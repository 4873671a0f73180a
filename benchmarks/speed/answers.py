"""The cheapest reply that each tool accepts: with no findings, or with one in each group.

Look-ups come before a group's first finding. Verification and further rounds make none.
"""

import json
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from zlib import crc32

from reviewlint.review.prompts import LAST_ROUND

Json = dict[str, Any]

# The cheapest grouping tried for Open Code Review, so that its figures are lower bounds.
OCR_GROUP_SIZE = 10
# On each side of a changed line, as Open Code Review's tool suggests.
_LINES_READ = 50
# The tools cut a long list of matches at different lengths, so a name should have few.
_RARE_NAME_LENGTH = 16


class Added(NamedTuple):
    path: str
    number: int
    text: str


class Curiosity(NamedTuple):
    """One turn of look-ups: a read around a changed line, and a search for a name in it."""

    path: str
    first: int
    last: int
    name: str
    # Where the search looks: in files of that kind, or for a common name, in that file.
    files: str


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def say(content: str) -> Json:
    return {"role": "assistant", "content": content}


def call(**tools: Json) -> Json:
    calls = [
        {
            "index": n,
            "id": f"call_{n}",
            "type": "function",
            "function": {"name": name, "arguments": compact(arguments)},
        }
        for n, (name, arguments) in enumerate(tools.items())
    ]
    return {"role": "assistant", "content": None, "tool_calls": calls}


def ocr_groups(listing: list[tuple[str, str, str]], size: int) -> list[Json]:
    """Fill groups by churn: fewest groups, and quiet files stay under the plan threshold."""
    order = [int(row[0]) for row in sorted(listing, key=lambda row: -int(row[1]) - int(row[2]))]
    return [
        {"label": f"g{start // size}", "files": order[start : start + size]}
        for start in range(0, len(order), size)
    ]


def ocr_added(prompt: str) -> Iterator[Added]:
    for path, diff in re.findall(r'^<file path="([^"]+)">\n(.*?)^</file>', prompt, re.M | re.S):
        for start, hunk in re.findall(r"^@@ \S+ \+(\d+).*\n((?:[-+ \\].*\n)*)", diff, re.M):
            for number, line in enumerate(re.findall(r"^[+ ].*", hunk, re.M), int(start)):
                if line[0] == "+" and line[1:].strip():
                    yield Added(path, number, line[1:])


def reviewlint_added(prompt: str) -> Iterator[Added]:
    for path, rows in re.findall(r"^## (\S+).*\n((?:[-\d@].*\n)*)", prompt, re.M):
        for number, text in re.findall(r"^(\d+)\+(.*\S.*)$", rows, re.M):
            yield Added(path, int(number), text)


def name_in(line: Added) -> str:
    return max(re.findall(r"\b[A-Za-z_]+\b", line.text), key=len, default="")


def is_common(name: str) -> bool:
    return len(name) < _RARE_NAME_LENGTH or not re.search(r"[a-z][A-Z]|\w_\w", name)


def curiosity(added: Iterator[Added], turn: int) -> Curiosity | None:
    """Chosen by a hash, so that both tools ask the same of the same files, in whatever order."""

    def rank(line: Added) -> tuple[bool, int]:
        return is_common(name_in(line)), crc32(f"{line.path}:{line.number}".encode())

    if not (lines := sorted(filter(name_in, added), key=rank)):
        return None
    line = lines[turn % len(lines)]
    name, suffix = name_in(line), PurePosixPath(line.path).suffix
    files = f"*{suffix}" if suffix and not is_common(name) else line.path
    first, last = max(1, line.number - _LINES_READ), line.number + _LINES_READ
    return Curiosity(line.path, first, last, name, files)


def finding_on(line: Added) -> Json:
    return {
        "path": line.path,
        "content": "Synthetic finding.",
        "existing_code": line.text,
        "suggestion_code": f"{line.text}  # fixed",
        "category": "bug",
        "severity": "critical",
    }


def turns_taken(request: Json) -> int:
    return sum(message["role"] == "assistant" for message in request["messages"])


def reviewlint_review(request: Json, prompt: str, with_findings: bool, turns: int) -> Json:
    turn, opening = turns_taken(request), request["messages"][1]["content"]
    may_look = turn < turns and LAST_ROUND not in prompt
    if may_look and (ask := curiosity(reviewlint_added(opening), turn)):
        read = {"kind": "read", "path": ask.path, "lines": f"{ask.first}-{ask.last}"}
        search = {"kind": "search", "query": ask.name, "path": ask.files}
        return {"findings": [], "lookups": [read, search]}
    if with_findings and turn <= turns and (line := next(reviewlint_added(opening), None)):
        return {"findings": [finding_on(line) | {"start_line": line.number, "confidence": "high"}]}
    return {"findings": []}


def ocr_review(request: Json, prompt: str, with_findings: bool, turns: int) -> Json:
    turn, done = turns_taken(request), {"state": "DONE"}
    if "<confirmed_findings>" in prompt:
        return call(task_done=done)
    if turn < turns and (ask := curiosity(ocr_added(prompt), turn)):
        return call(
            file_read={"file_path": ask.path, "start_line": ask.first, "end_line": ask.last},
            code_search={
                "search_text": ask.name,
                "case_sensitive": True,
                "file_patterns": [ask.files],
            },
        )
    if with_findings and (line := next(ocr_added(prompt), None)):
        return call(code_comment={"comments": [finding_on(line)]}, task_done=done)
    return call(task_done=done)


def answer(request: Json, prompt: str, with_findings: bool, turns: int) -> Json:
    """Return the assistant's message. Each group takes `turns` turns of look-ups."""
    if schema := (request.get("response_format") or {}).get("json_schema"):
        if schema["name"] == "verdicts":
            candidates = re.findall(r"^(\d+)\. ", prompt.partition("\n# Candidates\n")[2], re.M)
            verdicts = [{"id": int(n), "reason": "", "verdict": "keep"} for n in candidates]
            return say(compact({"verdicts": verdicts}))
        return say(compact(reviewlint_review(request, prompt, with_findings, turns)))
    tools = {tool["function"]["name"] for tool in request.get("tools") or ()}
    if "approve_all_comments" in tools:
        return call(approve_all_comments={})
    if "task_done" in tools:
        return ocr_review(request, prompt, with_findings, turns)
    if "<other_changed_files>" in prompt:
        return say("Summary: none\nIssues\n(none)")
    if listing := re.findall(r"^\[(\d+)\] [A-Z]+ .* \(\+(\d+)/-(\d+)\)$", prompt, re.M):
        return say(compact(ocr_groups(listing, OCR_GROUP_SIZE)))
    return say("{}")
