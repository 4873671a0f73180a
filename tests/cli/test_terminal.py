"""What a person sees: progress, help, and kept reports."""

import os
import pty
import re
import time
from contextlib import suppress

from tests.support.command import finish
from tests.support.model import Http, finding, lookup
from tests.support.repos import flawed, many_lines


def test_progress_says_what_is_happening_and_a_blocker_shows_when_its_group_ends(repo, run, model):
    repo.write({f"d{n}/a.py": many_lines(f"d{n}", 900) for n in range(2)})
    shown = bytearray()

    def script(asked):
        """Each step lasts until it has been seen."""
        if asked.files == ["d0/a.py"]:
            return {"findings": [finding("d0/a.py", "d0_5 = compute(5, limit=6)")]}
        if len(model.requests) == 2:
            return Http(429, headers={"Retry-After": 2})
        deadline = time.monotonic() + 30
        while f"round {asked.round}".encode() not in shown and time.monotonic() < deadline:
            time.sleep(0.05)
        return {"findings": [], "lookups": [lookup("search", "a")] * (asked.round == 1)}

    model.script = script
    ours, theirs = pty.openpty()
    args = ("check", "--no-filter", "--concurrency", 1, "--model", "gpt-4o")
    process = run.start(*args, stderr=theirs, env={"COLUMNS": "200"})
    os.close(theirs)
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    assert finish(process).code == 1
    assert re.search(r"(?s)d0/a.py:6: high.*round 2; 1 look-up; \$0\.\d+ so far", shown.decode())
    assert b"s on a rate limit" in shown


def test_advice_is_printed_once(repo, run):
    repo.write({f"{name}.py": flawed(name, 9) for name in "abc"})
    out = run("check").out
    assert (out.count("-->"), out.count("if it is wrong"), out.count("= help:")) == (3, 1, 1)


def test_a_handoff_that_waits_has_not_failed(repo, run):
    repo.write({"a.py": "a = 1\n"})
    out = run("check", "--engine", "handoff").out
    assert "1 waiting" in out and "failed" not in out


def test_help_has_headings_and_leaves_nothing_out(repo, run):
    for args, first in (((), "Every day:\n  check"), (("check",), "What to review:\n  --from")):
        assert first in (out := run(*args, "--help").out) and "Examples:\n" in out
    assert re.search(r"Other options:\n  -h, --help .*\n\n", out)


def test_a_kept_report_is_listed_and_shown_again(repo, run):
    assert "No report" in run("report", "--list").out
    repo.write({"a.py": flawed("a", 9)})
    first = run("check").out
    run("scan", "README.md")
    newest, oldest = run("report", "--list").out.splitlines()
    assert "scan README.md" in newest and oldest.endswith("Failed with 1 finding, 1 blocking")
    assert (run("report", oldest.split()[0]).out, run("report", "-f", "sarif").json["version"]) == (
        first,
        "2.1.0",
    )
