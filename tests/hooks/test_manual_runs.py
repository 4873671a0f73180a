"""`pre-commit run` and `prek run`."""

from tests.support.repos import clean, flawed


def test_a_plain_run_reviews_what_is_staged(project, repo, model):
    project.unreviewed({"old.py": flawed("old", 7)})
    repo.stage({"app.py": clean("app", 8)})
    assert project.run().passed
    assert [asked.files for asked in model.requests] == [["app.py"]]


def test_a_range_of_commits(project, repo):
    project.unreviewed({"old.py": flawed("old", 7)})
    project.unreviewed({"app.py": flawed("app", 8)})
    assert not project.run("--from-ref", "HEAD~", "--to-ref", "HEAD").passed
    assert project.places == {("app.py", 8)}


def test_all_files_get_the_static_rules_and_the_baseline_but_no_model(project, run, model):
    project.unreviewed({"old.py": flawed("old", 7)})
    run("scan", "--engine", "builtin", "--format", "json", "--output", "baseline.json")
    blocked = project.run("--all-files")
    assert not blocked.passed
    assert project.places == {("old.py", 7)}

    settings = 'baseline = "baseline.json"\nrequire_model = true\n'
    project.unreviewed({".reviewlint/config.toml": settings})
    passed = project.run("--all-files")
    assert passed.passed
    assert "no model ran" in passed.said
    assert "`reviewlint scan`" in passed.said
    assert "1 known finding" in passed.said
    assert model.requests == []


def test_named_files_are_read_whole_from_disk_even_if_staged(project, repo, model):
    project.unreviewed({"app.py": flawed("app", 7), "other.py": flawed("other", 7)})
    repo.stage({"app.py": flawed("app", 7) + "x = 1\n"})
    assert not project.run("--files", "app.py").passed
    assert project.places == {("app.py", 7)}
    assert model.requests == []


def test_all_files_without_file_arguments_is_no_pass(project):
    project.configure("- id: reviewlint\n  pass_filenames: false")
    refused = project.run("--all-files")
    assert not refused.passed
    assert "pass_filenames: false" in refused.said


def test_a_file_cannot_pass_for_an_option(project, repo):
    repo.stage({"--fail-on=never": "text\n", "app.py": flawed("app", 7)})
    assert not project.run().passed
    assert project.files == {"--fail-on=never": "reviewed", "app.py": "reviewed"}

    project.configure("- id: reviewlint\n  args: [--effort, low]")
    refused = project.run("--all-files")
    assert not refused.passed
    assert "End the hook's `args` with `--`" in refused.said


def test_under_an_unknown_runner_a_file_with_no_staged_change_means_whole_files(repo, run):
    repo.commit({"app.py": flawed("app", 7)})
    result = run.json("hook", "app.py")
    assert (result.code, result.places) == (1, {("app.py", 7)})


def test_files_that_the_runner_drops_are_no_pass(project):
    project.unreviewed({"src/old.py": flawed("old", 7)})
    assert not project.run("--files", "nope.py").passed
