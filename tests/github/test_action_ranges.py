"""The range that the Action reviews for each event, starting from a clone of depth 1."""

import pytest

from tests.github import events
from tests.github.events import ZEROS
from tests.github.samples import commit_to_main, start_from
from tests.support.repos import flawed, many_lines

FLAWED = {"run.py": flawed("run", 9)}
UPSTREAM = {"upstream.py": flawed("upstream", 8)}
FEATURE, MAIN = "refs/heads/feature", "refs/heads/main"


def add_empty_commits(repo, number):
    for n in range(number):
        repo.git("commit", "--quiet", "--allow-empty", "--message", f"Step {n}")


def test_a_pull_request_has_the_line_numbers_of_its_head(action, repo):
    start_from(repo, {"app.py": many_lines("a", 20)})
    repo.commit({"app.py": many_lines("a", 20) + 'os.system(f"ls {name}")\n'})
    commit_to_main(repo, {"app.py": "import os\n" + many_lines("a", 20), **UPSTREAM})
    run = action(events.pull_request(repo))
    assert (run.code, run.paths, run.places) == (1, ["app.py"], {("app.py", 21)})


def test_a_distant_merge_base_is_reached_without_fetching_everything(action, repo):
    add_empty_commits(repo, 40)
    repo.git("branch", "--force", "main")
    fork_point = repo.git("rev-parse", "main")
    repo.commit(FLAWED)
    near = action(events.pull_request(repo))
    assert near.checkout.git("rev-parse", "--is-shallow-repository") == "true"
    add_empty_commits(repo, 70)
    far = action(events.pull_request(repo))
    assert (far.report["manifest"]["base"], far.paths) == (fork_point, ["run.py"])


def test_a_merge_base_that_a_shallow_clone_hides_is_found(action, repo):
    root = repo.git("rev-parse", "main")
    start_from(repo, UPSTREAM)
    repo.commit(FLAWED)
    repo.git("switch", "--quiet", "--create", "side", root)
    repo.commit({"side.txt": "A short way from main to the root.\n"})
    repo.git("switch", "--quiet", "main")
    add_empty_commits(repo, 40)
    repo.git("merge", "--quiet", "--message", "Merge", "side")
    assert action(events.pull_request(repo)).paths == ["run.py"]


def test_pull_request_target_fetches_the_head_as_objects_only(action, repo):
    repo.commit(FLAWED)
    run = action(events.pull_request(repo, name="pull_request_target", fork=True))
    assert run.places == {("run.py", 9)}
    assert run.checkout.git("rev-parse", "HEAD") == repo.git("rev-parse", "main")
    assert sorted(path.name for path in run.checkout.root.iterdir()) == [".git", "README.md"]
    assert run.checkout.git("for-each-ref") == ""
    assert "extraheader" not in run.checkout.git("config", "--local", "--list")


def test_stored_credentials_do_not_clash_with_the_token(action, repo):
    action.persists_credentials = True
    repo.commit(FLAWED)
    assert action(events.pull_request(repo)).places == {("run.py", 9)}


def test_a_full_clone_stays_full(action, repo):
    action.depth = []
    add_empty_commits(repo, 40)
    repo.git("branch", "--force", "main")
    repo.commit(FLAWED)
    run = action(events.pull_request(repo, name="pull_request_target"))
    assert run.places == {("run.py", 9)}
    assert run.checkout.git("rev-parse", "--is-shallow-repository") == "false"


def test_a_token_that_cannot_fetch_is_an_error(action, repo):
    repo.commit(FLAWED)
    run = action(events.pull_request(repo), github_token="expired")
    assert (run.code, run.outputs["status"]) == (2, "error")
    assert "`contents: read`" in run.summary


def test_a_merge_group(action, repo):
    repo.commit(FLAWED)
    commit_to_main(repo, UPSTREAM)
    run = action(events.merge_group(repo), comments="true", upload_sarif="true")
    assert (run.code, run.paths, run.uploads) == (1, ["run.py"], [])
    assert "comment" not in run.steps


def test_a_push_covers_each_of_its_commits(action, repo):
    before = repo.commit(UPSTREAM)
    repo.commit(FLAWED)
    repo.commit({"notes.txt": "Later.\n"})
    run = action(events.push(repo, FEATURE, before), upload_sarif="true")
    assert (run.code, run.paths, run.uploads) == (1, ["notes.txt", "run.py"], [])


def test_a_first_push_is_compared_with_the_default_branch(action, repo):
    repo.commit(FLAWED)
    repo.commit({"notes.txt": "Later.\n"})
    commit_to_main(repo, UPSTREAM)
    run = action(events.push(repo, FEATURE, ZEROS))
    assert run.paths == ["notes.txt", "run.py"]
    assert "This is a first push, so all that it adds to main is reviewed." in run.summary


def test_a_rebased_branch_is_not_blamed_for_the_default_branch(action, repo):
    before = repo.commit(FLAWED)
    commit_to_main(repo, UPSTREAM)
    repo.git("rebase", "--quiet", "main")
    assert action(events.push(repo, FEATURE, before, forced=True)).paths == ["run.py"]


def test_a_force_push_to_the_default_branch_starts_where_it_leaves_the_old_tip(action, repo):
    before = commit_to_main(repo, UPSTREAM)
    repo.git("branch", "--force", "main", repo.commit(FLAWED))
    assert action(events.push(repo, MAIN, before, forced=True)).paths == ["run.py"]


@pytest.mark.parametrize("before", [ZEROS, "1" * 40], ids=["first push", "old tip is gone"])
def test_with_no_base_every_file_is_reviewed(action, repo, before):
    commit_to_main(repo, FLAWED)
    commit_to_main(repo, {"notes.txt": "Later.\n"})
    run = action(events.push(repo, MAIN, before, forced=before != ZEROS))
    assert (run.code, run.paths) == (1, ["README.md", "notes.txt", "run.py"])
    assert "with no base, so every file is reviewed" in run.summary


def test_an_annotated_tag(action, repo):
    repo.commit(FLAWED)
    repo.git("tag", "--message", "Release", "v1")
    assert action(events.push(repo, "refs/tags/v1", ZEROS)).paths == ["run.py"]


def test_deleting_a_branch_is_nothing_to_review(action, repo):
    run = action(events.push(repo, FEATURE, repo.commit(FLAWED), deleted=True))
    assert run.code == 0
    assert run.summary.startswith("## reviewlint: Nothing to review\n")


def test_a_schedule_names_no_change_but_can_scan(action, repo):
    commit_to_main(repo, FLAWED)
    refused = action(events.schedule(repo))
    assert refused.code == 2
    assert "set `scan: true`" in refused.annotations("error")[0]
    run = action(events.schedule(repo), scan="true", upload_sarif="true")
    assert (run.code, run.places) == (1, {("run.py", 9)})
    assert run.uploads[0]["runs"][0]["automationDetails"]["id"] == "reviewlint/scan/"
