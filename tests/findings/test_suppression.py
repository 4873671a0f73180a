import re

import pytest

from tests.support.model import finding
from tests.support.repos import DEFECT, flawed

RULE = "python-shell-injection"
RANGE = ("check", "--commit", "HEAD")


def with_comment(comment, *, above=False):
    line = f"    {comment}\n{DEFECT}" if above else f"{DEFECT}  {comment}"
    return flawed("app", 8).replace(DEFECT, line)


@pytest.mark.parametrize(
    ("code", "suppressed"),
    [
        (with_comment(f"# reviewlint: ignore[{RULE}] trusted input"), True),
        (with_comment("# ReviewLint: ignore[style, Security]", above=True), True),
        ("# reviewlint: ignore-file\n" + flawed("app", 8), True),
        ("# reviewlint: ignore-file[bug]\n" + flawed("app", 8), False),
        (with_comment("# reviewlint: ignore[other-rule] why"), False),
        (with_comment("# reviewlint: ignore"), False),
        (with_comment("x = 1  # reviewlint: ignore[security]", above=True), False),
        (with_comment('x = "# reviewlint: ignore-file"', above=True), False),
    ],
)
def test_a_comment_suppresses_only_what_it_names(repo, run, code, suppressed):
    repo.write({"app.py": code})
    result = run.json("check")
    assert (result.code, len(result.json["dismissed"])) == (not suppressed, suppressed)
    assert len(run("merge", "last", "-f", "sarif").json["runs"][0]["results"]) == (not suppressed)


@pytest.mark.parametrize("path", ["a.js", "a.sql", "a.css", "a.html", "a.ini", "a.rb"])
def test_the_comment_that_a_finding_prints_silences_it(repo, run, model, path):
    repo.write({path: "risky()\n"})
    model.finds(finding(path, "risky()"))
    comment = re.search(r"if it is wrong, add(?: on the line above)?: (.*)", run("check").out)[1]
    repo.write({path: f"{comment.replace('<reason>', 'it is safe')}\nrisky()\n"})
    result = run.json("check")
    assert (result.code, result.json["dismissed"][0]["reason"]) == (
        0,
        f"suppressed at {path}:1: it is safe",
    )


def test_a_new_suppression_needs_a_reason_and_is_shown(repo, run):
    repo.commit({"a.py": with_comment("# reviewlint: ignore[security] <reason>")})
    result = run(*RANGE)
    assert (result.code, "a.py:8: a new suppression needs a reason" in result.out) == (1, True)
    repo.commit({"b.py": with_comment("# reviewlint: ignore[security] name is a constant")})
    result = run(*RANGE)
    assert result.code == 0
    assert (
        f"new suppression: b.py:8:5: high[{RULE}]" in result.out and "is a constant" in result.out
    )
    assert run(*RANGE, env={"REVIEWLINT_NEW_SUPPRESSIONS": "gate"}).code == 1


def test_ignore_file_counts_only_once_it_is_merged(repo, run):
    ignoring = "# reviewlint: ignore-file[security] a test double\n" + flawed("app", 8)
    repo.commit({"app.py": ignoring})
    result = run(*RANGE)
    assert (result.code, "counts only once it is merged" in result.out) == (1, True)
    repo.commit({"app.py": f"{ignoring}{DEFECT}\n"})
    assert run(*RANGE).code == 0


def test_a_suppression_hides_no_other_weakness_on_its_line(repo, run, model):
    repo.write({"app.py": with_comment(f"# reviewlint: ignore[{RULE}] a constant")})
    same = finding(code=DEFECT, category="security", content="Command injection through name.")
    other = finding(code=DEFECT, category="security", content="No authorisation check.")
    model.finds(same, other)
    result = run.json("check")
    assert (result.code, [f["content"] for f in result.findings]) == (1, [other["content"]])


def test_a_quote_character_in_the_code_does_not_undo_a_suppression(repo, run):
    code = with_comment('# reviewlint: ignore[security] it\'s "fine"')
    repo.write({"app.py": code.replace("shell=True", "shell=True, cwd=name.strip('\"')")})
    assert len(run.json("check").json["dismissed"]) == 1
