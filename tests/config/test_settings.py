import pytest

from tests.support.repos import flawed

CONFIG = ".reviewlint/config.toml"


def gate(run, *args, **options):
    return run.json("check", *args, **options).json["manifest"]["fail_on"]


def test_flags_then_variables_then_the_repository_then_the_user(repo, run):
    assert gate(run) == "high"
    (run.config_dir / "config.toml").write_text('fail_on = "never"')
    assert gate(run) == "never"
    repo.write({"pyproject.toml": '[tool.reviewlint]\nfail-on = "low"'})
    assert gate(run) == "low"
    repo.write({CONFIG: 'fail_on = "medium"', "pyproject.toml": ""})
    assert gate(run) == "medium"
    env = {"REVIEWLINT_FAIL_ON": "Critical"}
    assert (gate(run, env=env), gate(run, "--fail-on", "LOW", env=env)) == ("critical", "low")


@pytest.mark.parametrize(
    "text",
    [
        '\ufefffail_on = "never"\r\n\r\nexclude = ["b.py"]\r\n',
        'FAIL_ON = "NEVER"\nexclude = "./b.py"',
        '\ufefffail_on = "never"\nexclude = "{b,c}.py"'.encode("utf-16-le"),
    ],
    ids=["BOM and CRLF", "case and a string for a list", "UTF-16"],
)
def test_a_config_works_as_people_save_and_type_it(repo, run, text):
    repo.commit({CONFIG: text})
    repo.write({"a.py": flawed("a", 8), "b.py": flawed("b", 8)})
    result = run.json("check")
    assert (result.code, result.files) == (0, {"a.py": "reviewed", "b.py": "excluded"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('fail_no = "low"', "unknown key `fail_no`. Did you mean `fail_on`?"),
        ('fail_on = "severe"', "Use one of critical, high, medium, low, never"),
        ("concurrency = 0", "concurrency"),
        ("\nfail_on = low", "line 2"),
        ('effort = "low"\neffort = "high"\n', "line 2, column 16). A key is set twice"),
        ('exclude = "[z-a]"', "not a valid glob"),
        (f'exclude = "{"{a,b}" * 20}"', "over 1000 patterns"),
        ('[auto_design_review]\ntrigger_message_patterns = "("', "not a valid regular expression"),
        ('[auto_design_review]\nskip_paths = "[z-a]"', "not a valid glob"),
    ],
)
def test_a_faulty_config_names_the_file_and_the_cure(repo, run, text, message):
    repo.write({CONFIG: text})
    result = run("check")
    assert (result.code, CONFIG in result.err, message in result.err) == (2, True, True), result.err


def test_a_misspelt_variable_is_an_error_but_an_unrelated_one_is_not(repo, run):
    assert "Did you mean REVIEWLINT_ENGINE" in run("check", env={"REVIEWLINT_ENGIN": "x"}).err
    assert run("check", env={"REVIEWLINT_VERSION": "1"}).code == 0


@pytest.mark.parametrize(
    "key",
    [
        *("engine", "Model", "base-url", "api_key_env", "command", "cache_dir"),
        "auto_design_review.design_engine",
    ],
)
def test_a_repository_cannot_say_where_code_goes(repo, run, model, key):
    repo.write({CONFIG: f'{key} = "openai"', "a.py": "a = 1\n"})
    result = run("check")
    assert (result.code, model.requests) == (2, [])
    assert "a repository cannot set" in result.err and "user's config" in result.err


@pytest.mark.parametrize("key", ["profile", "rule", "baseline", "background_file"])
@pytest.mark.parametrize("path", ["../private.md", "link.md", ".git/config"])
def test_a_repository_cannot_name_a_file_outside_itself(repo, run, model, tmp_path, key, path):
    (tmp_path / "private.md").write_text("rules: []")
    (repo.root / "link.md").symlink_to("../private.md")
    repo.write({CONFIG: f'{key} = "{path}"'})
    result = run("check")
    assert (result.code, model.requests) == (2, [])
    assert "outside" in result.err or "symbolic link" in result.err


def test_require_model_refuses_builtin_alone(repo, run):
    repo.write({CONFIG: "require_model = true"})
    result = run("check")
    assert (result.code, "require_model" in result.err) == (2, True)


def test_the_users_engine_details_do_not_pass_to_another_engine(repo, run):
    (run.config_dir / "config.toml").write_text(
        'engine = "openai"\nmodel = "m"\nbase_url = "http://127.0.0.1:1/v1"\napi_key_env = "MINE"'
    )
    repo.write({"a.py": "a = 1\n"})
    assert run("check", "--engine", "handoff").code == 3
    assert "ANTHROPIC_API_KEY" in run("check", "--engine", "anthropic", env={"MINE": "k"}).err
