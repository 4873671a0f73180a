"""--sarif-in, on what real ruff and real bandit write."""

import json
import subprocess

import pytest

from tests.support.command import BIN
from tests.support.repos import flawed

PATH = "my pkg/app.py"


@pytest.fixture(autouse=True)
def change(repo):
    repo.commit({PATH: "import os\nassert old_name\n"})
    repo.write({PATH: "import os\nassert old_name\nassert new_name\n"})


def lint(repo, *command, inside="."):
    program = BIN / command[0]
    done = subprocess.run([program, *command[1:]], cwd=repo.root / inside, capture_output=True)
    (repo.root.parent / f"{command[0]}.sarif").write_bytes(done.stdout)
    return json.loads(done.stdout)


def ruff(repo, select="F"):
    return lint(repo, "ruff", "check", "--no-cache", "--select", select, "--output-format=sarif")


def location(log):
    return log["runs"][0]["results"][-1]["locations"][0]["physicalLocation"]["artifactLocation"]


def test_results_on_changed_lines_join_the_one_gate_and_the_model_is_told(repo, run, model):
    assert location(ruff(repo))["uri"].startswith("file:///")
    assert location(lint(repo, "bandit", "-qr", ".", "-f", "sarif"))["uri"] == "my%20pkg/app.py"
    inputs = ["--sarif-in", "../ruff.sarif", "--sarif-in", "../bandit.sarif"]
    result = run.json("check", *inputs, *inputs)
    assert result.code == 1
    assert [(f["rule_id"], f["severity"], f["path"], f["start_line"]) for f in result.findings] == [
        ("ruff/F821", "high", PATH, 3),
        ("bandit/B101", "low", PATH, 3),
    ]
    assert "Undefined name `new_name`" in model.requests[0].prompt
    assert "Undefined name `old_name`" not in model.requests[0].prompt


@pytest.mark.parametrize(
    ("artifact", "bases"),
    [
        ({"uri": "app.py", "uriBaseId": "PKG"}, True),
        ({"uri": "my pkg/app.py", "uriBaseId": "%SRCROOT%"}, False),
        ({"uri": "file:///C:/agent/work/my%20pkg/app.py"}, False),
        ({"uri": ".\\my pkg\\app.py"}, False),
    ],
)
def test_other_ways_to_name_the_file(repo, run, tmp_path, artifact, bases):
    log = ruff(repo)
    del log["runs"][0]["results"][:-1]
    location(log).update(artifact)
    if bases:
        log["runs"][0]["originalUriBaseIds"] = {
            "ROOT": {"uri": f"{repo.root.as_uri()}/"},
            "PKG": {"uri": "my%20pkg/", "uriBaseId": "ROOT"},
        }
    (tmp_path / "edited.sarif").write_text(json.dumps(log), encoding="utf-8-sig")
    assert run.json("check", "--sarif-in", "../edited.sarif").places == {(PATH, 3)}


def test_a_linter_that_agrees_with_a_pattern_gives_one_finding(repo, run):
    repo.write({"shell.py": flawed("app", 8)})
    assert len(ruff(repo, "S602")["runs"][0]["results"]) == 1
    (found,) = run.json("check", "--sarif-in", "../ruff.sarif").findings
    assert (found["rule_id"], "shell=True" in found["content"]) == ("python-shell-injection", True)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:300], "is not SARIF"),
        (lambda text: "[]", "is not SARIF"),
        (lambda text: text.replace("app.py", "other.py"), "names a file of this repository"),
    ],
)
def test_results_that_cannot_be_used_never_pass(repo, run, tmp_path, damage, message):
    (tmp_path / "bad.sarif").write_text(damage(json.dumps(ruff(repo))))
    result = run("check", "--sarif-in", "../bad.sarif")
    assert (result.code, message in result.err) == (2, True)


def test_a_result_on_a_skipped_file_counts(repo, run):
    repo.write({"lib_pb2.py": "print(unknown)\n"})
    ruff(repo)
    assert ("lib_pb2.py", 1) in run.json("check", "--sarif-in", "../ruff.sarif").places


def result(uri=None, line=None, rule="X", **fields):
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": line} if line else {}}
    locations = [{"physicalLocation": place}] if uri else []
    return {
        "ruleId": rule,
        "level": "error",
        "message": {"text": rule},
        "locations": locations,
    } | fields


@pytest.fixture
def check(run, tmp_path):
    def check(*results):
        log = {"runs": [{"tool": {"driver": {"name": "Lint"}}, "results": results}]}
        (tmp_path / "in.sarif").write_text(json.dumps(log))
        return run.json("check", "--sarif-in", "../in.sarif")

    return check


def test_real_linters_in_a_subproject(repo, run):
    repo.commit({"main.py": "a = 1\nb = 2\n"})
    repo.write({"svc/main.py": "a = 1\nassert unknown\n"})
    assert (
        location(lint(repo, "bandit", "-qr", ".", "-f", "sarif", inside="svc"))["uri"] == "main.py"
    )
    lint(repo, "ruff", "check", "--no-cache", "--select=F", "--output-format=sarif", inside="svc")
    done = run.json("check", "--sarif-in", "../ruff.sarif", "--sarif-in", "../bandit.sarif")
    assert [(f["path"], f["start_line"]) for f in done.findings] == [("svc/main.py", 2)] * 2


@pytest.mark.parametrize(
    ("results", "lines"),
    [
        ([result("main.py", 9)], {9}),
        ([result("/src/main.py", 9)], {9}),
        ([result("../svc/main.py", 1)], {1}),
        ([result("main.py", 1), result("only_here.py", 1)], {1}),
        ([result("main.py", 1), result("README.md", 1)], set()),
        ([result("main.py", 1)], {0}),
        ([result("svc/main.py", 50)], {0}),
    ],
)
def test_a_path_that_fits_several_files_is_settled_or_reported(repo, check, results, lines):
    repo.commit({"main.py": "x = 1\n", "svc/only_here.py": "x = 1\n"})
    repo.write({"svc/main.py": "y = 1\n" * 9})
    done = check(*results)
    assert (done.code, done.places) == (bool(lines), {("svc/main.py", line) for line in lines})


@pytest.mark.parametrize(("level", "code"), [("note", 0), ("error", 1)])
def test_a_result_without_a_location_is_about_the_whole_change(check, level, code):
    done = check(result(level=level), result(".", rule="Y", level=level))
    assert (done.code, [f["placement"] for f in done.findings]) == (code, ["general"] * 2)


def test_every_result_is_accounted_for(check):
    done = check(
        result(PATH, 3),
        result(PATH, 1),
        result("README.md", 1),
        result(PATH, 3, suppressions=[{"kind": "inSource"}]),
        result("/usr/include/stdio.h", 1),
        result(),
    )
    assert done.json["notes"] == [
        "../in.sarif has 6 results: 2 outside the change, 1 placed, 1 suppressed or disabled, "
        "1 not placeable and left out (it names no file of this repository), "
        "1 not placeable and reported without a line (it has no location)."
    ]


def notebook(*sources, indent=1):
    code = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
    cells = [{"cell_type": "markdown", "metadata": {}, "source": ["# Title"]}]
    cells += [code | {"source": source.splitlines(keepends=True)} for source in sources]
    log = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(log, indent=indent)


def test_ruff_on_notebooks(repo, run):
    old = ("import os\nprint(os, old_name)\n", "")
    repo.commit({"a.ipynb": notebook(*old)})
    repo.write(
        {
            "a.ipynb": notebook(*old, "x = 1\nprint(new_name)"),
            "magic.ipynb": notebook("%%bash\nls", "print(new_name)"),
            "compact.ipynb": notebook("print(new_name)", indent=None),
        }
    )
    ruff(repo, "F821")
    findings = run.json("check", "--sarif-in", "../ruff.sarif").findings
    assert [(f["path"], (f["existing_code"] or "").strip(), f["gates"]) for f in findings] == [
        ("a.ipynb", "print(new_name)", True),
        ("compact.ipynb", "", True),
        ("magic.ipynb", "", True),
    ]
