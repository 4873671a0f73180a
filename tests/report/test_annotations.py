"""The `github` format."""

from tests.report.made_up import entry, failed, rendered, unplaced
from tests.support.repos import flawed


def test_a_real_finding(run, repo):
    repo.write({"run.py": flawed("run", 9)})
    result = run("check", "--format", "github")
    assert result.code == 1
    assert result.out.startswith(
        "::error file=run.py,line=9,endLine=9,col=5,endColumn=45,"
        "title=reviewlint%3A high[python-shell-injection]::run.py:9:5: A variable is placed"
    )


def test_levels_follow_the_gate_and_blocking_findings_come_first(run):
    out = rendered(
        run,
        "github",
        entry(path="old.py", severity="critical", pre_existing=True),
        entry(path="low.py", severity="low"),
        entry(path="medium.py", severity="medium"),
        entry(path="known.py", baseline_state="unchanged"),
        entry(),
    )
    assert [line.partition(",")[0] for line in out.splitlines()] == [
        "::error file=app.py",
        "::notice file=old.py",
        "::warning file=medium.py",
        "::notice file=low.py",
    ]


def test_findings_without_lines_get_none(run):
    out = rendered(run, "github", unplaced("app.py"), unplaced(None))
    assert [line.split("::")[1] for line in out.splitlines()] == [
        "error file=app.py,title=reviewlint%3A high[review/bug]",
        "error title=reviewlint%3A high[review/bug]",
    ]


def test_text_cannot_end_its_command_or_start_another(run):
    content = "100%0A\r\n::add-mask::x ##[error]y"
    assert rendered(run, "github", entry(path="a,b::c%.py", content=content)) == (
        "::error file=a%2Cb%3A%3Ac%25.py,line=3,endLine=3,title=reviewlint%3A high[review/bug]"
        "::a,b::c%25.py:3: 100%250A\\r%0A: :add-mask::x ## [error]y\n"
    )


def test_an_incomplete_review_is_the_first_error(run):
    out = rendered(run, "github", entry(), files=[failed(f"{n}.py") for n in range(2)])
    assert out.splitlines()[0] == (
        "::error title=reviewlint%3A incomplete review::"
        "Not reviewed (0.py, 1.py): the engine timed out."
    )
