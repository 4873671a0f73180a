import json

import pytest

from tests.support.model import finding
from tests.support.secrets import TOKEN

BEFORE = "# café\ndef f(total, count):\n    ratio = total / count\n    return ratio"
AFTER = BEFORE.replace("    ratio =", "    if not count:\n        return 0\n    ratio =")
GUARD = finding(
    code="ratio = total / count",
    suggestion_code="if not count:\n    return 0\nratio = total / count",
)


@pytest.fixture
def reviewed(repo, run, model):
    def reviewed(content, *findings):
        repo.write({"app.py": content})
        model.finds(*findings)
        return run.json("check", "--effort", "low", "--no-filter").findings

    return reviewed


@pytest.mark.parametrize(
    ("codec", "ending"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("latin-1", "\n"), ("utf-16", "\r\n")],
)
def test_a_fix_keeps_indentation_endings_encoding_and_mode(repo, run, reviewed, codec, ending):
    file = repo.root / "app.py"
    reviewed(BEFORE.replace("\n", ending).encode(codec), GUARD)
    file.chmod(0o750)
    assert run("fix", "last").code == 0
    assert file.read_bytes() == AFTER.replace("\n", ending).encode(codec)
    assert file.stat().st_mode & 0o777 == 0o750


def test_a_fix_is_not_applied_twice(repo, run, reviewed):
    reviewed(BEFORE, GUARD)
    run("fix", "last")
    run("fix", "last")
    assert (repo.root / "app.py").read_text() == AFTER


def test_diff_changes_nothing_and_is_a_patch_that_git_applies(repo, run, reviewed, tmp_path):
    reviewed(BEFORE, GUARD)
    (tmp_path / "fix.patch").write_text(run("fix", "last", "--diff").out)
    assert (repo.root / "app.py").read_text() == BEFORE
    repo.git("apply", "../fix.patch")
    assert (repo.root / "app.py").read_text() == AFTER


def test_a_single_finding_can_be_chosen_and_moved_code_is_followed(repo, run, reviewed):
    other = finding(
        code="return ratio", suggestion_code="return round(ratio)", content="Unrounded."
    )
    guard, _ = reviewed(BEFORE, GUARD, other)
    repo.write({"app.py": f"import os\n{BEFORE}"})
    assert run("fix", "last", guard["fingerprint"][:8]).code == 0
    assert (repo.root / "app.py").read_text() == f"import os\n{AFTER}"
    assert "no finding has" in run("fix", "last", "zzz").err


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (
            finding(code="ratio = total / count\nreturn ratio", suggestion_code="return 1"),
            "overlaps",
        ),
        (finding(code="return ratio", suggestion_code="return (ratio"), "no longer parse"),
        (finding(code="    return ratio", suggestion_code="      return ratio"), "no longer parse"),
        (finding(code="return ratio", suggestion_code=f"return '{TOKEN}'"), "masked secret"),
    ],
)
def test_an_unsafe_fix_is_skipped_and_the_rest_applied(repo, run, reviewed, bad, reason):
    reviewed(BEFORE, GUARD, {**bad, "severity": "low", "content": "Another matter."})
    result = run("fix", "last")
    assert (result.code, reason in result.err) == (1, True)
    assert (repo.root / "app.py").read_text() == AFTER


def test_edited_code_is_left_alone(repo, run, reviewed):
    reviewed(BEFORE, GUARD)
    repo.write({"app.py": BEFORE.replace("/ count", "// count")})
    assert "no longer what was reviewed" in run("fix", "last").err
    assert "if not" not in (repo.root / "app.py").read_text()


@pytest.mark.parametrize(
    "path", ["../outside.py", "link.py", "up/outside.py", "{}/outside.py", ".git/a.py"]
)
def test_nothing_is_written_outside_the_repository_or_through_a_link(
    repo, run, reviewed, tmp_path, path
):
    reviewed(BEFORE, GUARD)
    report = run.json("merge", "last").json
    report["findings"][0]["path"] = path.format(tmp_path)
    (tmp_path / "r.json").write_text(json.dumps(report))
    repo.write({"../outside.py": BEFORE, ".git/a.py": BEFORE})
    (repo.root / "link.py").symlink_to("../outside.py")
    (repo.root / "up").symlink_to("..")
    assert run("fix", "../r.json").code == 1
    assert (tmp_path / "outside.py").read_text() == (repo.root / ".git/a.py").read_text() == BEFORE


def test_one_of_two_copies_is_fixed_only_in_the_file_that_was_reviewed(repo, run, reviewed):
    twice = "def a(x):\n    return x.v\ndef b(x):\n    return x.v\n"
    reviewed(twice, finding(code="return x.v", start_line=4, suggestion_code="return x.w"))
    repo.write({"app.py": f"import os\nimport re\n{twice}"})
    assert run("fix", "last").code == 1
    repo.write({"app.py": twice})
    assert run("fix", "last").code == 0
    assert (repo.root / "app.py").read_text() == twice[:-2] + "w\n"
