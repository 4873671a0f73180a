"""The regression benchmark, on a made-up project."""

import json
import re
import sys

import pytest
from click.testing import CliRunner

from benchmarks.regressions.__main__ import steps
from benchmarks.regressions.cases import read_cases
from benchmarks.regressions.turns import PAGE_CHARACTERS, page_of
from tests.support.command import REVIEWLINT
from tests.support.repos import Repo

LABEL = "The last value is skipped."
FIRST = "Instructions.\n## app.py\n" + "1+ code\n" * 100
# Two rounds, of which the second extends the first. The last answer is the report's findings.
REVIEWER = f"""#!{sys.executable}
import json, os, pathlib, sys
assert "SECRET" not in os.environ
state = pathlib.Path(".git").resolve()
if sys.argv[1] == "submit":
    answer = sys.stdin.read()
    if not answer.startswith("{{"):
        sys.exit(f"not JSON, in {{state}}")
    (state / sys.argv[2]).write_text(answer)
    sys.exit()
if "--crash" in sys.argv:
    sys.exit(f"crashed in {{state}}")
for name, text in (("r1", {FIRST!r}), ("r2", {FIRST!r} + "Looked up.\\n")):
    if not (state / name).exists():
        (file := state / "request").write_text(f"{{text}}Use `reviewlint submit {{name}}`.\\n")
        pending = [{{"id": name, "file": str(file), "paths": ["app.py"]}}]
        print(json.dumps({{"status": "incomplete", "pending": pending}}))
        sys.exit(3)
report = json.loads((state / "r2").read_text())
print(json.dumps({{"status": "complete", "usage": {{"input_tokens": 1000}}, **report}}))
"""


def commit(repo, message, path, lines=12, year=2024):
    repo.stage({path: "".join(f"value_{n} = {len(message)}\n" for n in range(lines))})
    repo.git("commit", "-m", message, env={"GIT_COMMITTER_DATE": f"{year}-01-01T00:00:00Z"})
    return repo.git("rev-parse", "HEAD")


def finding(content, severity="high", **more):
    return {"path": "app.py", "start_line": 3, "severity": severity, "content": content, **more}


class Bench:
    def __init__(self, root):
        self.root, self.work = root, root / "work"
        self.clone = Repo.init(root / "clones/acme+app")
        commit(self.clone, "Start", "start.py")

    def __call__(self, *args, stdin=None, code=0):
        args = [str(arg) for arg in args]
        at = 2 if args[0] == "judge" else 1
        args[at:at] = ["--work", str(self.work)]
        text = stdin if isinstance(stdin, str) else json.dumps(stdin)
        result = CliRunner().invoke(steps, args, text, {"SECRET": "1"}, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.output

    def mine(self):
        self("mine", self.clone.root)
        return read_cases(self.work / "candidates/acme+app.json")

    def review(self, run, case, **report):
        self("next", run, case)
        self("answer", run, case, "r1", stdin={})
        assert self("answer", run, case, "r2", stdin=report) == "done\n"

    def judge(self, case, **truths):
        """Each keyword is a finding's text, and its value names the answers that are yes."""
        packet = self("judge", "next", "j", case)
        verdicts = [
            {"id": name}
            | {key: key in truths[text] for key in ("caught", "real", "holds")}
            | {f"{key}_reason": f"why {key}" for key in ("caught", "real", "holds")}
            for name, text in re.findall(r"id: (\w+)\nplace: .*\ntext: (.*)", packet)
        ]
        return self("judge", "answer", "j", case, stdin=verdicts)


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture
def built(bench):
    """A bug and a control, and the run `one`."""
    commit(bench.clone, "Add more", "more.py")
    head = commit(bench.clone, "Add the app", "app.py")
    commit(bench.clone, f"Repair the loop\n\nFixes: {head[:12]}", "app.py", year=2026)
    bench.clone.git("tag", "v2")
    bug, control = bench.mine()
    cases = json.loads((bench.work / "candidates/acme+app.json").read_text())
    cases["cases"][0]["bug"] = LABEL
    bench.cases = bench.root / "cases.json"
    bench.cases.write_text(json.dumps(cases))
    bench("build", bench.cases, "--clones", bench.root / "clones")
    bench.bug, bench.control, bench.reviewer = bug.name, control.name, bench.root / "reviewer"
    bench.reviewer.write_text(REVIEWER)
    bench.reviewer.chmod(0o755)
    bench("start", "one", "--command", bench.reviewer)
    return bench


@pytest.mark.parametrize(
    ("message", "blames"),
    [
        ("Fixes: {sha} (Add the app)", True),
        ("A regression from #7", True),
        ("This was introduced\nin https://example.invalid/acme/app/pull/7.", True),
        ("Broken by commit {sha}", True),
        ("A crash caused by {sha}", True),
        ("This reverts commit {sha}.\n\nIt crashes on Windows.", True),
        ("This reverts commit {sha}.\n\nWe prefer the old name.", False),
        ("Follow up on #7", False),
        ("Fixes: #7", False),
        ("A regression from #70", False),
    ],
)
def test_what_counts_as_blame(bench, message, blames):
    head = commit(bench.clone, "Add the app (#7)", "app.py")
    fix = commit(bench.clone, "Change\n\n" + message.format(sha=head[:10]), "app.py")
    assert [(case.head, case.fix) for case in bench.mine()] == [(head, fix)] * blames


def test_controls_are_old_unmentioned_and_of_a_like_size(bench):
    control = commit(bench.clone, "Plain", "plain.py")
    commit(bench.clone, "Mentioned (#3)", "mentioned.py")
    commit(bench.clone, "Larger, after #3", "larger.py", lines=100)
    commit(bench.clone, "Only tests", "tests/test_app.py")
    tiny = commit(bench.clone, "Tiny", "tiny.py", lines=9)
    huge = commit(bench.clone, "Huge", "huge.py", lines=401)
    bug = commit(bench.clone, "Add the app", "app.py")
    commit(bench.clone, f"Mend\n\nFixes: {tiny}\nFixes: {huge}\nFixes: {bug}", "new.py", year=2026)
    assert [(c.kind, c.head) for c in bench.mine()] == [("buggy", bug), ("control", control)]


def test_a_case_has_its_past_and_no_future(built):
    repo = Repo(built.work / "repositories" / built.bug)
    log = repo.git("log", "--all", "--reflog", "--alternate-refs", "--format=%s")
    assert log.splitlines() == ["Add the app", "Add more", "Start"]
    assert (repo.root / "app.py").exists()
    assert repo.git("status", "--porcelain") == ""


def test_a_case_that_cannot_be_built_is_named(built):
    output = built("build", built.cases, "--clones", built.work, code=1)
    assert len(re.findall(r"app-\w+ failed", output)) == 2


def test_parts_share_out_the_cases(built):
    parts = [built("list", built.cases, "--part", f"{n}/2").strip() for n in (1, 2)]
    assert sorted(parts) == sorted([built.bug, built.control])
    assert "I/N" in built("list", built.cases, "--part", "3/2", code=2)


def test_a_later_round_shows_only_what_is_new(built):
    first = built("next", "one", built.bug)
    second = built("answer", "one", built.bug, "r1", stdin={})
    assert FIRST in first
    assert "first 102 lines are those of request r1" in second
    assert second.endswith(f"\n\nLooked up.\nUse `answer one {built.bug} r2`.\n")
    assert FIRST in built("next", "one", built.bug, "--full")


def test_runs_share_no_answers(built):
    built.review("one", built.bug)
    built("start", "two", "--command", built.reviewer)
    assert built("next", "two", built.bug).startswith("Request r1")
    assert "other settings" in built("start", "two", "--agent", code=1)


def test_errors_do_not_show_where_the_repository_is(built):
    built("next", "one", built.bug)
    built("start", "bad", "--command", built.reviewer, "--", "--crash")
    refusal = built("answer", "one", built.bug, "r1", stdin="oops", code=1)
    crash = built("next", "bad", built.bug, code=1)
    assert "not JSON" in refusal
    assert "crashed" in crash
    assert str(built.root) not in refusal + crash


def test_reviewlint_itself_can_be_driven(built):
    built("start", "real", "--command", REVIEWLINT, "--", "--effort", "low")
    request = built("next", "real", built.bug)
    assert "value_11" in request
    assert str(built.root) not in request
    assert (
        built("answer", "real", built.bug, request.split()[1], stdin={"findings": []}) == "done\n"
    )


def test_a_split_case_is_reviewed_in_two_pushes(bench):
    def app(sound, faulty):
        bodies = [sound, *["0"] * 30, faulty]
        return {"app.py": "".join(f"def f{n}():\n    return {b}\n" for n, b in enumerate(bodies))}

    bench.clone.stage(app("0", "0"))
    commit(bench.clone, "Add the app", "start.py")
    bench.clone.stage(app("sound_value", "faulty_value"))
    head = commit(bench.clone, "Change the app", "more.py")
    commit(bench.clone, f"Repair\n\nFixes: {head[:12]}", "app.py", year=2026)
    (bug,) = bench.mine()
    bench("build", bench.work / "candidates/acme+app.json", "--clones", bench.root / "clones")
    bench("start", "two", "--pushes", "--command", REVIEWLINT, "--", "--effort", "low")
    assert "See `split`" in bench("next", "two", bug.name, code=1)
    splits = bench.root / "splits.json"
    splits.write_text(json.dumps({"cases": [{"id": bug.id, "faulty": {"app.py": [60]}}]}))
    assert "no hunk of app.py starts at line 60" in bench("split", splits, code=1)
    splits.write_text(splits.read_text().replace("[60]", "[61]"))
    assert bench("split", splits) == bench("split", splits)
    assert bench("list", splits) == f"{bug.name}\n"

    def answer(request, *options):
        return bench("answer", "two", bug.name, request.split()[1], *options, stdin=nothing)

    nothing = {"findings": []}
    first = bench("next", "two", bug.name)
    assert all(part in first for part in ("Change the app", "sound_value", "value_11"))
    assert "faulty_value" not in first
    assert answer(first, "--first-push") == "done\n"
    assert "unfinished" in bench("score", "two", "--cases", splits, code=1)
    second = bench("next", "two", bug.name)
    assert "faulty_value" in second
    assert "value_11" not in second
    assert answer(second) == "done\n"
    assert re.search(r"\| two \| 0/1 \|.* 2\.0 \|", bench("score", "two", "--cases", splits))


@pytest.mark.parametrize("text", ["line\n" * 12_000, "x" * 60_000], ids=["lines", "one line"])
def test_pages_lose_nothing(text):
    pages = [page_of(text, number, "next") for number in (1, 2, 3)]
    assert "`next --page 2`" in pages[0]
    assert max(map(len, pages)) < PAGE_CHARACTERS + 100
    assert "".join(re.sub(r"\n\[Page .*\n", "", page) for page in pages) == text


def test_a_packet_is_blind_and_asks_only_what_is_new(built):
    built.review("one", built.bug, findings=[finding("Skips", "critical")])
    assert built.judge(built.bug, Skips="caught real") == "done\n"
    built("start", "free", "--agent")
    assert str(built.work / "repositories" / built.bug) in built("next", "free", built.bug)
    more = finding("It\nleaks.", "critical", title="A leak")
    built("record", "free", built.bug, stdin={"findings": [finding("Skips"), more]})
    packet = built("judge", "next", "j", built.bug)
    assert re.findall("text: (.*)", packet) == ["A leak. It leaks."]
    assert all(part in packet for part in (LABEL, "Repair the loop", "+value_0"))
    assert not re.search(r"critical|\bfree\b", packet)
    assert built("judge", "next", "j", built.bug, "one") == "done\n"


@pytest.mark.parametrize("truths", ["caught real", "holds"])
def test_an_impossible_verdict_is_refused(built, truths):
    built.review("one", built.control, findings=[finding("Odd")])
    with pytest.raises(AssertionError, match=r"nothing is `caught`|only what is `real`"):
        built.judge(built.control, Odd=truths)


def test_the_score(built):
    built.review(
        "one",
        built.bug,
        findings=[finding("Leaks", gates=True), finding("Taste", "low")],
        dismissed=[finding("Skips")],
    )
    gaps = built("score", "one", code=1)
    assert f"{built.bug} is unjudged" in gaps
    assert f"{built.control} is unfinished" in gaps
    built.judge(built.bug, Leaks="real holds", Taste="", Skips="caught real holds")
    assert f"{built.control} is unfinished" in built("score", "one", "--partial")
    built.review("one", built.control, findings=[finding("Odd", gates=True)])
    built("start", "free", "--agent")
    built("record", "free", built.bug, stdin=[finding("Skips")])
    built("record", "free", built.control, stdin=[finding("Odd", "medium")])
    built.judge(built.control, Odd="")

    output = built("score", "one", "free", "--misses")
    distinct = 1000 - len(FIRST) // 4
    assert f"| one | 0/1 | 0/1 | 33% (1/3) | 1/1 | 1/2 | 1,000 | {distinct} | 2.0 |" in output
    assert "| free | 1/1 | 1/1 | 50% (1/2) | 0/1 | 0/2 | - | - | - |" in output
    assert "| one | 1/1 | 1/1 | 1 |" in output
    assert f"one missed {built.bug}" in output
    assert "[dismissed, yet the bug] app.py:3: Skips\n  Judge: why caught" in output
    assert f"one needlessly blocked {built.control}" in output
