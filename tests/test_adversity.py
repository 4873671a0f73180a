"""A hostile machine: the verdict holds, or the run says why it has none."""

import os
import resource
import shutil
import signal
import subprocess

import pytest

from benchmarks.soak import soak_once
from tests.support.command import REVIEWLINT, finish
from tests.support.model import finding
from tests.support.repos import flawed


@pytest.fixture
def change(repo):
    repo.write({"größe.py": flawed("app", 8)})


@pytest.mark.parametrize("seed", range(12))
def test_random_model_faults_never_pass_an_unreviewed_line(seed):
    assert set(soak_once(seed)) <= {0, 1, 3}


@pytest.mark.usefixtures("change")
class TestWithAFinding:
    def test_a_closed_pipe_does_not_alter_the_verdict(self, run):
        process = run.start("check")
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (1, b"")

    @pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
    def test_results_that_cannot_be_written_are_an_error(self, run):
        with open("/dev/full", "wb") as full:
            result = finish(run.start("check", "--fail-on", "never", stdout=full))
        assert (result.code, "No space left" in result.err) == (2, True)

    def test_a_full_disk_leaves_an_earlier_output_whole(self, run, tmp_path):
        def nearly_full():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        (tmp_path / "out").mkdir()
        (tmp_path / "out/r.json").write_text("earlier")
        result = run.json("check", "-o", "../out/r.json", preexec_fn=nearly_full)
        assert (result.code, "cannot write" in result.err) == (2, True)
        assert [file.read_text() for file in (tmp_path / "out").iterdir()] == ["earlier"]

    def test_a_git_directory_that_takes_no_writes_costs_only_the_cache(self, repo, run, model):
        # A file in the way stops root too, which permissions would not.
        (repo.root / ".git/reviewlint").write_text("")
        result = run("check")
        assert (result.code, "not kept" in result.out, len(model.requests)) == (1, True, 1)

    def test_a_c_locale(self, run, model):
        model.finds(finding("größe.py", "import subprocess", content="Größe ✗"))
        env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
        result = run("check", "größe.py", "-b", "für", env=env, own_process=True)
        assert (result.code, "größe.py:8" in result.out, "Größe ✗" in result.out) == (1, True, True)

    def test_no_git(self, run):
        result = run("check", env={"PATH": "/nonexistent"})
        assert (result.code, "Install git" in result.err) == (2, True)

    def test_a_broken_object_is_an_error(self, repo, run):
        repo.stage({})
        oid = repo.git("rev-parse", ":größe.py")
        (repo.root / ".git/objects" / oid[:2] / oid[2:]).unlink()
        result = run("check", "--staged")
        assert (result.code, "missing" in result.err) == (2, True)

    def test_a_working_directory_that_is_gone(self, repo, run):
        script = f'mkdir gone && cd gone && {shutil.which("rmdir")} ../gone && "{REVIEWLINT}" check'
        assert subprocess.run(script, shell=True, cwd=repo.root, env=run.env).returncode == 2


def test_inputs_past_their_limits_are_refused_under_a_memory_cap(repo, run, tmp_path):
    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (400 * 2**20,) * 2)

    for huge in (repo.root / "dump.txt", tmp_path / "huge.json"):
        with huge.open("wb") as file:
            file.write(b"text\n" * 2_000_000)
            file.truncate(4 * 2**30)
    result = run.json("check", preexec_fn=capped)
    assert (result.code, "over the limit" in result.files["dump.txt"]) == (3, True)
    for option in ("--baseline", "--sarif-in", "--rule", "--profile", "-B", "--previous"):
        result = run("check", "README.md", option, "../huge.json", preexec_fn=capped)
        assert (result.code, "over the limit" in result.err) == (2, True)
