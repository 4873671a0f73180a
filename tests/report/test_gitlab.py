"""The `gitlab` format."""

import json

from tests.report.made_up import entry, failed, rendered, unplaced


def items(run, *findings, **fields):
    return json.loads(rendered(run, "gitlab", *findings, **fields))


def test_an_item_has_what_gitlab_requires(run):
    assert items(run, entry(), entry(path="known.py", baseline_state="unchanged")) == [
        {
            "description": "This divides by zero.",
            "check_name": "review/bug",
            "fingerprint": "f1",
            "severity": "critical",
            "location": {"path": "app.py", "lines": {"begin": 3}},
        }
    ]


def test_severities_and_distinct_fingerprints(run):
    findings = [entry(severity=severity) for severity in ("critical", "high", "medium", "low")]
    found = items(run, *findings, entry(severity="low", start_line=9, pre_existing=True))
    assert [item["severity"] for item in found] == ["blocker", "critical", "major", "minor", "info"]
    assert len({item["fingerprint"] for item in found}) == 5


def test_findings_without_lines_stand_on_the_first_changed_one(run):
    found = items(run, unplaced("app.py"), unplaced(None))
    assert [item["location"] for item in found] == [{"path": "app.py", "lines": {"begin": 2}}] * 2
    assert found[1]["description"] == "About the change as a whole: This divides by zero."


def test_only_a_clean_review_is_an_empty_list(run):
    assert items(run) == []
    (item,) = items(run, files=[failed("big.py")])
    assert (item["check_name"], item["location"]["path"]) == ("reviewlint/incomplete", "big.py")
