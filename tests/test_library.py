"""The Python API."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import msgspec
import psutil
import pytest

import reviewlint
from reviewlint.config.settings import Settings
from reviewlint.library import Options
from tests.support.command import CHECKOUT
from tests.support.model import HANG, finding
from tests.support.repos import flawed, start


@pytest.fixture(autouse=True)
def bare_process(run, monkeypatch):
    """Nothing of the developer's own, and no engine unless a call names one."""
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in run.env.items():
        if not name.startswith(("REVIEWLINT_", "OPENAI_")):
            monkeypatch.setenv(name, value)


def test_each_function_gives_what_its_command_prints(repo, run, capfd):
    repo.commit({"src/a.py": flawed("a", 8), "b.py": flawed("b", 9)})
    repo.write({"src/c.py": flawed("c", 10)})
    here = repo.root / "src"
    for result, command in (
        (reviewlint.check(directory=here), ("check",)),
        (
            reviewlint.check("a.py", directory=here, commit="HEAD", fail_on="never"),
            ("check", "a.py", "--commit", "HEAD", "--fail-on", "never"),
        ),
        (reviewlint.scan(directory=here, exclude=["c.py"]), ("scan", "--exclude", "c.py")),
        (reviewlint.preview(directory=here, from_rev="HEAD~"), ("preview", "--from", "HEAD~")),
    ):
        assert msgspec.json.decode(msgspec.json.encode(result)) == run.json(*command, cwd=here).json
    assert capfd.readouterr() == ("", "")


def test_paths_start_at_the_directory(repo):
    repo.commit({"a.py": flawed("a", 8), "team.yaml": "disable: python-shell-injection"})
    report = reviewlint.scan(repo.root / "a.py", directory=repo.root)
    assert (report.verdict, [(f.path, f.start_line) for f in report.findings]) == (
        "findings",
        [("a.py", 8)],
    )
    assert isinstance(report.findings[0], reviewlint.Finding)
    (repo.root / "known.json").write_bytes(msgspec.json.encode(report))
    assert reviewlint.scan(directory=repo.root, baseline="known.json").verdict == "passed"
    assert reviewlint.scan(directory=repo.root, rule=["team.yaml"]).findings == ()


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"fail_no": "low"}, "Did you mean `fail_on`"),
        ({"engine": "openai", "model": "m"}, "OPENAI_API_KEY"),
        ({"staged": True, "commit": "HEAD"}, "choose one"),
        ({"shard": (3, 2)}, "like 2/3"),
        ({"previous": "gone.json"}, "cannot read gone.json"),
        ({"directory": "/nonexistent"}, "not a directory"),
    ],
)
def test_what_cannot_run_raises(repo, options, problem):
    with pytest.raises(reviewlint.UserError, match=problem):
        reviewlint.check(**{"directory": repo.root, **options})


def test_two_threads_keep_their_reviews_and_keys_apart(tmp_path, model):
    both_asked = threading.Barrier(2, timeout=30)

    def script(asked):
        both_asked.wait()
        return {"findings": [finding(asked.files[0], "x = 1", content=asked.headers["x-api-key"])]}

    def review(name):
        repo = start(tmp_path / name, {})
        repo.write({f"{name}.py": "x = 1\n"})
        engine = {"engine": "anthropic", "model": "m", "base_url": model.url}
        variables = {"ANTHROPIC_API_KEY": name}
        return reviewlint.check(
            directory=repo.root, variables=variables, effort="low", no_filter=True, **engine
        )

    model.script = script
    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(review, ("one", "two")))
    assert [[(f.path, f.content) for f in report.findings] for report in reports] == [
        [("one.py", "one")],
        [("two.py", "two")],
    ]


@pytest.mark.parametrize("ending", ["finished", "deadline", "refused"])
def test_a_call_leaves_nothing_behind(repo, model, ending):
    def state():
        process = psutil.Process()
        threads = [t for t in threading.enumerate() if "process_request" not in t.name]
        sockets = [c for c in process.net_connections() if c.raddr[1:] == (model.server_port,)]
        handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
        return os.getcwd(), dict(os.environ), process.children(), threads, sockets, handlers

    repo.commit({"a.py": flawed("a", 8)})
    model.always(HANG if ending == "deadline" else None)
    options = {"deadline": 0.5 if ending == "deadline" else 600, "commit": "HEAD"}
    before = state()
    if ending == "refused":
        with pytest.raises(reviewlint.UserError):
            reviewlint.check(directory=repo.root, rule=["gone.yaml"], **options)
    else:
        report = reviewlint.check(directory=repo.root, variables=model.env, **options)
        assert report.verdict == ("incomplete" if ending == "deadline" else "findings")
    patience = time.monotonic() + 10
    while state() != before and time.monotonic() < patience:
        time.sleep(0.01)
    assert state() == before


def test_every_setting_that_shapes_a_review_is_a_keyword():
    assert set(Settings.__struct_fields__) - set(Options.__annotations__) == {"format", "audience"}


def test_the_example_in_the_manual_runs(repo):
    example = (CHECKOUT / "docs/reports.md").read_text().split("```python\n")[1].split("```")[0]
    repo.git("switch", "-qc", "topic")
    repo.commit({"app.py": flawed("app", 8)})
    done = subprocess.run([sys.executable, "-c", example], cwd=repo.root, capture_output=True)
    assert (done.returncode, done.stdout[:9]) == (1, b"app.py:8 ")
