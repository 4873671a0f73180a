"""`reflect` with no model."""

from tests.support.model import finding
from tests.support.repos import DEFECT, flawed

RULE = "python-shell-injection"
IGNORE = f"  # reviewlint: ignore[{RULE}] the name is a constant"


def test_counts_each_finding_once_by_rule_category_and_directory(repo, run):
    repo.write({"api/a.py": flawed("a", 7), "api/b.py": flawed("b", 8)})
    run("check")
    run("check")
    repo.write({"c.py": flawed("c", 9), "d.py": "def f(items=[]):\n    items.append(1)\n"})
    run("check")
    result = run.json("reflect")
    assert result.code == 0
    assert result.json["tally"] == {
        "findings": 4,
        "suppressed": 0,
        "by_rule": {RULE: 3},
        "by_category": {"security": 3},
        "by_directory": {".": 2, "api": 2},
        "mostly_suppressed": [],
    }
    text = run("reflect").out
    assert "Read 3 reports (4 distinct findings, 0 suppressed)" in text
    assert f"| `{RULE}` | 3 |" in text
    assert "No model ran" in text
    assert "None found" not in text


def test_names_a_rule_whose_findings_were_mostly_suppressed_afterwards(repo, run):
    repo.write({f"{name}.py": flawed(name, 7) for name in "abc"})
    run("check")
    repo.write({f"{name}.py": flawed(name, 7).replace(DEFECT, DEFECT + IGNORE) for name in "ab"})
    run("check")
    tally = run.json("reflect").json["tally"]
    assert tally["mostly_suppressed"] == [{"rule_id": RULE, "suppressed": 2, "findings": 3}]
    assert tally["by_rule"] == {}
    assert f"| `{RULE}` | 2 | 3 |" in run("reflect").out


def test_what_a_model_got_wrong_is_not_counted(repo, run, model):
    repo.write({"app.py": "x = 1\ny = 2\n"})
    model.finds(finding(code="x = 1"), finding(code="y = 2", confidence="low"))
    run("check", "--effort", "low")
    assert run.json("reflect", "--engine", "builtin").json["tally"]["findings"] == 1


def test_reads_only_the_named_reports_and_needs_no_repository(repo, run, tmp_path):
    repo.write({"a.py": flawed("a", 7)})
    run.json("check", "--output", tmp_path / "first.json")
    repo.write({"b.py": flawed("b", 7)})
    run("check")
    assert run.json("reflect", "last").json["tally"]["findings"] == 2
    assert run.json("reflect", "first.json", cwd=tmp_path).json["tally"]["findings"] == 1


def test_nothing_to_read_is_an_error(repo, run):
    result = run("reflect")
    assert (result.code, result.out) == (2, "")
    assert "no report to learn from" in result.err


def test_a_damaged_report_makes_it_incomplete(repo, run):
    repo.write({"a.py": flawed("a", 7)})
    run("check")
    run("check")
    damaged = min((repo.root / ".git/reviewlint/reports").glob("*.json"))
    damaged.write_text('{"schema_version": 1, ')
    result = run("reflect")
    assert result.code == 3
    assert "Incomplete. Read 1 report" in result.out
    assert run("reflect", damaged.stem).code == 2


def test_files_in_the_out_dir_are_never_replaced(repo, run):
    repo.write({"manifest.json": "mine"})
    run("check")
    assert run("reflect", "--out-dir", ".").code == 2
    assert (repo.root / "manifest.json").read_text() == "mine"
