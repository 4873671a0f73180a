"""A bare `check` in a merge request pipeline, and the jobs of `init --gitlab` as written."""

import json
import shutil
import subprocess

import pytest

from tests.forges.lab import JOB_TOKEN
from tests.forges.only import on_gitlab
from tests.forges.stand_in import NUMBER, TOKEN, Refusal
from tests.github.recipes import parsed
from tests.github.samples import AVERAGE, ZERO_DIVISION, commit_to_main
from tests.support.repos import Repo, flawed

pytestmark = on_gitlab

FLAWED = {"run.py": flawed("run", 9)}
LAX = {".reviewlint/config.toml": 'fail_on = "never"\n'}
SOURCE = ("--repo", "git@example.invalid:o/r.git", "--rev", "v1")


@pytest.fixture
def start_job(forge, repo, tmp_path):
    """A fresh shallow clone of one commit, as a runner makes it, and the job's variables."""

    def start(commit=None, origin=repo, **variables):
        commit = commit or forge.head
        shutil.rmtree(tmp_path / "build", ignore_errors=True)
        clone = Repo.init(tmp_path / "build")
        clone.git("remote", "add", "origin", origin.root.as_uri())
        clone.git("fetch", "--quiet", "--depth=1", "origin", commit)
        clone.git("checkout", "--quiet", "--detach", commit)
        env = forge.env | {
            "CI": "true",
            "CI_COMMIT_SHA": commit,
            "CI_JOB_TOKEN": JOB_TOKEN,
            "CI_PROJECT_ID": "1" if origin is repo else "2",
            "CI_MERGE_REQUEST_IID": str(NUMBER),
            "CI_MERGE_REQUEST_PROJECT_ID": "1",
            "CI_MERGE_REQUEST_PROJECT_PATH": forge.env["CI_PROJECT_PATH"],
            "CI_MERGE_REQUEST_PROJECT_URL": forge.clone_url.removesuffix(".git"),
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
            "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": "",
            "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "",
        }
        return {"cwd": clone.root, "env": env | variables}

    return start


def test_a_shallow_clone_is_deepened_to_the_merge_base(run, repo, start_job):
    repo.commit(FLAWED)
    for number in range(40):
        repo.git("commit", "--quiet", "--allow-empty", "-m", f"Step {number}")
    commit_to_main(repo, {"other.py": flawed("other", 8)})
    result = run.json("check", **start_job())
    assert (result.code, result.places) == (1, {("run.py", 9)})


def test_policy_is_that_of_the_targets_tip(run, repo, start_job):
    repo.commit({**FLAWED, **LAX})
    assert run("check", **start_job(REVIEWLINT_CONFIG_FROM="head")).code == 1
    assert run("check", "--config-from", "head", **start_job()).code == 2
    commit_to_main(repo, LAX)
    assert run("check", **start_job()).code == 0


def test_a_merged_results_pipeline_reviews_the_head_itself(run, repo, forge, start_job):
    repo.commit(FLAWED)
    target = commit_to_main(repo, {"other.py": flawed("other", 8)})
    repo.git("switch", "--quiet", "--create", "test-merge", "main")
    repo.git("merge", "--quiet", "--no-edit", "feature")
    job = start_job(
        repo.git("rev-parse", "HEAD"),
        CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=forge.head,
        CI_MERGE_REQUEST_TARGET_BRANCH_SHA=target,
    )
    result = run.json("check", **job)
    assert (result.json["manifest"]["head"], result.places) == (forge.head, {("run.py", 9)})


def test_a_fork_is_judged_by_the_target_project(run, repo, start_job, tmp_path):
    repo.commit({**FLAWED, **LAX})
    commit_to_main(repo, {"other.txt": "Elsewhere.\n"})
    fork = repo.clone(tmp_path / "fork")
    fork.git("branch", "main", "feature")
    assert run("check", **start_job(origin=fork)).code == 1
    refused = run("check", **start_job(origin=fork, CI_JOB_TOKEN="other"))
    assert (refused.code, "Run the pipeline in the target project" in refused.err) == (2, True)


def test_a_missing_target_is_explained_and_a_named_range_needs_none(run, repo, start_job):
    repo.commit(FLAWED)
    job = start_job(CI_MERGE_REQUEST_TARGET_BRANCH_NAME="old")
    assert "the target branch old is gone" in run("check", **job).err
    assert run("check", "--from", "main", env=job["env"]).code == 1


def test_the_title_and_description_are_background(run, repo, model, start_job):
    repo.commit({"app.py": AVERAGE})
    texts = {"CI_MERGE_REQUEST_TITLE": "Add a mean", "CI_MERGE_REQUEST_DESCRIPTION": "For carts."}
    run("check", **start_job(**texts))
    assert all(text in json.dumps(model.requests[0].body) for text in texts.values())


@pytest.fixture
def job(run, repo, model, start_job, tmp_path):
    """Runs the script of the job that `init` wrote. Only its cache lasts."""
    engine = [f"--{n}={run.env.pop('REVIEWLINT_' + n.upper())}" for n in ("engine", "model")]
    assert run("init", "--gitlab", *SOURCE, *engine).code == 0
    jobs = parsed((repo.root / ".gitlab/reviewlint.yml").read_text())
    shutil.rmtree(run.config_dir)
    repo.git("clean", "--quiet", "-fd")
    (cached,), kept = jobs["reviewlint"]["cache"]["paths"], tmp_path / "kept"

    def run_job(name="reviewlint", **variables):
        job, declared = start_job(**{"GITLAB_TOKEN": TOKEN} | variables), jobs[name]
        if kept.exists():
            shutil.copytree(kept, job["cwd"] / cached)
        env = run.env | declared["variables"] | job["env"]
        script = ["bash", "-eo", "pipefail", "-c", "\n".join(declared["script"])]
        done = subprocess.run(script, cwd=job["cwd"], env=env, capture_output=True, text=True)
        if (job["cwd"] / cached).exists():
            shutil.copytree(job["cwd"] / cached, kept, dirs_exist_ok=True)
        report = job["cwd"] / declared["artifacts"]["reports"]["codequality"]
        done.quality = json.loads(report.read_text()) if report.exists() else None
        return done

    return run_job


def test_the_job_gates_publishes_remembers_and_honours_replies(job, repo, forge, model):
    model.finds(ZERO_DIVISION)
    repo.commit({"app.py": AVERAGE})
    first = job()
    assert (first.returncode, forge.places) == (1, [("app.py", 3)])
    assert first.quality[0]["location"] == {"path": "app.py", "lines": {"begin": 3}}
    asked = len(model.requests)
    forge.threads[0].replies.append(("maintainer", "/reviewlint dismiss callers check"))
    assert job(GITLAB_TOKEN="").returncode == 1
    assert (job().returncode, len(model.requests)) == (0, asked)
    assert job("reviewlint-base").quality == []


def test_the_job_keeps_the_reviews_exit_code(job, repo, forge):
    repo.commit({"app.py": AVERAGE})
    forge.instead["query"] = [Refusal(401, "401 Unauthorized")] * 2
    unpublished = job()
    assert (unpublished.returncode, "Check the token" in unpublished.stderr) == (0, True)
    assert job(REVIEWLINT_ENGINE="builtin").returncode == 2


def test_init_writes_a_pipeline_only_where_there_is_none(run, repo, forge):
    said = run("init", "--gitlab", *SOURCE).out
    pipeline = repo.root / ".gitlab-ci.yml"
    (included,) = parsed(pipeline.read_text())["include"]
    job = parsed((repo.root / included["local"]).read_text())["reviewlint"]
    assert job["before_script"] == ["pip install --quiet git+https://example.invalid/o/r.git@v1"]
    assert "name an engine" in said
    assert "under `include:`" not in said + run("init", "--gitlab", *SOURCE).out
    pipeline.write_text("test:\n  script: make\n")
    assert "under `include:`" in run("init", "--gitlab", *SOURCE).out
    assert pipeline.read_text() == "test:\n  script: make\n"


def test_preview_shows_the_merge_request_too(run, repo, start_job):
    repo.commit(FLAWED)
    assert "run.py" in run("preview", **start_job()).out
