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


def lint(repo, *command):
    done = subprocess.run([BIN / command[0], *command[1:]], cwd=repo.root, capture_output=True)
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
