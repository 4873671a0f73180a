import os
import pty
import re

import pytest

from tests.support.command import finish
from tests.support.model import finding
from tests.support.repos import flawed

CODE = "ratio = total / count"


def test_a_finding_reads_like_a_compilers_diagnostic(repo, run, model):
    repo.write({"app.py": f"def f():\n\t{CODE}\n", "yarn.lock": "x\n"})
    model.finds(
        finding(code="def f():", severity="low", content="The name says nothing."),
        finding(code=CODE, suggestion_code="ratio = total / max(count, 1)"),
    )
    out = re.sub(r"fix \w{8}", "fix ID", run("check").out)
    assert out.startswith(
        "high[review/bug]: This divides by zero when the list is empty.\n"
        " --> app.py:2 [fbb93587]\n"
        "  |\n"
        "2 |     ratio = total / count\n"
        "  |     ^^^^^^^^^^^^^^^^^^^^^\n"
        "  = fix: reviewlint fix ID\n"
        "2 +     ratio = total / max(count, 1)\n"
        "  = if it is wrong, add: # reviewlint: ignore[review/bug] <reason>\n"
        "\n"
        "low[review/bug]: The name says nothing.\n"
    )
    assert re.search(
        r"\nskipped \(lock file\): yarn.lock\nFailed with 2 findings, 1 blocking: 1 file reviewed, "
        r"1 skipped, 0 failed; engine openai \(test-model at 127.0.0.1:\d+\); [\d,]+ tokens in 2 "
        r"requests\.\n$",
        out,
    )


def test_the_agent_form_is_a_line_a_finding(repo, run):
    repo.write({"app.py": flawed("app", 8)})
    first, last = run("check", "--audience", "agent").out.splitlines()
    assert first.startswith("app.py:8:5: high[python-shell-injection] ")
    assert last.startswith("Failed with 1 finding")


@pytest.mark.parametrize(
    "args", [(), ("--audience", "agent"), ("-f", "json"), ("-f", "sarif"), ("--preview",)]
)
def test_no_text_from_a_change_or_a_model_can_steer_a_terminal_or_a_runner(repo, run, model, args):
    hostile = "\x1b]0;x\x07\x9b2J\u202e\r##[error]a\n::add-mask::b\n  ::stop-commands::c"
    repo.write({f"::error::{hostile}.py": f"{CODE} # {hostile}\n"})
    model.finds(finding(None, CODE, content=hostile, suggestion_code=hostile))
    result = run("check", *args)
    printed = result.out + result.err
    assert "add-mask" in printed
    assert not re.search(r"[\x1b\x07\x9b\u202e\r]|##\[|^\s*::", printed, re.MULTILINE)


@pytest.mark.parametrize(("env", "colored"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_a_terminal_gets_colour_and_a_progress_line(repo, run, env, colored):
    repo.write({"app.py": flawed("app", 8)})
    ours, theirs = pty.openpty()
    assert finish(run.start("check", stdout=theirs, stderr=theirs, env=env)).code == 1
    shown = os.read(ours, 10_000).decode()
    assert "\rReviewing: 0 of 1 file done" in shown
    assert ("\x1b[31m" in shown) == colored


def test_several_outputs_from_one_run_are_not_reviewed_by_the_next(repo, run):
    repo.write({"app.py": flawed("app", 8)})
    args = ("check", "-f", "json", "-o", "out/r.json", "--also", "text=r.txt")
    first, second = run(*args), run(*args)
    assert (first.code, first.out, first.err) == (1, "", second.err)
    assert second.err.startswith("Failed with 1 finding, 1 blocking: 1 file reviewed, 0 skipped")
    assert run("merge", "out/r.json").out == (repo.root / "r.txt").read_text()


def test_an_output_path_that_is_a_link_is_replaced_and_not_followed(repo, run, tmp_path):
    (tmp_path / "precious").write_text("mine")
    (repo.root / "out.txt").symlink_to("../precious")
    run("check", "-o", "out.txt")
    assert (tmp_path / "precious").read_text() == "mine"


def test_only_the_newest_50_reports_are_kept(repo, run):
    reports = repo.root / ".git/reviewlint/reports"
    reports.mkdir(parents=True)
    for number in range(55):
        (reports / f"20200101-000000-{number:09x}.json").write_text("{}")
    run("check")
    kept = sorted(file.stem for file in reports.iterdir())
    assert (len(kept), kept[0]) == (50, "20200101-000000-000000006")
    assert run("merge", kept[-1]).code == 0


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            lambda text: text.replace('"schema_version": 1', '"schema_version": 2'),
            "Upgrade reviewlint",
        ),
        (lambda text: text[:200], "is cut short"),
        (lambda text: '{"runs": []}', "is not a reviewlint report"),
        (lambda text: "hello", "is not a reviewlint report"),
    ],
)
def test_a_file_that_is_no_usable_report_gets_a_clear_error(repo, run, tmp_path, damage, message):
    (tmp_path / "r.json").write_text(damage(run.json("check").out))
    for args in (["merge"], ["fix"], ["verify"], ["compare", "last"], ["check", "--baseline"]):
        result = run(*args, "../r.json")
        assert (result.code, message in result.err) == (2, True)


def test_a_report_that_powershell_redirected_to_utf16_opens(repo, run, tmp_path):
    (tmp_path / "r.json").write_text(run.json("check").out, encoding="utf-16")
    assert run("merge", "../r.json").code == 0
