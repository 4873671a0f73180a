"""What every entry point shares."""

import pytest

from reviewlint import api
from reviewlint.core.environment import Environment
from reviewlint.review.events import FileChecked, GroupFinished, Started
from reviewlint.review.request import change_target, make_request
from tests.support.model import HANG, finding
from tests.support.repos import DEFECT, flawed, many_lines


def test_a_subscriber_learns_of_the_plan_each_file_and_each_group(repo, run, model):
    waived = flawed("b", 8).replace(DEFECT, f"{DEFECT}  # reviewlint: ignore[security] fine")
    repo.write({"a.py": flawed("a", 8), "b.py": waived})
    model.finds(finding("a.py", "import subprocess"))
    events = []
    request = make_request(*change_target(Environment(repo.root, run.env), ()))
    plan, report = api.review(request, events.append)
    assert isinstance(events[0], Started) and events[0].plan is plan
    assert [e.done for e in events if isinstance(e, FileChecked)] == [1, 2]
    (group,) = (event for event in events if isinstance(event, GroupFinished))
    assert (group.done, group.total, list(group.blocking)) == (1, 1, [])
    assert len(report.findings) == 2
    with pytest.raises(AttributeError):
        plan.groups = ()


def test_ask_keeps_the_deadline(repo, run, model):
    repo.write({"a.py": "a = 1\n"})
    run("check")
    model.always(HANG)
    result = run("ask", "last", "Why?", "--deadline", "0.3")
    assert (result.code, "the deadline of 0.3 s passed" in result.err) == (3, True)


@pytest.mark.parametrize("design", ["false", "true"])
@pytest.mark.parametrize("engine", ["builtin", "openai"])
def test_preview_and_check_cut_the_same_shards(repo, run, model, engine, design):
    repo.write({f"{d}/{n}.py": many_lines(f"{d}{n}", 250) for d in "abc" for n in range(3)})
    env = {"REVIEWLINT_AUTO_DESIGN_REVIEW_ENABLED": design, "REVIEWLINT_ENGINE": engine}
    previewed, checked = (
        run.json(name, "--shard", "2/2", env=env) for name in ("preview", "check")
    )
    assert list(previewed.files) == list(checked.files) != []


def test_a_background_review_takes_its_format_from_a_variable_too(repo, run):
    repo.write({"a.py": "a = 1\n"})
    started = run("check", "--detach", env={"REVIEWLINT_FORMAT": "json"}).json
    assert started["status"] == "running"
    assert run("verify", started["id"], "--wait").code == 0


def test_rules_check_needs_a_path(repo, run):
    result = run("rules", "check", "")
    assert (result.code, "PATH must name a file" in result.err) == (2, True)
