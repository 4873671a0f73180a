"""The cheapest reply that each tool accepts: with no findings, or with one in each group."""

import json
import re
from typing import Any

Json = dict[str, Any]

# The cheapest grouping tried for Open Code Review, so that its figures are lower bounds.
OCR_GROUP_SIZE = 10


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


def ocr_comment(prompt: str) -> Json | None:
    """Return one critical finding on the first added line under review."""
    for path, diff in re.findall(r'^<file path="([^"]+)">\n(.*?)^</file>', prompt, re.M | re.S):
        if added := re.search(r"^\+(?!\+\+ )(.*\S.*)$", diff, re.M):
            return {
                "path": path,
                "content": "Synthetic finding.",
                "existing_code": added[1],
                "suggestion_code": f"{added[1]}  # fixed",
                "category": "bug",
                "severity": "critical",
            }
    return None


def reviewlint_finding(prompt: str) -> Json | None:
    """Return one critical finding on the first added line under review."""
    for path, rows in re.findall(r"^## (\S+).*\n((?:[-\d@].*\n)*)", prompt, re.M):
        if added := re.search(r"^(\d+)\+(.*\S.*)$", rows, re.M):
            return {
                "path": path,
                "start_line": int(added[1]),
                "content": "Synthetic finding.",
                "existing_code": added[2],
                "suggestion_code": f"{added[2]}  # fixed",
                "category": "bug",
                "confidence": "high",
                "severity": "critical",
            }
    return None


def answer(request: Json, prompt: str, with_findings: bool) -> Json:
    """Return the assistant's message."""
    if schema := (request.get("response_format") or {}).get("json_schema"):
        if schema["name"] == "verdicts":
            candidates = re.findall(r"^(\d+)\. ", prompt.partition("\n# Candidates\n")[2], re.M)
            verdicts = [{"id": int(n), "reason": "", "verdict": "keep"} for n in candidates]
            return say(compact({"verdicts": verdicts}))
        first_round = len(request["messages"]) == 2
        finding = reviewlint_finding(prompt) if with_findings and first_round else None
        return say(compact({"findings": [finding] if finding else []}))
    tools = {tool["function"]["name"] for tool in request.get("tools") or ()}
    if "approve_all_comments" in tools:
        return call(approve_all_comments={})
    if "task_done" in tools:
        done = {"state": "DONE"}
        first_round = "<confirmed_findings>" not in prompt
        if with_findings and first_round and (comment := ocr_comment(prompt)):
            return call(code_comment={"comments": [comment]}, task_done=done)
        return call(task_done=done)
    if "<other_changed_files>" in prompt:
        return say("Summary: none\nIssues\n(none)")
    if listing := re.findall(r"^\[(\d+)\] [A-Z]+ .* \(\+(\d+)/-(\d+)\)$", prompt, re.M):
        return say(compact(ocr_groups(listing, OCR_GROUP_SIZE)))
    return say("{}")
