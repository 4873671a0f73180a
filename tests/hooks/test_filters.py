"""What the runner's `files` and `exclude` leave out never reaches a model."""

import pytest

from tests.hooks.installing import CONFIG
from tests.support.model import lookup
from tests.support.repos import flawed

FILES = {
    "src/app.py": "shown_name = 1\n",
    "src/private/plan.py": "hidden_name = 1\n",
    "src/notes.txt": "hidden_name\n",
}
only_prek = pytest.mark.parametrize("runner", ["prek"], indirect=True)


def test_files_and_exclude_hold_for_additions_and_deletions(project, repo, model):
    project.configure("- id: reviewlint\n  files: \\.py$", top="exclude: /private/")
    repo.stage(FILES)
    expected = dict.fromkeys(FILES, "excluded") | {"src/app.py": "reviewed"}
    assert project.commit().passed
    assert project.files == expected

    repo.git("rm", "--quiet", "-r", "src")
    assert project.commit().passed
    assert project.files == expected
    assert [asked.files for asked in model.requests] == [["src/app.py"]] * 2
    assert "hidden_name" not in model.everything_sent


def test_an_excluded_file_is_no_context_either(project, repo, model):
    project.unreviewed({"private/use.py": "def hidden_name():\n    return compute_total(1)\n"})
    project.unreviewed({"public/use.py": "def shown_name():\n    return compute_total(1)\n"})
    model.looks_up(lookup("references", "compute_total"), lookup("read", path="private/use.py"))
    project.configure("- id: reviewlint\n  args: [--effort, medium]\n  exclude: ^private/")
    repo.stage({"app.py": "def compute_total(a, b):\n    return a + b\n"})
    assert project.commit().passed
    assert "shown_name" in model.everything_sent
    assert "hidden_name" not in model.everything_sent


def test_each_of_two_entries_keeps_its_own_filter(project, repo, model):
    static = "- id: reviewlint\n  args: [--engine, builtin]"
    project.configure(f"{static}\n- id: reviewlint\n  files: app")
    repo.stage(FILES)
    assert project.commit().passed
    assert len(project.reports) == 2
    assert [asked.files for asked in model.requests] == [["src/app.py"]]


def test_a_config_under_another_name(project, repo, model):
    config = project.installation.config("- id: reviewlint\n  files: app")
    project.unreviewed({"other.yaml": config})
    repo.stage(FILES)
    assert project.run("--config", "other.yaml").passed
    assert [asked.files for asked in model.requests] == [["src/app.py"]]


def test_a_filter_by_type_is_refused_before_anything_is_sent(project, repo, model):
    project.configure("- id: reviewlint\n  types: [python]")
    repo.stage(FILES)
    refused = project.commit()
    assert not refused.passed
    assert "Use `files` or `exclude` instead" in refused.said
    assert model.requests == []


def test_a_local_hook_with_parallel_calls_or_no_arguments_reviews_once(project, repo):
    local = "repos:\n- repo: local\n  hooks:\n  - {id: ai, name: ai, language: system, %s}\n"
    for number, setting in enumerate(["require_serial: false", "pass_filenames: false"], 1):
        project.unreviewed({CONFIG: local % f"entry: reviewlint hook, {setting}"})
        files = {f"{number}/{name}.py": flawed("a", 7) for name in "abcdefghijkl"}
        repo.stage(files)
        assert not project.commit().passed
        assert len(project.reports) == number
        assert set(project.files) == set(files)


@only_prek
def test_prek_toml_with_globs(project, repo, model):
    source = project.installation.directory / "source"
    hook = '{id = "reviewlint", exclude = {glob = ["**/src/private/**", "*.{txt,md}"]}}'
    config = f'[[repos]]\nrepo = "{source}"\nrev = "v0.0.0"\nhooks = [{hook}]\n'
    repo.git("rm", "--quiet", CONFIG)
    project.unreviewed({"prek.toml": config})
    repo.stage(FILES)
    assert project.commit().passed
    assert [asked.files for asked in model.requests] == [["src/app.py"]]


@only_prek
def test_a_nested_prek_project_reviews_its_own_directory(project, repo):
    nested = project.installation.config("- id: reviewlint\n  exclude: ^private/")
    project.unreviewed({CONFIG: "repos: []\n", f"src/{CONFIG}": nested})
    repo.stage({**FILES, "src/app.py": flawed("app", 7), "outside.py": flawed("outside", 7)})
    assert not project.commit().passed
    assert project.files == dict.fromkeys(FILES, "reviewed") | {"src/private/plan.py": "excluded"}


@only_prek
def test_a_nested_prek_project_sends_nothing_of_its_neighbours(project, repo, model):
    nested = project.installation.config("- id: reviewlint\n  args: [--effort, medium, --]")
    neighbours = {"billing/rates.py": "CUSTOMERS = 1\n", "AGENTS.md": "Money is never a float.\n"}
    project.unreviewed({CONFIG: "repos: []\n", f"src/{CONFIG}": nested, **neighbours})
    model.looks_up(lookup("read", path="billing/rates.py"))
    repo.stage({"src/app.py": "ordinary = 1\n"})
    assert project.commit().passed
    assert len(model.requests) == 2
    assert "never a float" in model.everything_sent
    assert "CUSTOMERS" not in model.everything_sent
