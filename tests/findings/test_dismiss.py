"""Overruling a finding, and what the team's reasons then tell the model."""

import pytest

from tests.support.model import finding
from tests.support.repos import flawed
from tests.support.secrets import TOKEN

FILE = ".reviewlint/dismissed.toml"
BUG = "    return total / count"
APP = f"def mean(total, count):\n    log(total)\n{BUG}\n"
WHY = ("--reason", "count is never zero")


@pytest.fixture
def dismissed(repo, run, model):
    repo.git("switch", "-qc", "topic")
    repo.write({"app.py": APP})
    model.finds(finding(code=BUG))
    assert run("check").code == 1
    assert run("dismiss", "app.py:3", *WHY).code == 0


def test_the_advice_for_a_file_without_comments_works_for_that_secret_alone(repo, run):
    repo.write({"a.json": f'{{\n "t": "{TOKEN}"\n}}\n'})
    (found,) = run.json("check").findings
    *command, _ = found["advice"].removeprefix("run: reviewlint ").split()
    assert f"[{command[1]}]" in run("check").out
    assert run(*command, "a revoked example").code == 0
    assert TOKEN not in (repo.root / FILE).read_text()
    assert run.json("check").findings == []
    repo.write({"a.json": f'{{\n "t": "{TOKEN[:-4]}Zq7x"\n}}\n'})
    assert run("check").code == 1


@pytest.mark.usefixtures("dismissed")
def test_it_follows_moved_lines_and_rewording_and_lapses_with_its_code(repo, run, model):
    repo.write({"app.py": f"import os\n\n\n{APP}"})
    model.finds(finding(code=f"    log(total)\n{BUG}", content="An empty input raises."))
    assert run("check", "--no-cache").code == 0
    repo.write({"app.py": APP.replace("/ count", "/ (count - 1)")})
    model.finds(finding(code="return total / (count - 1)"))
    assert run("check").code == 1


@pytest.mark.usefixtures("dismissed")
def test_another_concern_on_the_same_line_still_blocks(run, model):
    model.finds(finding(code=BUG, category="security", content="Timing reveals the balance."))
    assert run("check", "--no-cache").code == 1


@pytest.mark.usefixtures("dismissed")
def test_list_and_undo_keep_what_people_wrote(repo, run):
    file = repo.root / FILE
    file.write_bytes(
        b"\xef\xbb\xbf# Ask Ops first.\r\n" + file.read_bytes().replace(b"\n", b"\r\n")
    )
    repo.write({"a.py": flawed("a", 9), "z.py": flawed("z", 9)})
    run("check")
    assert run("dismiss", "z.py:9", "a.py:9", "--reason", "constant").code == 0
    listed = [line.split() for line in run("dismiss", "--list").out.splitlines()]
    assert [words[1] for words in listed] == ["a.py:9", "app.py:3", "z.py:9"]
    assert (run("check").code, run("dismiss", "--undo", listed[1][0]).code) == (0, 0)
    assert run.json("check").places == {("app.py", 3)}
    assert b"# Ask Ops first.\r\n" in file.read_bytes()


@pytest.mark.usefixtures("dismissed")
@pytest.mark.parametrize(
    "args", [("app.py:3",), ("app.py:9", *WHY), ("ffffffff", *WHY), WHY, ("--undo", "0000")]
)
def test_a_wrong_call_changes_nothing(repo, run, args):
    before = (repo.root / FILE).read_text()
    assert (run("dismiss", *args).code, (repo.root / FILE).read_text()) == (2, before)


@pytest.mark.usefixtures("dismissed")
def test_in_a_range_a_new_one_is_shown_or_refused_like_a_suppression(repo, run):
    repo.commit({})
    shown = run("check", "--from", "main")
    assert shown.code == 0 and "count is never zero" in shown.out
    assert "1 blocking finding waived by this change" in shown.out
    refused = run("check", "--from", "main", "--new-suppressions", "gate")
    assert refused.code == 1 and "does not count" in refused.out


@pytest.mark.usefixtures("dismissed")
def test_only_merged_reasons_reach_the_model_and_only_for_their_files(repo, run, model):
    repo.commit({"app.py": f"{APP}a = b()  # reviewlint: ignore[bug] b is cached\n"})
    run("check", "--from", "main", "--no-cache")
    assert (
        "never zero" not in model.everything_sent
        and "dismissed because" not in model.everything_sent
    )
    repo.write({"other.py": "a = 1\n"})
    run("check")
    assert "never zero" not in model.everything_sent
    repo.write({"app.py": "import os\n" + (repo.root / "app.py").read_text()})
    model.requests.clear()
    run("check")
    assert 'dismissed because "count is never zero"' in model.requests[0].prompt
    assert 'dismissed because "b is cached"' in model.requests[0].prompt
    model.always({"observations": []})
    run("reflect")
    assert "Reason: count is never zero" in model.requests[-1].prompt


def test_a_broken_file_is_named(repo, run):
    repo.write({FILE: '[[dismissed]]\nrule = "x"\nresaon = "y"\n'})
    result = run("check")
    assert result.code == 2 and "Did you mean `reason`" in result.err


def test_fix_and_ask_take_a_handle_or_a_place_in_the_last_report(repo, run, model):
    repo.write({"src/app.py": APP})
    model.finds(finding("src/app.py", BUG, suggestion_code="    return total / (count or 1)"))
    (found,) = run.json("check").findings
    model.always({"answer": "Because."})
    assert run("ask", found["fingerprint"][:8], "Why?").out == "Because.\n"
    assert run("fix", "app.py:3", cwd=repo.root / "src").code == 0
    assert "count or 1" in (repo.root / "src/app.py").read_text()


def test_plan_last_means_the_last_plan(repo, run, model):
    repo.commit({"plan.md": "Add a mean.\n"})
    assert run("check", "--plan", "last").code == 2
    assert run("scan", "plan.md", "--profile", "plan").code == 0
    repo.write({"app.py": APP})
    run("check")
    assert run("check", "--plan", "last").code == 0
    assert "Add a mean." in model.requests[-1].prompt
