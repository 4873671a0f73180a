import json

import pytest

from tests.support.repos import flawed

RULES = ".reviewlint/rules.yaml"
NO_PRINT = """\
rules:
  - id: no-print
    path: "src/**/*.{py,pyi}"
    pattern: print($$$ARGS)
    rule: Use the logger.
    severity: high
"""


def prose(rule_id, text, **fields):
    return json.dumps({"rules": [{"id": rule_id, "rule": text, **fields}]})


@pytest.mark.parametrize(
    "text",
    [
        NO_PRINT,
        "\ufeff" + NO_PRINT.replace("\n", "\r\n\r\n"),
        NO_PRINT.replace("high", "HIGH").replace("severity", "Severity"),
        NO_PRINT.replace('"src/**/*.{py,pyi}"', "./src/**"),
        NO_PRINT.replace("pattern: print($$$ARGS)", r"regex: ^print\("),
    ],
    ids=["plain", "BOM and CRLF", "letter case", "./", "regex"],
)
def test_a_pattern_rule_reports_added_lines_however_its_file_is_saved(repo, run, text):
    repo.commit({RULES: text, "src/a.py": "print(1)\n"})
    repo.write({"src/a.py": "print(1)\n# print(2)\nprint(3)\n", "tool.py": "print(4)\n"})
    result = run.json("check")
    assert (result.code, result.places) == (1, {("src/a.py", 3)})
    assert result.json["rules"][0]["title"] == result.findings[0]["content"] == "Use the logger."


@pytest.mark.parametrize("text", ["", "\n# nothing yet\n", "rules:\nexclude:\n"])
def test_an_empty_rule_file_changes_nothing(repo, run, text):
    repo.write({RULES: text, ".reviewlint/config.toml": "", "a.py": flawed("a", 8)})
    assert run.json("check").places == {("a.py", 8)}


BOMB = "a: &a [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 10)}]\n"
    for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "rules:\n\t- rule: x\n",
            ":2: found character '\\t' that cannot start any token. YAML allows no tabs",
        ),
        ("rules:\n  - rule: x\n    path: *.py\n", 'Put the value in quotes: "*.py"'),
        ("\nexclude:\n  - **/gen/*\n", ":3: "),
        ("exclude: [a]\nexclude: [b]\n", ':2: found duplicate key "exclude". Keep one'),
        (
            "rules: [{rule: x, severty: low}]",
            "unknown key `rules[0].severty`. Did you mean `severity`?",
        ),
        ("rules: [{id: a, rule: x}, {id: a, rule: y}]", "two rules have the id `a`"),
        ("rules: [{id: a}]", "has no text"),
        ("- rule: x", "Put the list under `rules:`"),
        ("rules: [{rule: x, pattern: 'eval($X'}]", "unclosed bracket"),
        ("rules: [{rule: x, pattern: {kind: nope}, path: '*.py'}]", "not a python pattern"),
        ("rules: [{rule: x, pattern: a, language: pyton}]", "Did you mean `python`?"),
        ("rules: [{rule: x, pattern: a, path: '*.sql'}]", "Use `regex`"),
        ("rules: [{rule: x, regex: '('}]", "not a valid regular expression"),
        ("rules: [{rule_file: ../../secret.md}]", "outside"),
        ("rules: [{rule_file: missing.md}]", "does not exist"),
        (BOMB, "over the limit"),
        ("a: " + "[" * 5000, "over the limit"),
    ],
    ids=lambda value: value[:25],
)
def test_a_faulty_rule_file_names_the_file_and_the_cure(repo, run, text, message):
    repo.write({RULES: text})
    result = run("check")
    assert (result.code, RULES in result.err, message in result.err) == (2, True, True), result.err


def test_a_slow_regex_fails_its_file_instead_of_hanging(repo, run):
    repo.commit({RULES: "rules: [{id: slow, rule: x, regex: '^(a|aa)+$'}]"})
    repo.write({"a.txt": "a" * 200 + "b\n"})
    result = run.json("check", "--allow-incomplete")
    assert (result.code, "rule `slow` took over" in result.files["a.txt"]) == (3, True)


def test_all_layers_apply_and_a_higher_one_wins_an_id(repo, run, model, tmp_path):
    (run.config_dir / "rules.yaml").write_text(
        json.dumps(
            {"rules": [{"id": "same", "rule": "USER-SAME"}, {"id": "u", "rule": "USER-OWN"}]}
        )
    )
    (tmp_path / "flag.yaml").write_text(prose("f", "FLAG-OWN"))
    repo.commit(
        {
            RULES: prose("same", "ROOT-SAME"),
            f"api/{RULES}": prose("same", "NEAR-SAME", path="/a.py"),
        }
    )
    repo.write({"api/a.py": "a = 1\n"})
    run("check", "--rule", "../flag.yaml")
    prompt = model.requests[0].prompt
    assert all(text in prompt for text in ("FLAG-OWN", "NEAR-SAME", "USER-OWN"))
    assert "ROOT-SAME" not in prompt and "USER-SAME" not in prompt
    explained = run("rules", "check", "a.py", cwd=repo.root / "api").out
    applying, dropped = explained.split("rules that do not:")
    assert explained.startswith("api/a.py: reviewed") and "NEAR-SAME" in applying
    assert f"replaced by `same` in {repo.root}/api/{RULES}" in dropped


def test_replace_drops_lower_prose_rules_for_its_paths_but_no_patterns(repo, run, model):
    (run.config_dir / "rules.yaml").write_text(prose("lower", "LOWER"))
    repo.commit({RULES: prose("own", "OWN", path="a.py", replace=True)})
    repo.write({"a.py": flawed("a", 8), "b.py": "b = 1\n"})
    assert (run("check", "a.py").code, run("check", "b.py").code) == (1, 0)
    assert ["LOWER" in asked.prompt for asked in model.requests] == [False, True]


def test_disable_turns_a_rule_off_and_exclude_beats_include(repo, run):
    repo.commit(
        {RULES: "disable: python-shell-injection\ninclude: vendor/**\nexclude: vendor/b.py"}
    )
    repo.write({"vendor/a.py": flawed("a", 8), "vendor/b.py": "b = 1\n"})
    result = run.json("check")
    assert (result.code, result.files) == (
        0,
        {"vendor/a.py": "reviewed", "vendor/b.py": "excluded"},
    )
    assert f"excluded by {RULES}" in run("rules", "check", "vendor/b.py").out


@pytest.mark.parametrize("place", [".reviewlint/rules.json", ".opencodereview/rule.json"])
def test_open_code_reviews_rule_file_loads_unchanged(repo, run, model, place):
    rules = [
        {"path": "api/**/*.py", "rule": "docs/api.md", "merge_system_rule": True},
        {"path": "**/*.{py,go}", "rule": "GENERAL"},
    ]
    repo.commit(
        {place: json.dumps({"exclude": ["gen/**"], "rules": rules}), "docs/api.md": "FROM-FILE"}
    )
    repo.write({"api/a.py": "a = 1\n", "b.py": "b = 1\n", "gen/c.py": "c = 1\n"})
    flag = () if place.startswith(".reviewlint") else ("--rule", place)
    for path in ("api", "b.py", "gen"):
        assert run("check", path, *flag).code == 0
    seen = [[text in a.prompt for text in ("FROM-FILE", "GENERAL")] for a in model.requests]
    assert seen == [[True, False], [False, True]]


def test_rules_list_and_test_cover_nested_layers(repo, run):
    examples = "    examples: {match: ['print(1)', 'log(1)'], no_match: 'pprint(1)'}\n"
    repo.write({f"pkg/{RULES}": NO_PRINT + examples})
    listed = {rule["id"]: rule["layer"] for rule in run.json("rules", "list").json}
    assert (listed["no-print"], listed["python-shell-injection"]) == ("repository", "built-in")
    result = run("rules", "test")
    assert (result.code, result.out.count("FAILED")) == (1, 1)
    assert "does not match as python:\nlog(1)" in result.out
    assert run("rules", "test", "python-shell-injection").code == 0


@pytest.mark.parametrize(
    ("regex", "lines"),
    [
        (r"^\w+$", {1, 2}),
        (r"^[^a]+$", {2}),
        (r"(?i)^[^A]+$", {2}),
        (r"[^\W\d]_\d", {2}),
        (r"^[^]b]+$", {2}),
        (r"^[a[^a-z]]+$", {2}),
        (r"\[^a]|^\S\S$", {1}),
    ],
)
def test_a_letter_outside_ascii_elsewhere_in_a_file_changes_no_match(repo, run, regex, lines):
    repo.commit({RULES: prose("r", "No.", pattern={"kind": "identifier", "regex": regex})})
    repo.write({"plain.py": "ab\nX_1\n", "accented.py": "ab\nX_1\n# caf\u00e9\n"})
    expected = {(path, line) for path in ("plain.py", "accented.py") for line in lines}
    assert run.json("check").places == expected
