"""Policy always applies, or the run says why not."""

import pytest

from tests.support.model import finding, lookup
from tests.support.repos import flawed

CONFIG, RULES = ".reviewlint/config.toml", ".reviewlint/rules.yaml"
COMMIT = ("check", "--commit", "HEAD")
FILES = {"src/private/d.py": "CUSTOMERS = 1\n", "src/plain.py": "ordinary = 1\n"}
EXCLUDING = [
    {CONFIG: 'exclude = ["private/"]\n'},
    {RULES: "exclude:\n  - private/\n"},
    {f"src/{RULES}": 'exclude: ["/private/**"]\n'},
    {".reviewlint/rules.json": '{"exclude": ["**/Private/**"], "rules": []}'},
    {"pyproject.toml": '[tool.reviewlint]\nexclude = "private"\n'},
    {CONFIG: 'rule = "team/r.yaml"\n', "team/r.yaml": "exclude: private\n"},
]
BROKEN_BUT_EXCLUDING = [
    {CONFIG: 'exclude = ["private/"]\nfail_no = "low"\n'},
    {CONFIG: 'fail_on = low\nexclude = [\n  "{a,private}/", # ours\n]\n[auto_design_review]\n'},
    {CONFIG: 'exclude = ["[z-a]", "private/"]\n'},
    {CONFIG: 'exclude = ["private/"\nfail_on = "low"\n'},
    {CONFIG: 'excludes = ["private/"]\n'},
    {CONFIG: 'exclude = ["private/"]\nprofile = "gone.md"\n'},
    {RULES: "exclude:\n  - private/\nrules:\n  - id: a\n    exclude: plain.py\n  - [\n"},
    {f"src/{RULES}": "exclude: [*.gen, private]\n"},
    {".reviewlint/rules.json": '{"exclude": ["private/"], "rules": [],}'},
    {"pyproject.toml": '[tool.a]\nexclude = "src"\n[tool.reviewlint]\nexclude = "private"\nx\n'},
    {".reviewlint/config.yml": "exclude: [private]\n"},
    {f"src/{CONFIG}": 'exclude = ["private"]\n'},
]


def only_the_plain_file_was_sent(model):
    return "ordinary" in model.everything_sent and "CUSTOMERS" not in model.everything_sent


@pytest.mark.parametrize("policy", EXCLUDING, ids=lambda policy: [*policy][-1])
@pytest.mark.parametrize("command", [("check",), ("scan", "src")], ids=["check", "scan"])
def test_a_sparse_checkout_keeps_its_policy(repo, run, model, policy, command):
    repo.commit({**policy, "src/x.py": "x = 1\n"})
    repo.git("sparse-checkout", "set", "--no-cone", "/src/*.py", "/src/private/")
    assert not any((repo.root / path).exists() for path in policy)
    repo.write(FILES)
    assert run.json(*command).files["src/private/d.py"] == "excluded"
    assert only_the_plain_file_was_sent(model)


def test_other_commands_see_the_policy_of_a_sparse_checkout_too(repo, run):
    repo.commit(
        {CONFIG: 'exclude = "a/x.py"', "a/x.py": "", ".gitattributes": "y linguist-vendored"}
    )
    repo.git("sparse-checkout", "set", "--no-cone", "/a/")
    assert run.json("rules", "check", "a/x.py").json["skipped"] == "excluded"
    assert run.json("rules", "check", "a/y").json["skipped"] == "vendored"
    assert f"Kept {CONFIG}" in run("init", "--yes", "--skill").out
    assert not (repo.root / CONFIG).exists()


def test_a_policy_file_that_was_deleted_does_not_count(repo, run):
    repo.commit({CONFIG: 'fail_on = "never"', "a/x.py": "", "b/x.py": ""})
    repo.git("sparse-checkout", "set", "--no-cone", "/a/", "/.reviewlint/")
    (repo.root / CONFIG).unlink()
    repo.write({"a/x.py": flawed("a", 8)})
    assert run("check").code == 1


@pytest.mark.parametrize("policy", EXCLUDING, ids=lambda policy: [*policy][-1])
def test_what_only_the_change_excludes_is_neither_sent_nor_passed(repo, run, model, policy):
    repo.commit(policy | FILES)
    result = run.json(*COMMIT, "--allow-incomplete")
    assert result.code == 3
    assert "merge the policy first, or pass --config-from head" in result.files["src/private/d.py"]
    assert run(*COMMIT, "--config-from", "head").code == 0
    assert run(*COMMIT, "--engine", "builtin").code == 0
    assert only_the_plain_file_was_sent(model)


@pytest.mark.parametrize("engine", ["builtin", "openai"])
def test_the_static_rules_still_read_what_the_change_excludes(repo, run, model, engine):
    repo.commit({CONFIG: 'exclude = "private"', "private/a.py": flawed("a", 8)})
    assert run.json(*COMMIT, "--engine", engine).places == {("private/a.py", 8)}
    assert "subprocess" not in model.everything_sent


def test_what_the_change_excludes_is_no_context_either(repo, run, model):
    repo.commit({"private/d.py": "CUSTOMERS = 1\n", "AGENTS.md": "CUSTOMERS\n", "a.py": "a = 1\n"})
    repo.commit({CONFIG: 'exclude = ["private", "AGENTS.md"]', "a.py": "ordinary = 1\n"})
    model.looks_up(lookup("read", path="private/d.py"), lookup("search", "CUSTOM", old=True))
    assert run(*COMMIT).code == 0
    assert len(model.requests) == 2
    assert only_the_plain_file_was_sent(model)


def test_an_earlier_finding_in_a_file_that_is_now_excluded_stands_and_is_not_sent(repo, run, model):
    repo.git("switch", "-qc", "topic")
    repo.commit(FILES)
    model.finds(finding("src/private/d.py", "CUSTOMERS = 1", content="CUSTOMERS is wrong."))
    assert run("check", "--from", "main").code == 1
    repo.commit({CONFIG: 'exclude = "private"'})
    model.finds()
    model.requests.clear()
    result = run.json("check", "--from", "main", "--previous", "last", "--no-cache")
    assert result.places == {("src/private/d.py", 1)}
    assert only_the_plain_file_was_sent(model)


@pytest.mark.parametrize(
    "selection", [(), ("--staged",), ("--commit", "HEAD", "--config-from", "head")], ids=str
)
def test_a_file_stays_at_home_while_the_change_takes_its_exclude_away(repo, run, model, selection):
    repo.commit({CONFIG: 'exclude = "private"'})
    change = {CONFIG: "", **FILES, "src/private/e.py": flawed("e", 8)}
    (repo.commit if "HEAD" in selection else repo.stage)(change)
    result = run.json("check", *selection)
    assert result.files["src/private/d.py"] == "excluded by another version of the policy"
    assert result.places == {("src/private/e.py", 8)}
    assert only_the_plain_file_was_sent(model)


def test_an_exclude_that_is_not_staged_yet_keeps_a_staged_file_at_home(repo, run, model):
    repo.stage(FILES)
    repo.write({CONFIG: 'exclude = "private"'})
    assert run("hook").code == 0
    assert only_the_plain_file_was_sent(model)


@pytest.mark.parametrize("policy", BROKEN_BUT_EXCLUDING, ids=range(len(BROKEN_BUT_EXCLUDING)))
def test_excludes_survive_a_fault_on_either_side(repo, run, model, policy):
    (path,) = policy
    repo.commit(policy | FILES)
    breaking = run.json(*COMMIT)
    assert breaking.code == 3
    assert breaking.files[path].startswith("this breaks the policy: ")

    (repo.root / path).unlink()
    repo.commit({name: text.replace("1", "2") for name, text in FILES.items()})
    repairing = run.json(*COMMIT)
    assert (repairing.code, repairing.files["src/private/d.py"]) == (0, "excluded")
    assert repairing.files["src/plain.py"] == "reviewed"
    assert only_the_plain_file_was_sent(model)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pyproject.toml", '[tool.reviewlint]\nexclude = "a"\n'),
        ("pyproject.toml", '[tool.review-lint]\nexclude = "a"\n'),
        ("setup.cfg", "[reviewlint]\nexclude = a\n"),
        (".reviewlint.toml", 'exclude = "a"'),
        ("reviewlint.toml", 'exclude = "a"'),
        (".reviewlint.yml", "exclude: a"),
        (".reviewlintrc", "{}"),
        (".reviewlintignore", "a"),
        (".reviewlint/config.yaml", "exclude: a"),
        (".reviewlint/Config.toml", 'exclude = "a"'),
        (".reviewlint/confg.toml", 'exclude = "a"'),
        (".reviewlint/config.toml.txt", 'exclude = "a"'),
        (".reviewlint/rule.yaml", "exclude: a"),
        (".reviewlint/rules.toml", 'exclude = "a"'),
        (".ReviewLint/rules.yaml", "exclude: a"),
        (".reveiwlint/rules.yaml", "exclude: a"),
        (f"svc/{CONFIG}", 'exclude = "a"'),
        ("svc/pyproject.toml", '[tool.reviewlint]\nexclude = "a"\n'),
    ],
)
def test_policy_that_would_not_be_read_is_an_error(repo, run, path, text):
    repo.commit({CONFIG: 'fail_on = "high"', path: text})
    repo.commit({"svc/deep/a.py": "a = 1\n"})
    for command in (COMMIT, ("scan",)):
        result = run(*command)
        assert result.code == 2
        assert f"{path} " in result.err and "never read" in result.err


def test_a_near_miss_in_the_users_directory_is_an_error(repo, run):
    (run.config_dir / "config.yaml").write_text("exclude: private")
    result = run("check")
    assert (result.code, "config.yaml is never read" in result.err) == (2, True)


def test_files_that_only_resemble_config_are_no_error(repo, run):
    others = {
        CONFIG: 'rule = ".reviewlint/rule.yaml"\nexclude = "fixtures"',
        ".reviewlint/rule.yaml": "rules: []",
        ".reviewlint/config.schema.json": "{}",
        ".reviewlint/config.toml.example": "",
        ".reviewlint/security.yaml": "rules: []",
        ".github/workflows/reviewlint.yml": "on: push\njobs:\n  a:\n    with:\n      model: m\n",
        "reviewlint.json": '{\n  "rules": []\n}',
        "pyproject.toml": '[project]\ndependencies = ["reviewlint"]\n[tool.a]\nexclude = "b"\n',
        f"fixtures/{CONFIG}": 'fail_on = "low"',
        f"node_modules/x/{CONFIG}": 'fail_on = "low"',
    }
    repo.commit(others)
    assert run("scan").code == 0
    repo.commit({f"elsewhere/{CONFIG}": 'fail_on = "low"'})
    repo.commit({"a.py": "a = 1\n"})
    assert run(*COMMIT).code == 0


def test_an_id_that_names_nothing_gets_a_note_with_the_nearest(repo, run):
    rules = "rules: [{id: tenant-check, rule: Check it.}]\n"
    disable = "disable: [python-mutable-defualt, go-tls-unverified, ruff/E501, tenant-check]\n"
    repo.commit({RULES: rules + disable, f"src/{RULES}": "disable: [tenant-chek]"})
    comments = (
        "ignore[python-shel-injection, security] a",
        "ignore",
        "ignore[Tenant-Check, ruff/S1]",
    )
    repo.commit({"src/a.py": "".join(f"a = 1  # reviewlint: {text}\n" for text in comments)})
    assert run.json(*COMMIT).json["notes"] == [
        f"`disable` in {RULES} (in {repo.git('rev-parse', '--short=12', 'HEAD~')}) names no rule "
        "`python-mutable-defualt`. Did you mean `python-mutable-default`?",
        f"`disable` in src/{RULES} (in {repo.git('rev-parse', '--short=12', 'HEAD~')}) names no "
        "rule `tenant-chek`. Did you mean `tenant-check`?",
        "src/a.py:1: this suppression names no rule `python-shel-injection`. "
        "Did you mean `python-shell-injection`?",
        "src/a.py:2: this suppression names nothing. Put a rule's id in brackets after `ignore`.",
    ]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (CONFIG, 'fail_on = "never"'),
        (RULES, "disable: python-shell-injection"),
        ("pyproject.toml", '[tool.reviewlint]\nexclude = "a.py"'),
        (".gitattributes", "a.py linguist-generated"),
    ],
)
def test_a_staged_edit_to_policy_gets_a_note(repo, run, path, text):
    repo.stage({path: text, "a.py": flawed("a", 8)})
    result = run("hook")
    assert (result.code, f"edits review policy ({path})" in result.out) == (0, True)


@pytest.mark.parametrize(
    ("broken", "repair"),
    [
        ({CONFIG: 'profile = "secruity"'}, {CONFIG: 'profile = "security"'}),
        ({CONFIG: 'profile = "m.md"'}, {"m.md": "Look closely."}),
        ({CONFIG: 'profile = "./m.md"', "m.md": "\n"}, {"m.md": "Look closely."}),
        ({CONFIG: 'profile = "../m.md"'}, {CONFIG: ""}),
        ({CONFIG: f'background = "{"word " * 4000}"'}, {CONFIG: ""}),
        ({CONFIG: 'background_file = "b.md"', "b.md": "word " * 4000}, {"b.md": "word"}),
        ({CONFIG: 'baseline = "b.json"', "b.json": "{"}, {CONFIG: ""}),
        ({CONFIG: 'rule = "r.yaml"', "r.yaml": "rules: ["}, {"r.yaml": "rules: []"}),
        ({CONFIG: 'engine = "openai"'}, {CONFIG: ""}),
        ({RULES: "rules: [{id: a, rule_file: a.md}]"}, {"a.md": "Be exact."}),
        ({RULES: "rules: [{id: a, rule_file: a.md}]", "a.md": ""}, {"a.md": "Be exact."}),
        ({RULES: "rules: [{id: a, rule: b, regex: '('}]", CONFIG: "x"}, {RULES: "", CONFIG: ""}),
        ({CONFIG: "", "pyproject.toml": "[tool.reviewlint]"}, {"pyproject.toml": "[project]"}),
    ],
    ids=range(13),
)
def test_the_change_that_repairs_a_policy_passes_and_no_other(repo, run, broken, repair):
    repo.commit(broken)
    repo.commit({"a.py": "a = 1\n"})
    assert run(*COMMIT).code == 2
    repo.commit(repair)
    result = run(*COMMIT)
    assert (result.code, "The defaults apply" in result.out) == (0, True), result.err


def test_a_linked_policy_directory_can_be_repaired(repo, run):
    (repo.root / ".reviewlint").symlink_to("shared")
    repo.commit({"shared/config.toml": ""})
    (repo.root / ".reviewlint").unlink()
    repo.commit({CONFIG: ""})
    assert run(*COMMIT).code == 0


def test_an_edit_that_repairs_nothing_earns_no_defaults(repo, run):
    repo.commit({CONFIG: 'fail_on = "low"\nfail_no = 1\n'})
    repo.commit({CONFIG: 'fail_on = "low"\nfail_no = 2\n'})
    assert run(*COMMIT).code == 2


def test_the_globs_of_open_code_review_ignore_case_and_ours_do_not(repo, run, model):
    rules = '[{"path": "**/*.SQL", "rule": "Name every column."}]'
    theirs = f'{{"exclude": ["internal/**"], "include": ["VENDOR/**"], "rules": {rules}}}'
    repo.commit({".reviewlint/rules.json": theirs, RULES: "exclude: [docs]"})
    repo.commit(dict.fromkeys(("Internal/a.py", "vendor/b.py", "Docs/c.sql"), "a = 1\n"))
    assert list(run.json(*COMMIT).files.values()) == ["reviewed", "excluded", "reviewed"]
    assert "Name every column." in model.everything_sent


@pytest.mark.parametrize("command", [COMMIT, ("scan",)], ids=["commit", "scan"])
def test_attributes_mean_what_git_says(repo, run, command):
    attributes = (
        "\ufeff[attr]made linguist-generated\r\n*.api made\r\n"
        '"with space.py" linguist-generated\n'
        "a/** linguist-vendored\na/own.py !linguist-vendored\n*.PY linguist-generated\n"
        "vendor/** !linguist-vendored\nb.py linguist-generated=false\n"
    )
    repo.commit(
        {".gitattributes": attributes, "sub/.gitattributes": "keep.api -linguist-generated"}
    )
    (repo.root / ".git/info/attributes").write_text("b.py linguist-generated\n")
    expected = {
        "x.api": "generated",
        "sub/keep.api": "reviewed",
        "with space.py": "generated",
        "a/theirs.py": "vendored",
        "a/own.py": "reviewed",
        "vendor/c.py": "vendored",
        "b.py": "reviewed",
    }
    repo.commit(dict.fromkeys(expected, "a = 1\n"))
    assert run.json(*command).files.items() >= expected.items()
