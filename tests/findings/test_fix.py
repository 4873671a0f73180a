import json

import pytest

from tests.support.model import finding
from tests.support.repos import DEFECT, HARMLESS, clean, flawed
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
    assert "no finding is known as" in run("fix", "last", "zzz").err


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


JS = "function f(a) {\n  log(a);\n  charge(a);\n  const x = a.b / 0;\n  send(x);\n}\n"
LINE, MENDED = "  const x = a.b / 0;", "  const x = a.b;"
FIXED = JS.replace(" / 0", "")
GUARDED = "  if (x) {\n    send(x);\n  }"
SHARE = "def share(total):\n    check(total)\n    return total / 0\n"
# The text, the quote, the suggestion, and the text afterwards: None if it must stay.
RESTATED = {
    "both.js": (JS, LINE, f"  charge(a);\n{MENDED}\n  send(x);", FIXED),
    "above.js": (JS, LINE, f"  log(a);\n  charge(a);\n{MENDED}", FIXED),
    "below.js": (JS, LINE, f"{MENDED}\n  send(x);\n}}", FIXED),
    "flat.js": (JS, LINE, "charge(a);\nconst x = a.b;\nsend(x);\n}", FIXED),
    "deep.js": (JS, LINE, "    charge( a ); // pay\n    const x = a.b;\n    send(x);", FIXED),
    "whole.js": (JS, LINE, FIXED, FIXED),
    "part.js": (JS, "a.b / 0", "charge(a);\nconst x = a.b;\nsend(x);", FIXED),
    "tokens.js": (JS, "a.b / 0", "x = a.b;", FIXED),
    "call.js": ("f(a);\n", "a", "g(a)", "f(g(a));\n"),
    "brace.js": (JS, "  send(x);", GUARDED, JS.replace("  send(x);", GUARDED)),
    "braces.js": (JS, "  send(x);", f"{GUARDED}\n}}", JS.replace("  send(x);", GUARDED)),
    "end.rb": (
        "def f\n  pay\nend\n",
        "pay",
        "if ok\n  pay\nend",
        "def f\n  if ok\n    pay\n  end\nend\n",
    ),
    "ended.rb": ("def f\n  pay\nend\n", "pay", "pay(1)\nend", "def f\n  pay(1)\nend\n"),
    "guard.py": (
        "def f():\n    x = g()\n    return x\n",
        "x = g()",
        "x = g()\nif x:\n    return x",
        "def f():\n    x = g()\n    if x:\n        return x\n    return x\n",
    ),
    "whole.py": (SHARE, "return total / 0", SHARE.replace("0", "2"), SHARE.replace("0", "2")),
    "signature.py": (SHARE, "return total / 0", "def share(total, n):\n    return total / n", None),
    "wrapped.js": (JS, LINE, f"try {{\n  charge(a);\n{MENDED}\n  send(x);\n}} catch {{}}", None),
    "swapped.js": (JS, LINE, f"{MENDED}\n  charge(a);", None),
    "keyword.js": (JS, "a.b / 0", "let x = a.b;", None),
    "gutters.js": (JS, f"4+{LINE}", f"3+  charge(a);\n4+{MENDED}", FIXED),
    "diff.txt": ("a\nb c\n", "b c", "-b c\n+b d", None),
    "list.yml": ("- a\n- b\n", "2+- b", "- c", "- a\n- c\n"),
}
# The text, the quote and the suggestion.
LOSSY = {
    "latin.php": (b'<?php\n$t = $n > 10 ? "Gr\xf6\xdfe" : "";\n', "$n > 10", "$n >= 10"),
    "other.txt": (b"\xf6\nold text\n", "old text", "new téxt"),
    "mask.txt": (f"go({TOKEN}, 1)\n".encode(), ", 1)", ", 2)"),
    "bidi.txt": ("say('\u202e', 1)\n".encode(), r"say('\u202e', 1)", r"say('\u202e', 2)"),
    "feed.txt": (b"a = 1\n\x0c\nb = 1\n", "a = 1\n\\x0c\nb = 1", "a = 2\n\\x0c\nb = 2"),
    "copied.txt": (b"a = '\x1b'\n\nb = 1\n", "b = 1", r"b = '\x1b'"),
    "long.txt": (b"x = 1 " + b"y " * 600 + b"\n", "x = 1", "x = 2"),
    "gutter.txt": (b"old text\n", "old text", "1+new text"),
}


def review_files(repo, run, model, cases):
    repo.write({path: case[0] for path, case in cases.items()})
    model.finds(*(finding(path, case[1], suggestion_code=case[2]) for path, case in cases.items()))
    return run.json("check", "--effort", "low", "--no-filter").json


def sarif_fixes(run, report):
    results = run("merge", report, "--format", "sarif").json["runs"][0]["results"]
    changes = (fix["artifactChanges"][0] for result in results for fix in result.get("fixes", ()))
    return {change["artifactLocation"]["uri"]: change["replacements"][0] for change in changes}


def as_released(report, suggestions, tmp_path):
    """As stored by a version that kept every suggestion, and recorded no surroundings."""
    for found in report["findings"]:
        del found["surroundings"], found["suggestion_withheld"]
        found["suggestion_code"] = suggestions.get(found["path"])
    (tmp_path / "old.json").write_text(json.dumps(report))
    return "../old.json"


def test_restated_neighbours_are_never_written_twice(repo, run, model):
    review_files(repo, run, model, RESTATED)
    expected = {path: after or before for path, (before, _, _, after) in RESTATED.items()}
    through_sarif = {path: case[0] for path, case in RESTATED.items()}
    for path, fix in sarif_fixes(run, "last").items():
        rows, region = through_sarif[path].split("\n"), fix["deletedRegion"]
        rows[region["startLine"] - 1 : region["endLine"]] = [fix["insertedContent"]["text"]]
        through_sarif[path] = "\n".join(rows)
    assert through_sarif == expected
    assert "would repeat the code around it" in run("fix", "last").err
    assert {path: (repo.root / path).read_text() for path in RESTATED} == expected


def test_what_was_replaced_for_display_is_offered_nowhere(repo, run, model):
    report = review_files(repo, run, model, LOSSY)
    withheld = {f["path"] for f in report["findings"] if f["suggestion_withheld"]}
    assert withheld == set(LOSSY)
    assert sarif_fixes(run, "last") == {}
    assert "\n+" not in run("merge", "last", "--format", "markdown").out
    assert f"Applied 0 suggestions, skipped {len(LOSSY)}" in run("fix", "last").err


def test_an_older_report_does_no_damage(repo, run, model, tmp_path):
    stored = {
        "latin.php": '$t = $n >= 10 ? "Gr\ufffd\ufffde" : "";',
        "mask.txt": "go([MASKED], 2)",
        "bidi.txt": LOSSY["bidi.txt"][2],
        "gutter.txt": "1+new text",
        "both.js": RESTATED["both.js"][2],
        "tokens.js": MENDED,
    }
    report = review_files(repo, run, model, {path: (LOSSY | RESTATED)[path] for path in stored})
    old = as_released(report, stored, tmp_path)
    assert list(sarif_fixes(run, old)) == ["tokens.js"]
    run("fix", old)
    for path in stored:
        assert (repo.root / path).read_bytes() == LOSSY.get(path, [FIXED.encode()])[0]


TWICE = "def a(x):\n    return x.v\ndef b(x):\n    return x.v\n"
ALLMAN = "void {}()\n{{\n#if A\n    use(x.v);\n#endif\n}}\n"
FLAT = "proc one\nx.v\nend\n"
WRAPPED = "def {}(\n    x,\n):\n    return x.v\n"
# The text under review, the text that `fix` meets, and whether the last `x.v` is then fixed.
EDITED = {
    "moved.py": (TWICE, f"import os\nimport re\n{TWICE}", True),
    "padded.py": ("def a(x):\n    f(x.v)\n", "def a(x):\n    g()\n    f(x.v)\n    h()\n", True),
    "top.py": ("x.v\n", "import os\nx.v\n", True),
    "other.py": ("def a(x):\n    return x.v\n", TWICE.replace("x.v", "5", 1), False),
    "left.py": (TWICE, TWICE.replace("x.v\n", "x.v \n", 1)[:-4] + "5\n", False),
    "class.py": ("class A:\n def f(x):\n  x.v\n", "class B:\n def f(x):\n  x.v\n", False),
    "wrapped.py": (WRAPPED.format("a"), WRAPPED.format("b"), False),
    "allman.c": (ALLMAN.format("one"), ALLMAN.format("two"), False),
    "flat.txt": (FLAT, FLAT.replace("x.v", "y") + FLAT.replace("one", "two"), False),
    "copied.py": ("def a(x):\n    f(x.v)\n", "def a(x):\n    f(x.v)\n    f(x.v)\n", False),
}


@pytest.mark.parametrize("carried", [False, True])
def test_a_fix_follows_moved_lines_but_stays_in_its_place(repo, run, model, carried):
    repo.commit({path: case[0] for path, case in EDITED.items()})
    model.finds(*(finding(path, "x.v", start_line=4, suggestion_code="x.w") for path in EDITED))
    run("check", "--commit", "HEAD", "--no-filter")
    repo.commit({path: case[1] for path, case in EDITED.items()})
    if carried:
        model.finds()
        assert run("check", "--from", "HEAD~2", "--previous", "last").code == 1
    run("fix", "last")
    assert {path: (repo.root / path).read_text() for path in EDITED} == {
        path: "x.w".join(text.rsplit("x.v", 1)) if is_fixed else text
        for path, (_, text, is_fixed) in EDITED.items()
    }


def test_fixes_apply_one_after_another_even_to_the_signature(repo, run, reviewed):
    edits = {"def f(a=[]):": "def f(a=()):", "one(a)": "one(*a)", "two(a)": "two(*a)"}
    claims = (finding(code=old, suggestion_code=new, content=old) for old, new in edits.items())
    for found in reviewed("def f(a=[]):\n    one(a)\n    two(a)\n", *claims):
        assert run("fix", "last", found["fingerprint"]).code == 0
    assert (repo.root / "app.py").read_text() == "def f(a=()):\n    one(*a)\n    two(*a)\n"


def test_a_suggestion_merged_into_a_patterns_finding_follows_moved_lines(repo, run, reviewed):
    claim = finding(code=DEFECT, suggestion_code=HARMLESS, content="Shell injection.")
    (found,) = reviewed(flawed("app", 8), claim | {"category": "security"})
    repo.write({"app.py": f"import os\n{flawed('app', 8)}"})
    assert (found["source"], run("fix", "last").code) == ("pattern", 0)
    assert (repo.root / "app.py").read_text() == f"import os\n{clean('app', 8)}"


def test_a_sarif_fix_keeps_the_line_endings_of_its_file(repo, run, model):
    repo.write({"a.py": "def f(n):\r\n    return 1 / n\r\n"})
    model.finds(finding("a.py", "    return 1 / n", suggestion_code="    n += 1\n    return 2 / n"))
    (result,) = run("check", "-f", "sarif").json["runs"][0]["results"]
    (replacement,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert replacement["insertedContent"]["text"] == "    n += 1\r\n    return 2 / n"
