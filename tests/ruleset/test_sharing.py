"""Packs, tuning without copying, and rules that fix."""

import pytest

from tests.support.repos import Repo, flawed

RULES = ".reviewlint/rules.yaml"
NO_PRINT = (
    "{id: no-print, pattern: print($$$A), path: '*.py', rule: Use the logger., severity: high}"
)


@pytest.fixture
def origin(tmp_path):
    origin = Repo.init(tmp_path / "house-rules")
    rules = f"rules:\n- {NO_PRINT}\n- {{id: tenants, rule_file: text/tenants.md}}\n"
    origin.commit({"rules.yaml": rules, "text/tenants.md": "Filter by tenant.", "setup.sh": "true"})
    return origin


def test_a_pack_is_copied_with_its_commit_and_lies_below_the_repository(repo, run, origin):
    assert run("rules", "add", origin.root.as_uri()).code == 0
    pack = repo.root / ".reviewlint/packs/house-rules"
    assert sorted(file.name for file in pack.rglob("*.*")) == [
        "pack.toml",
        "rules.yaml",
        "tenants.md",
    ]
    assert origin.git("rev-parse", "HEAD") in (pack / "pack.toml").read_text()
    repo.commit({})
    origin.root.rename(moved := origin.root.with_name("away"))
    repo.write({"a.py": "print(1)\n"})
    assert run("check").code == 1
    repo.write({RULES: "rules: [{id: no-print, severity: low}]"})
    assert [f["severity"] for f in run.json("check").findings] == ["low"]
    assert run("rules", "update").code == 2 and (pack / "rules.yaml").exists()
    moved.rename(origin.root)
    origin.commit({"rules.yaml": "rules: [{id: broken}]"})
    assert run("rules", "update").code == 2 and "no-print" in (pack / "rules.yaml").read_text()
    origin.commit({"rules.yaml": "rules: [{id: other, rule: Be kind.}]"})
    assert "with 1 rule" in run("rules", "update").out and not (pack / "text").exists()


@pytest.mark.parametrize(
    "args",
    [
        ("https://me:pw@127.0.0.1:1/a",),
        ("ext::true",),
        ("{}", "--path", ".."),
        ("{}", "--path", "text"),
        ("{}", "--name", "../x"),
        ("{}", "--rev", "none"),
    ],
)
def test_a_pack_that_cannot_be_added_leaves_nothing(repo, run, origin, args):
    assert run("rules", "add", args[0].format(origin.root), *args[1:]).code == 2
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        (RULES, "rules: [{id: python-shell-injection, exclude: tools/}]", {"a.py": "high"}),
        (
            RULES,
            "rules: [{id: python-shell-injection, path: tools/, severity: low}]",
            {"tools/b.py": "low"},
        ),
        (
            f"tools/{RULES}",
            "rules: [{id: python-shell-injection, severity: low}]",
            {"a.py": "high", "tools/b.py": "low"},
        ),
        (RULES, "disable: ['python-*']", {}),
    ],
)
def test_tuning(repo, run, file, text, expected):
    repo.write({file: text, "a.py": flawed("a", 9), "tools/b.py": flawed("b", 9)})
    result = run.json("check")
    assert ({f["path"]: f["severity"] for f in result.findings}, "notes" in result.json) == (
        expected,
        False,
    )


def test_tuning_a_rule_that_does_not_exist_gets_a_note(repo, run):
    repo.write({RULES: "rules: [{id: python-shell-injecton, severity: low}]"})
    assert "Did you mean `python-shell-injection`" in run("check").out


@pytest.mark.parametrize(
    ("matcher", "fixed"),
    [
        ("pattern: print($$$A), fix: log.info($$$A)", 'log.info("é", 2)'),
        (r"regex: 'print\((.*)\)', fix: 'say($1, \$)'", 'say("é", 2, $)'),
        (r"pattern: print($$$A), fix_regex: '\d', fix: 'int($0)'", 'print("é", int(2))'),
    ],
)
def test_a_fix_template_gives_the_suggestion(repo, run, matcher, fixed):
    repo.commit({RULES: f"rules: [{{id: r, path: '*.py', rule: No., {matcher}}}]"})
    repo.write({"a.py": 'if "é":\r\n    x = print("é", 2)  # ok\r\n'})
    assert run.json("check").findings[0]["suggestion_code"] == f"    x = {fixed}  # ok"
    if "$" not in fixed:
        assert run("fix", "last").code == 0
        assert (repo.root / "a.py").read_bytes() == f'if "é":\r\n    x = {fixed}  # ok\r\n'.encode()


@pytest.mark.parametrize(
    ("fields", "code", "said"),
    [
        ("fix: log($B)", 2, "nothing captures $B"),
        ("fix: log($A), examples: {match: [print(1)], fixed: [say(1)]}", 1, "its fix gives"),
        ("fix: print(-$A), examples: {match: [print(1)], fixed: [print(-1)]}", 1, "still matches"),
    ],
)
def test_a_wrong_fix_is_caught(repo, run, fields, code, said):
    repo.write(
        {RULES: f"rules: [{{id: r, path: '*.py', rule: No., pattern: print($A), {fields}}}]"}
    )
    result = run("rules", "test", "r")
    assert (result.code, said in result.out + result.err) == (code, True)
