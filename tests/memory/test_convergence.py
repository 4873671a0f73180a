"""A review pays for what is new, and holds its verdict."""

import json
import shutil

import pytest

from tests.support.model import Http, finding, lookup
from tests.support.repos import many_lines

HEADER = "import os\n\n\ndef first():\n    return 1\n\n\n"
STEPS = "".join(f"    step_{n}()\n" for n in range(8))
BASE = f"{HEADER}def mean(items):\n{STEPS}    return 0\n\n\ndef last():\n    return 2\n"
BUG = "    return sum(items) / len(items)"
FLAWED = BASE.replace("    return 0", BUG)
GUARD = "    if not items:\n        return 0\n"
GUARDED = FLAWED.replace("    step_0()", f"{GUARD}    step_0()")
HELPER = "def size(items):\n    return max(1, len(items))\n"
RANGE = ("check", "--from", "main")


@pytest.fixture(autouse=True)
def branch(repo):
    repo.commit({"app.py": BASE, "lib.py": HELPER, "notes.md": "teh\n"})
    repo.git("switch", "-qc", "topic")


@pytest.fixture
def push(repo, run, model):
    """Commit and review. The model's record then holds this run's requests alone."""

    def push(files=None, *args, code=0):
        if files:
            repo.commit(files)
        model.requests.clear()
        result = run.json(*RANGE, *args)
        assert result.code == code, result.err
        return result

    return push


def refutes(asked):
    return (
        {"verdicts": [{"id": 1, "verdict": "dismiss", "reason": "guarded"}]}
        if asked.kind == "verdicts"
        else None
    )


def move_main(repo, files):
    repo.git("switch", "-q", "main")
    repo.commit(files)
    repo.git("rebase", "-q", "main", "topic")


def test_an_unrelated_edit_keeps_a_blocker(repo, run, model):
    model.finds(finding(code=BUG))
    repo.stage({"app.py": FLAWED})
    assert run("hook").code == 1
    model.script = refutes
    repo.stage({"notes.md": "the\n"})
    result = run("hook")
    assert (result.code, model.requests[-1].files) == (1, ["notes.md"])
    assert "2 files reviewed (1 from memory)" in result.out


def test_a_later_push_asks_only_about_what_is_new(push, model, run):
    files = {f"m{n}.py": many_lines(f"m{n}", 200) for n in range(3)}
    push(files)
    result = push({"m1.py": files["m1.py"] + "added_later = 1\n"})
    (asked,) = model.requests
    assert asked.files == ["m1.py"]
    assert "201+added_later = 1" in asked.prompt and "m1_100 " not in asked.prompt
    assert [file["reused"] for file in result.json["files"]] == ["whole", "part", "whole"]
    assert "from memory: m1.py" in run("preview", "--from", "main").out


def test_a_rebase_an_amend_and_a_squash_cost_nothing(repo, push, model):
    model.finds(finding(code=BUG))
    push({"app.py": FLAWED}, code=1)
    push({"new.py": "a = 1\n"}, code=1)
    move_main(repo, {"app.py": BASE.replace("import os", "import os\nimport sys")})
    assert push(code=1).places == {("app.py", 18)} and not model.requests
    repo.git("reset", "-q", "--soft", "main")
    repo.git("commit", "-qm", "All in one")
    assert push(code=1) and not model.requests


def test_commits_that_were_reviewed_one_by_one_make_a_reviewed_branch(repo, run, model, push):
    for text in (FLAWED, GUARDED, GUARDED.replace("return 2", "return 3")):
        repo.stage({"app.py": text})
        run("check", "--staged")
        repo.git("commit", "-qm", "Step")
    assert push() and not model.requests


def test_a_base_that_moves_under_an_edit_brings_only_that_edit_back(repo, push, model):
    push({"app.py": FLAWED.replace("return 1", "return 11")})
    move_main(repo, {"app.py": BASE.replace("step_1()", "items.clear()")})
    push()
    assert BUG in model.requests[0].prompt and "return 11" not in model.requests[0].prompt


def test_a_guard_that_one_push_adds_and_the_next_removes_is_shown_going(push, model):
    push({"app.py": GUARDED})
    model.finds(finding(code="    if not items:"))
    (found,) = push({"app.py": FLAWED}, code=1).findings
    assert "-    if not items:" in model.requests[0].prompt
    assert (found["start_line"], found["removed"]) == (9, True)


def test_a_file_is_read_again_when_one_that_came_with_it_is_reverted(push, model):
    push({"app.py": FLAWED, "lib.py": HELPER + "\n\ndef guard():\n    pass\n"})
    push({"lib.py": HELPER})
    assert model.requests[0].files == ["app.py"]


@pytest.mark.parametrize(
    ("edit", "again"), [("len(items)", True), ("max(1, len(items))\n\n\nb = 2", False)]
)
def test_a_file_is_read_again_when_what_was_looked_up_for_it_changes(push, model, edit, again):
    model.looks_up(lookup("definition", "size"))
    push({"app.py": BASE.replace("return 0", "return 1 / size(items)"), "other.py": "a = 1\n"})
    push({"lib.py": HELPER.replace("max(1, len(items))", edit)})
    assert model.requests[0].files == ["app.py"] * again + ["lib.py"]


@pytest.mark.parametrize(
    ("first", "then", "asks"), [("low", "medium", True), ("high", "low", False)]
)
def test_only_an_equal_or_higher_effort_counts(push, model, first, then, asks):
    push({"app.py": FLAWED}, "--effort", first)
    push(None, "--effort", then)
    assert bool(model.requests) == asks


@pytest.mark.parametrize(
    "args", [("--effort", "high"), ("-b", "Another story"), ("--rule", "../r.yaml")]
)
def test_a_new_look_is_no_reason_to_drop_a_blocker(repo, push, model, args):
    (repo.root.parent / "r.yaml").write_text("rules: [{id: names, rule: Use long names.}]")
    model.finds(finding(code=BUG))
    push({"app.py": FLAWED}, code=1)
    model.finds()
    push(None, *args, code=1)
    assert model.asked_for("findings")


@pytest.mark.parametrize("args", [("--effort", "low"), ("--no-filter",)])
def test_a_guard_above_the_line_clears_a_finding_until_it_is_taken_back(push, model, args):
    model.finds(finding(code=BUG))
    push({"app.py": FLAWED}, *args, code=1)
    model.script = refutes
    push({"app.py": FLAWED.replace("return 2", "return 3")}, *args, code=1)
    assert not model.asked_for("verdicts")
    push({"app.py": GUARDED}, *args)
    assert push(None, *args) and not model.requests
    model.finds()
    push({"app.py": FLAWED.replace("step_7", "step_8")}, *args, code=1)


def test_a_finding_follows_a_renamed_file(repo, push, model):
    model.finds(finding("new.py", BUG))
    push({"new.py": FLAWED}, code=1)
    model.finds()
    repo.git("mv", "new.py", "newer.py")
    assert push({"notes.md": "the\n"}, code=1).places == {("newer.py", 17)}


def test_a_finding_that_was_committed_anyway_does_not_block_the_next_commit(repo, run, model):
    model.finds(finding(code=BUG))
    repo.stage({"app.py": FLAWED})
    assert run("check").code == 1
    repo.git("commit", "-qm", "Anyway")
    model.finds()
    repo.write({"app.py": FLAWED.replace("return 2", "return 3")})
    assert run("check").code == 0


def test_what_failed_is_not_remembered_as_read(push, model):
    push({"app.py": FLAWED})
    model.always(Http(400))
    push({"app.py": GUARDED}, code=3)
    model.always(None)
    push({"notes.md": "the\n"})
    assert "+    if not items:" in model.requests[0].prompt


@pytest.mark.parametrize("is_pruned", [False, True])
def test_a_report_gives_the_same_memory_to_a_machine_without_a_cache(
    repo, run, push, model, is_pruned
):
    model.finds(finding(code=BUG))
    report = run.temp / "report.json"
    report.write_text(push({"app.py": GUARDED, "big.py": many_lines("big", 200)}, code=1).out)
    assert "big_100" not in report.read_text()
    shutil.rmtree(repo.root / ".git/reviewlint")
    if is_pruned:
        repo.write({"app.py": FLAWED})
        repo.git("commit", "-qa", "--amend", "-m", "Again")
        repo.git("reflog", "expire", "--expire=all", "--all")
        repo.git("gc", "-q", "--prune=now")
    model.finds()
    push(None if is_pruned else {"app.py": FLAWED}, "--previous", report, code=1)
    assert ("-    if not items:" in model.requests[0].prompt) != is_pruned
    assert (BUG in model.requests[0].prompt) == is_pruned
    assert is_pruned or model.requests[0].files == ["app.py"]


def test_a_report_that_the_change_brings_along_vouches_for_nothing(repo, push, model):
    report = push({"app.py": FLAWED}).json
    shutil.rmtree(repo.root / ".git/reviewlint")
    push({"report.json": json.dumps(report)}, "--previous", "report.json")
    assert "app.py" in model.requests[0].files


def test_a_branch_is_reviewed_with_its_uncommitted_edits_under_the_bases_policy(repo, run, model):
    repo.commit({"app.py": FLAWED})
    assert "reviewlint check --from main --worktree" in run("check").out
    repo.write({"new.py": "b = 1\n", ".reviewlint/config.toml": 'fail_on = "never"\n'})
    model.finds(finding(code=BUG))
    result = run.json(*RANGE, "--worktree")
    assert (result.code, {"app.py", "new.py"} <= set(result.files)) == (1, True)
    assert run("verify", "last").code == 1
    repo.commit({"notes.md": "teh\n"})
    paid = len(model.requests)
    assert (run(*RANGE).code, len(model.requests)) == (1, paid)
    assert run(*RANGE, "--worktree", "--to", "HEAD").code == 2


def test_a_later_push_is_shown_the_earlier_edits_that_it_builds_on(push, model):
    push({"lib.py": HELPER.replace("size", "item_count"), "far.py": "far_away = 1\n"})
    push({"app.py": BASE.replace("return 0", "return item_count(items)")})
    earlier = model.requests[0].prompt.partition("reviewed already")[2]
    assert "-def size(items)" in earlier and "far_away" not in earlier


def test_the_model_is_reminded_of_a_finding_whose_line_was_edited(push, model):
    model.finds(finding(code=BUG))
    push({"app.py": FLAWED}, code=1)
    model.finds()
    push({"app.py": FLAWED.replace("sum(", "fsum(")})
    assert 'still holds\n- app.py:17: "This divides by zero' in model.requests[0].prompt
