import json
import subprocess

import pytest

from tests.report.made_up import proven, rendered
from tests.support.command import CHECKOUT
from tests.support.model import Http, finding
from tests.support.repos import flawed

ODD = "a: b/über 100%#?.py"
MULTITOOL = CHECKOUT / ".tools/sarif/node_modules/.bin/sarif-multitool"


@pytest.fixture
def sarif(repo, run, model):
    def sarif(kind):
        repo.commit({ODD: "one = 1\ntwo = 2\n", "gone.py": "check()\n"})
        repo.write({ODD: "one = 1\ntwo = 2\n  ratio = 'é' / count\n"})
        if kind != "clean":
            repo.write({"shell.py": flawed("app", 8)})
            (repo.root / "gone.py").unlink()
        findings = [
            finding(
                ODD, "ratio = 'é' / count", suggestion_code="ratio = 0", content="Bad {0} [x](y)."
            ),
            finding(ODD, None, severity="medium", content="The file lacks a test."),
            finding("gone.py", "check()", severity="critical", category="security"),
            finding(None, severity="low", content="No migration."),
            finding(ODD, "one = 1", severity="low", confidence="low", content="Dismissed."),
        ]
        model.finds(*findings if kind == "failing" else ())
        if kind == "incomplete":
            model.always(Http(401))
        return run("check", "--format", "sarif")

    return sarif


def test_a_clean_run_is_one_run_with_no_results(sarif):
    (only,) = sarif("clean").json["runs"]
    assert (only["results"], only["tool"]["driver"]["rules"]) == ([], [])
    assert only["invocations"][0]["executionSuccessful"] is True
    assert only["automationDetails"] == {"id": "reviewlint/"}


def test_results_have_levels_tight_regions_fingerprints_and_fixes(sarif):
    (only,) = sarif("failing").json["runs"]
    places = [result["locations"][0]["physicalLocation"] for result in only["results"]]
    odd = "a%3A%20b/%C3%BCber%20100%25%23%3F.py"
    assert [
        (result["level"], place["artifactLocation"]["uri"], place["region"]["startLine"])
        for result, place in zip(only["results"], places, strict=True)
    ] == [
        ("error", "gone.py", 1),
        ("error", odd, 3),
        ("error", "shell.py", 8),
        ("warning", odd, 3),
        ("note", odd, 3),
    ]
    assert places[1]["region"] == {"startLine": 3, "startColumn": 3, "endLine": 3, "endColumn": 22}
    _, line, _, on_file, general = only["results"]
    assert line["message"]["text"] == "Bad {{0}} [x] (y)."
    assert on_file["message"]["text"].startswith("About this file as a whole")
    assert general["properties"]["placement"] == "general"
    assert line["fixes"][0]["artifactChanges"][0]["replacements"] == [
        {
            "deletedRegion": {"startLine": 3, "endLine": 3},
            "insertedContent": {"text": "  ratio = 0"},
        }
    ]
    assert len({result["partialFingerprints"]["reviewlint/v1"] for result in only["results"]}) == 5
    rules = only["tool"]["driver"]["rules"]
    assert all(rules[result["ruleIndex"]]["id"] == result["ruleId"] for result in only["results"])
    severities = {
        r["id"].rsplit("/", 1)[0]: r["properties"].get("security-severity") for r in rules
    }
    assert severities == {
        "python-shell-injection": "8.0",
        "review/bug": None,
        "review/security": "9.5",
    }
    assert "external/cwe/cwe-78" in rules[0]["properties"]["tags"]


def test_an_incomplete_run_says_so(sarif):
    result = sarif("incomplete")
    (invocation,) = result.json["runs"][0]["invocations"]
    assert (result.code, invocation["executionSuccessful"]) == (3, False)
    assert [n["level"] for n in invocation["toolExecutionNotifications"]] == ["error"] * 3


def validation_errors(log, directory):
    """The Multitool checks the schema too. It exits 0 whatever it finds."""
    (directory / "in.sarif").write_text(json.dumps(log))
    options = ["--rule-kind", '"Sarif;Gh"', "-o", "out.json", "--log", "ForceOverwrite"]
    subprocess.run([MULTITOOL, "validate", "in.sarif", *options], cwd=directory, check=True)
    results = json.loads((directory / "out.json").read_bytes())["runs"][0]["results"]
    return [result["ruleId"] for result in results if result.get("level") == "error"]


@pytest.mark.multitool
@pytest.mark.parametrize("kind", ["clean", "failing", "incomplete"])
def test_the_multitool_accepts_it_for_github(sarif, tmp_path, kind):
    assert validation_errors(sarif(kind).json, tmp_path) == []


@pytest.mark.multitool
def test_the_multitool_accepts_evidence(run, tmp_path):
    manifest = {"tool_version": "1.0.0"}
    log = json.loads(rendered(run, "sarif", proven(), manifest=manifest))
    assert validation_errors(log, tmp_path) == []


@pytest.mark.multitool
def test_the_multitool_would_catch_a_schema_fault_and_a_github_fault(sarif, tmp_path):
    log = sarif("failing").json
    result = log["runs"][0]["results"][0]
    result["locations"][0]["physicalLocation"]["region"]["startLine"] = 0
    assert any(rule.startswith("JSON") for rule in validation_errors(log, tmp_path))
    del result["locations"]
    assert any(rule.startswith("GH") for rule in validation_errors(log, tmp_path))
