"""Baselines, `compare` and --previous."""

import json

import pytest

from tests.support.model import Http, finding
from tests.support.repos import DEFECT, clean, flawed, many_lines

CODE = "ratio = total / count"
BODY = f"{many_lines('head', 8)}total = load_total()\n{CODE}\n{many_lines('tail', 8)}"


def save(run, name, *args):
    return run(*args, "--no-cache", "--format", "json", "-o", f"../{name}.json").code


def fates(run, before, after):
    result = run.json("compare", f"../{before}.json", f"../{after}.json")
    return result.code, {
        fate: [f["path"] for f in found] for fate, found in result.json.items() if found
    }


def test_the_loop_from_a_baseline_to_a_resolved_finding(repo, run, model):
    repo.commit({"legacy.py": flawed("legacy", 8), "big/other.py": many_lines("other", 1150)})
    old = finding("big/other.py", "other_3 = compute(3, limit=4)")
    model.finds(old)
    assert run("scan", "-f", "json", "-o", ".reviewlint/baseline.json").code == 1
    repo.commit({".reviewlint/config.toml": 'baseline = ".reviewlint/baseline.json"'})
    adopted = run.json("scan")
    assert (adopted.code, adopted.files[".reviewlint/baseline.json"]) == (0, "generated")

    repo.write({"app.py": BODY + many_lines("more", 400)})
    new = finding(code=CODE, suggestion_code="ratio = total / max(count, 1)")
    model.script = lambda a: (
        {"findings": [new if "app.py" in a.files else old]} if a.kind == "findings" else None
    )
    assert save(run, "before", "scan") == 1
    assert run("fix", "../before.json").code == 0
    assert "max(count, 1)" in (repo.root / "app.py").read_text()

    down = Http(503, headers={"Retry-After": 0})
    model.script = lambda asked: down if "big/other.py" in asked.files else None
    assert save(run, "after", "scan") == 3
    assert fates(run, "before", "after") == (
        3,
        {"persisting": ["legacy.py"], "resolved": ["app.py"], "not_reviewed": ["big/other.py"]},
    )


def test_a_baseline_survives_moves_and_renames_but_a_second_copy_is_new(repo, run):
    repo.commit({"app.py": flawed("app", 8)})
    save(run, "base", "scan")
    repo.git("mv", "app.py", "renamed.py")
    moved = "import os\n" + flawed("app", 8)
    repo.commit({"renamed.py": moved})
    assert run("scan", "--baseline", "../base.json").code == 0
    repo.git("mv", "renamed.py", "app.py")
    repo.commit({})
    repo.write({"app.py": f"def first(name):\n{DEFECT}\n{moved}"})
    for command in ("check", "scan"):
        result = run.json(command, "--baseline", "../base.json")
        assert (result.code, sum(found["gates"] for found in result.findings)) == (1, 1)
    repo.write({"app.py": moved, "copy.py": moved})
    assert run.json("check", "--baseline", "../base.json").code == 1


@pytest.mark.parametrize(("severity", "code"), [("medium", 0), ("critical", 1)])
def test_a_models_finding_matches_when_reworded_unless_it_has_risen(
    repo, run, model, severity, code
):
    repo.write({"app.py": BODY})
    model.finds(finding(code=CODE, severity="low"))
    save(run, "before", "check", "--fail-on", "high")
    repo.write({"app.py": "import os\n" + BODY})
    reworded = finding(
        code=f"{CODE}\ntail_0 = compute(0, limit=1)", severity=severity, content="Oops."
    )
    model.finds(reworded)
    assert save(run, "after", "check", "--baseline", "../before.json") == code
    assert fates(run, "before", "after") == (code, {"new" if code else "persisting": ["app.py"]})
    log = run("compare", "../before.json", "../after.json", "-f", "sarif").json
    assert log["runs"][0]["results"][0]["baselineState"] == ("new" if code else "unchanged")


@pytest.mark.parametrize(
    ("edit", "args", "fate"),
    [
        (lambda text: text, (), "persisting"),
        (lambda text: text + "more = 1\n", (), "persisting"),
        (lambda text: text.replace(CODE, "ratio = 0"), (), "resolved"),
        (lambda text: text.replace(CODE, "ratio = 0"), ("--engine", "builtin"), "not_reviewed"),
        (lambda text: text, ("README.md",), "not_reviewed"),
        (None, (), "resolved"),
    ],
)
def test_a_models_silence_is_not_a_fix(repo, run, model, edit, args, fate):
    repo.write({"app.py": BODY})
    model.finds(finding(code=CODE))
    save(run, "before", "check")
    model.finds()
    repo.write({"app.py": edit(BODY)}) if edit else (repo.root / "app.py").unlink()
    save(run, "after", "check", *args)
    assert fates(run, "before", "after") == (0, {fate: ["app.py"]})


@pytest.mark.parametrize("named_in", ["the new version", "the base"])
def test_code_that_repeats_a_secret_is_not_resolved_by_its_mask(repo, run, model, named_in):
    value = "q7Zk2Lm9" + "Xc4Vb8Nt3Rw6"
    named, used = f'password = "{value}"\n', f'connect(host, "{value}")\n'
    repo.commit({"app.py": BODY + named * (named_in == "the base")})
    text = BODY + named * (named_in != "the base") + used
    repo.write({"app.py": text})
    model.finds(finding(code='connect(host, "[MASKED]")'))
    save(run, "before", "check")
    model.finds()
    repo.write({"app.py": f"import os\n{text}"})
    save(run, "after", "check")
    result = run.json("compare", "../before.json", "../after.json").json
    assert result["resolved"] == []
    codes = [f["existing_code"] for f in result["persisting"] if f["source"] == "model"]
    assert codes == ['connect(host, "[MASKED]")']


def test_a_pattern_finding_outside_the_next_diff_is_not_resolved(repo, run):
    repo.commit({"app.py": flawed("app", 8)})
    save(run, "first", "check", "--commit", "HEAD")
    repo.commit({"app.py": "import os\n" + flawed("app", 8)})
    save(run, "second", "check", "--commit", "HEAD")
    repo.commit({"app.py": clean("app", 8)})
    save(run, "third", "check", "--commit", "HEAD")
    assert fates(run, "first", "second") == (0, {"persisting": ["app.py"]})
    assert fates(run, "first", "third") == (0, {"resolved": ["app.py"]})
    assert fates(run, "third", "first") == (1, {"new": ["app.py"]})
    assert run("compare", "../third.json", "../first.json", "--fail-on", "critical").code == 0


def test_a_defect_reported_once_blocks_until_it_is_fixed_or_refuted(repo, run, model):
    push = ("check", "--from", "main", "--previous", "../first.json")
    repo.git("switch", "-qc", "topic")
    repo.commit({"app.py": BODY})
    model.finds(finding(code=CODE))
    assert save(run, "first", *push[:3]) == 1
    model.finds()
    repo.git("mv", "app.py", "moved.py")
    repo.commit({"moved.py": "import os\n" + BODY})
    model.requests.clear()
    result = run.json(*push)
    assert (result.code, result.places) == (1, {("moved.py", 11)})
    assert "divides by zero" in model.asked_for("verdicts")[0].prompt
    assert run(*push, "--engine", "builtin").code == 1

    dismissal = {"verdicts": [{"id": 1, "verdict": "dismiss", "reason": "count is at least 1"}]}
    model.script = lambda asked: dismissal if asked.kind == "verdicts" else None
    assert save(run, "refuted", *push) == 0
    assert fates(run, "first", "refuted") == (0, {"resolved": ["moved.py"]})

    model.finds()
    repo.commit({"moved.py": BODY.replace(CODE, "ratio = 0")})
    assert run(*push).code == 0


def test_three_merged_shards_equal_one_run(repo, run, model, tmp_path):
    files = {f"d{n}/a.py": many_lines(f"d{n}", 800) for n in range(5)}
    repo.commit(
        {**files, "big.py": many_lines("big", 2500), "x.lock": "1\n", "bad.py": flawed("b", 8)}
    )

    def script(asked):
        found = [
            finding(path, f"{path[:2]}_5 = compute(5, limit=6)")
            for path in asked.files
            if "/" in path
        ]
        return (
            {"findings": [*found, finding(None, content="No migration.")]}
            if asked.kind == "findings"
            else None
        )

    model.script = script
    check = ("check", "--commit", "HEAD")
    save(run, "whole", *check)
    shards = [f"../s{n}.json" for n in (3, 1, 2)]
    for n in (1, 2, 3):
        save(run, f"s{n}", *check, "--shard", f"{n}/3")
    merged = run.json("merge", *shards)
    assert (merged.code, merged.json) == (1, json.loads((tmp_path / "whole.json").read_text()))
    assert len(merged.findings) == 7

    partial = run("merge", *shards[:2], "--allow-incomplete", "--fail-on", "never")
    assert (partial.code, "shard 2/3 is missing" in partial.out) == (3, True)
    assert "overlap" in run("merge", shards[0], shards[0]).err
    save(run, "s2", *check, "--shard", "2/3", "--effort", "low")
    assert "differ in effort" in run("merge", *shards).err


def test_a_suppression_is_not_a_fix(repo, run, model):
    repo.write({"app.py": BODY})
    model.finds(finding(code=CODE))
    save(run, "before", "check")
    repo.write({"app.py": BODY.replace(CODE, f"{CODE}  # reviewlint: ignore[bug] never empty")})
    assert save(run, "after", "check") == 0
    assert fates(run, "before", "after") == (0, {"persisting": ["app.py"]})


def call(command):
    arguments = f'        f"{command} {{n}}",\n        shell=True,\n'
    return f"\n\ndef run_{command}(n):\n    subprocess.run(\n{arguments}    )\n"


@pytest.mark.parametrize(
    "edited",
    [call("ls") + call("rm"), call("rm") + call("ls"), call("rm")],
    ids=["after", "before", "instead"],
)
def test_a_baseline_hides_no_new_defect_that_shares_lines_with_a_known_one(repo, run, edited):
    repo.commit({"app.py": call("ls")})
    save(run, "base", "scan")
    repo.write({"app.py": edited})
    assert run("check", "--baseline", "../base.json").code == 1


def test_a_common_line_does_not_make_two_findings_one(repo, run, model):
    repo.write({"app.py": "first_step()\nreturn None\n"})
    model.finds(finding(code="first_step()\nreturn None"))
    save(run, "before", "check")
    repo.write({"app.py": "first_step()\nreturn None\nsecond_step()\nreturn None\n"})
    model.finds(finding(code="second_step()\nreturn None"))
    assert run("check", "--baseline", "../before.json").code == 1


@pytest.mark.parametrize(
    "files",
    [
        {"app.py": BODY.replace(f"\n{CODE}", f"\n\n# A comment.\n{CODE}  # Another.")},
        {"app.py": "import other\n", "other.py": BODY},
        {
            "app.py": BODY.replace("total / count", "total/count").replace(
                "load_total(", "load_total(\n"
            )
        },
    ],
    ids=["blank lines and comments", "moved to another file", "reformatted"],
)
def test_an_edit_that_leaves_the_code_as_it_is_clears_nothing(repo, run, model, files):
    repo.write({"app.py": BODY})
    model.finds(finding(code=f"total = load_total()\n{CODE}"))
    save(run, "before", "check")
    model.finds()
    repo.write(files)
    assert run("check", "--previous", "../before.json").code == 1
    save(run, "after", "check")
    assert fates(run, "before", "after") == (0, {"persisting": ["app.py"]})


@pytest.mark.parametrize(
    ("hiding", "fate"),
    [
        ({".reviewlint/rules.yaml": "disable: python-shell-injection"}, "persisting"),
        ({".gitignore": "app.py\n"}, "not_reviewed"),
    ],
)
def test_looking_away_resolves_nothing(repo, run, hiding, fate):
    repo.write({"app.py": flawed("app", 8)})
    save(run, "before", "scan")
    repo.write({**hiding, "app.py": flawed("app", 8) + "more = 1\n"})
    save(run, "after", "scan")
    assert fates(run, "before", "after") == (0, {fate: ["app.py"]})


def test_merged_shards_have_the_strictest_of_their_gates(repo, run):
    repo.write({"app.py": flawed("app", 8)})
    save(run, "s1", "check", "--shard", "1/2", "--fail-on", "never")
    save(run, "s2", "check", "--shard", "2/2")
    assert run("merge", "../s1.json", "../s2.json").code == 1


def test_a_removed_check_is_restored_only_in_its_own_place(repo, run, model):
    guarded = f"def view(user):\n    require_admin(user)\n    return page()\n{BODY}"
    unguarded = guarded.replace("    require_admin(user)\n", "")
    repo.commit({"app.py": guarded})
    repo.write({"app.py": unguarded})
    model.finds(finding(code="require_admin(user)"))
    save(run, "before", "check")
    model.finds()
    other = "def other(user):\n    require_admin(user)\n"
    for content, code, fate in ((unguarded, 1, "persisting"), (guarded, 0, "resolved")):
        repo.write({"app.py": content + other})
        assert run("check", "--previous", "../before.json").code == code
        save(run, "after", "check")
        assert fates(run, "before", "after") == (0, {fate: ["app.py"]})


def test_a_carried_finding_is_verified_with_its_own_file(repo, run, model):
    repo.commit({"app.py": BODY})
    model.finds(finding(content="This module lacks a licence."))
    run("check", "--commit", "HEAD")
    model.finds()
    repo.commit({"b.py": "b = 1\n"})
    assert run("check", "--commit", "HEAD", "--previous", "last").code == 1
    assert CODE in model.asked_for("verdicts")[-1].prompt


def test_a_trailing_comment_does_not_make_a_known_finding_new(repo, run):
    repo.write({"app.py": flawed("app", 8)})
    save(run, "base", "scan")
    repo.write({"app.py": flawed("app", 8).replace(DEFECT, f"{DEFECT}  # noqa: S602")})
    assert run("scan", "--baseline", "../base.json").code == 0


def test_a_finding_about_a_comment_is_resolved_by_editing_it(repo, run, model):
    repo.write({"app.py": f"{CODE}  # in precent\n"})
    model.finds(finding(code=f"{CODE}  # in precent"))
    run("check")
    model.finds()
    repo.write({"app.py": f"{CODE}  # in percent\n"})
    assert run("check", "--previous", "last").code == 0


def test_a_carried_finding_can_be_cleared_under_no_filter_and_by_a_revert(repo, run, model):
    repo.write({"app.py": BODY})
    model.finds(finding(None, content="No migration."))
    save(run, "before", "check")
    dismissal = {"verdicts": [{"id": 1, "verdict": "dismiss", "reason": "there is one now"}]}
    model.script = lambda asked: dismissal if asked.kind == "verdicts" else None
    assert run("check", "--previous", "../before.json", "--no-filter").code == 0
    (repo.root / "app.py").unlink()
    assert run("check", "--previous", "../before.json", "--engine", "builtin").code == 0
