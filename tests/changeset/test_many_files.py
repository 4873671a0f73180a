"""A change of many files is spread over processes, which must not show in its report."""

import os
import signal
import threading

import pytest

from tests.github.samples import shell_calls
from tests.support.command import finish
from tests.support.model import HANG
from tests.support.secrets import TOKEN

pytestmark = pytest.mark.skipif(
    len(getattr(os, "sched_getaffinity", lambda _: ())(0)) < 2, reason="needs two cores"
)

KINDS = (
    shell_calls(1),
    shell_calls(1).rstrip() + "  # reviewlint: ignore[python-shell-injection] a fixed name\n",
    f'token = "{TOKEN}"\n',
    "value = 1  # reviewlint: ignore[no-such-rule] a typo\n",
    "value = 2\n",
)


def on_one_core():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


@pytest.mark.parametrize("engine", ["builtin", "openai"])
def test_the_report_is_that_of_one_process(repo, run, model, engine):
    repo.write({f"p{n % 7}/m{n}.py": KINDS[n % len(KINDS)] for n in range(230)})
    check = ("check", "--engine", engine, "--no-cache", "--deadline", 100)
    spread = run.json(*check, own_process=True)
    alone = run.json(*check, preexec_fn=on_one_core)
    assert spread.code == 1 and set(spread.files.values()) == {"reviewed"}
    assert (len(spread.findings), len(spread.json["dismissed"])) == (92, 46)
    assert all(one["advice"] for one in spread.findings)
    assert not any(one["advice"] for one in spread.json["dismissed"])
    for part in ("findings", "dismissed", "files", "notes", "memory"):
        assert spread.json.get(part) == alone.json.get(part)
    assert not any(TOKEN in asked.prompt for asked in model.requests)
    assert not any(run.temp.iterdir())


def test_closed_standard_streams_lose_no_share(repo, run):
    repo.write({f"m{n}.py": shell_calls(1) for n in range(120)})
    run(
        "check", "--format", "json", "--output", "../r.json", preexec_fn=lambda: os.closerange(1, 3)
    )
    assert len(run.json("report", "../r.json").findings) == 120


def test_ctrl_c_leaves_no_process_and_no_pass(repo, run, model):
    repo.write({f"m{n}.py": shell_calls(40) for n in range(200)})
    asked = threading.Event()
    model.script = lambda _: asked.set() or HANG
    process = run.start("check", "--format", "json", "--budget", 10**7, start_new_session=True)
    assert asked.wait(60)
    os.killpg(process.pid, signal.SIGINT)
    result = finish(process)
    assert result.code == 130 and "reviewed" not in result.files.values()
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
