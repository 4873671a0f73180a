import random

import pytest

from reviewlint.core.change import Edit, FileChange
from reviewlint.core.report import Finding
from reviewlint.core.source import SourceFile
from reviewlint.findings.anchoring import anchor
from tests.support.model import finding
from tests.support.repos import DEFECT, flawed, many_lines

FILLER = many_lines("filler", 10)
BEFORE = f"def mean(xs):\n    return sum(xs) / len(xs)\n{FILLER}"
BEFORE += "def view(user):\n    require_admin(user)\n    return page()\n"
AFTER = BEFORE.replace("    require_admin(user)\n", "") + (
    "def mean2(xs):\n    if xs is None:\n        return 0\n    return sum(xs) / len(xs)\n"
)


@pytest.fixture
def review(repo, run, model):
    repo.commit({"src/app.py": BEFORE, "src/caller.py": "print(mean([]))\n"})
    repo.write({"src/app.py": AFTER})

    def review(*findings):
        model.finds(*findings)
        return run.json("check", "--no-cache", "--effort", "low", "--no-filter")

    return review


def place(found):
    return found["placement"], found["path"], found["start_line"], found["end_line"]


@pytest.mark.parametrize(
    ("path", "quote", "lines"),
    [
        ("src/app.py", "return sum(xs) / len(xs)", (18, 18)),
        ("b/src/app.py", "sum(xs)/len(xs)", (18, 18)),
        ("app.py", "16+    if xs is None:\n17+        return 0", (16, 17)),
        ("invented.py", "```python\nif xs is None:\r\n\n    return 0\n```", (16, 17)),
        ("src/app.py", "if xs is None:\n    ...\nelse: something else", (16, 16)),
    ],
)
def test_the_quote_decides_whatever_the_numbers_say(review, path, quote, lines):
    result = review(finding(path, quote, start_line=5, end_line=5, severity="critical"))
    (found,) = result.findings
    assert (result.code, place(found)) == (1, ("line", "src/app.py", *lines))
    assert (found["priority"], found["rule_id"], found["gates"]) == ("P0", "review/bug", True)


def test_a_deleted_authorisation_check_blocks_on_the_nearest_surviving_line(repo, review):
    repo.write({"src/app.py": BEFORE.replace("    require_admin(user)\n", "")})
    result = review(finding("src/app.py", "-    require_admin(user)", suggestion_code="x"))
    (found,) = result.findings
    assert (result.code, place(found)) == (1, ("line", "src/app.py", 14, 14))
    assert (found["existing_code"], found["suggestion_code"]) == ("    require_admin(user)", None)


def test_a_finding_in_a_deleted_file_is_on_the_file(repo, review):
    (repo.root / "src/app.py").unlink()
    result = review(finding("src/app.py", "require_admin(user)"))
    assert (result.code, place(result.findings[0])) == (1, ("file", "src/app.py", 0, 0))


def test_what_cannot_be_placed_is_kept_and_no_line_is_invented(review):
    result = review(
        finding("src/app.py", "code that is not there", start_line=16, content="One problem."),
        finding("src/app.py", None, start_line=999, content="Something else entirely."),
        finding("../../etc/passwd", "root", start_line=1, content="A third."),
        finding(None, content="The change lacks a migration."),
    )
    assert [place(found) for found in result.findings] == [
        *[("file", "src/app.py", 0, 0)] * 2,
        *[("general", None, 0, 0)] * 2,
    ]
    assert all(found["gates"] for found in result.findings)
    assert len({found["fingerprint"] for found in result.findings}) == 4


@pytest.mark.parametrize(
    ("path", "quote"),
    [("src/app.py", "filler_1 = compute(1, limit=2)"), ("src/caller.py", "mean([])")],
)
def test_elsewhere_a_finding_gates_only_with_a_cause_in_the_change(review, path, quote):
    for cause, code in ((None, 0), ("def mean(xs):", 0), ("require_admin(user)", 1)):
        result = review(finding(path, quote, cause=cause))
        assert (result.code, result.findings[0]["pre_existing"]) == (code, not code)
        assert result.findings[0]["path"] == path


@pytest.mark.parametrize(
    ("quote", "suggestion", "fitted"),
    [
        (
            "if xs is None:\n    return 0",
            "if not xs:\n    return 0",
            "    if not xs:\n        return 0",
        ),
        (
            "if xs is None:\n        return 0",
            "if not xs:\n        return 0",
            "    if not xs:\n        return 0",
        ),
        ("xs is None", "not xs", "    if not xs:"),
        ("xs is None", "if not xs:", "    if not xs:"),
        ("    if xs is None:", "    if xs is None:", None),
    ],
)
def test_a_suggestion_becomes_whole_lines_with_the_sources_indentation(
    review, quote, suggestion, fitted
):
    result = review(finding("src/app.py", quote, suggestion_code=suggestion))
    assert result.findings[0]["suggestion_code"] == fitted


def test_duplicates_merge_but_two_defects_on_one_line_do_not(review):
    line = "return sum(xs) / len(xs)"
    result = review(
        finding("src/app.py", line, content="An empty list divides by zero.", severity="medium"),
        finding("src/app.py", f"return 0\n{line}", content="Division by zero for an empty list."),
        finding("src/app.py", line, content="A generator is used up before its length is taken."),
    )
    assert [found["severity"] for found in result.findings] == ["high", "high"]
    assert len({found["fingerprint"] for found in result.findings}) == 2


def test_a_model_that_agrees_with_a_pattern_adds_its_words_and_severity(repo, review):
    repo.write({"bad.py": flawed("bad", 8)})
    agreeing = finding(
        "bad.py", DEFECT, category="security", severity="critical", content="Command injection."
    )
    (found,) = review(agreeing).findings
    assert (found["rule_id"], found["severity"]) == ("python-shell-injection", "critical")
    assert found["content"].endswith("\nCommand injection.")


def test_a_fingerprint_survives_moves_rewording_and_a_wider_quote(repo, review):
    first = review(finding("src/app.py", "return sum(xs) / len(xs)")).findings[0]
    repo.write({"src/app.py": "import os\n\n" + AFTER})
    wider = finding(
        "src/app.py", "return 0\nreturn sum(xs)/len(xs)", content="Oh.", category="other"
    )
    second = review(wider).findings[0]
    assert (second["end_line"], second["fingerprint"]) == (20, first["fingerprint"])


def test_two_copies_of_a_line_have_two_fingerprints(repo, run):
    repo.write({"app.py": f"{flawed('app', 8)}{DEFECT}\n"})
    assert len({found["fingerprint"] for found in run.json("check").findings}) == 2


def test_any_quote_of_added_lines_lands_on_its_own_text_and_garbage_on_none():
    rng = random.Random(5)
    words = ["a", "total", "(", ")", " ", "\t", "=", "é", "\x0c", "1", "+", "-", "\u2028", "'"]
    for _ in range(1500):
        lines = [f"x{''.join(rng.choices(words, k=rng.randrange(8)))}y" for _ in range(20)]
        start = rng.randrange(1, 18)
        end = start + rng.randrange(3)
        source = SourceFile(
            FileChange("f", None, None, (Edit(start, 0, start, end - start + 1),)), lines
        )
        dress = rng.choice([lambda n, s: s, lambda n, s: f"  {s}\r", lambda n, s: f"{n}+{s}"])
        quote = "\n".join(dress(n, lines[n - 1]) for n in range(start, end + 1))
        for code in (quote, "".join(rng.choices(words, k=6)) + "z"):
            claim = Finding(
                rule_id="review/bug",
                placement="general",
                severity="low",
                path="f",
                category="bug",
                content="c",
                source="model",
                existing_code=code,
                start_line=rng.choice([start, 0, 10**6]),
            )
            found = anchor(claim, None, ["f"], {"f": source}.get)
            if code is quote:
                assert found.start_line <= end and start <= found.end_line
                assert found.existing_code == "\n".join(
                    lines[found.start_line - 1 : found.end_line]
                )
            else:
                assert (found.placement, found.start_line) == ("file", 0)


def test_a_quote_with_a_gap_lands_on_its_changed_line(review):
    result = review(finding("src/app.py", "filler_1 = compute(1, limit=2)\n...\nif xs is None:"))
    assert (result.code, result.places) == (1, {("src/app.py", 16)})


def test_a_whole_line_where_the_model_says_beats_a_piece_of_an_added_one(repo, review):
    repo.write({"src/app.py": BEFORE + "wrapped = [filler_1 = compute(1, limit=2)]\n"})
    quote = "filler_1 = compute(1, limit=2)"
    assert review(finding("src/app.py", quote, start_line=4)).places == {("src/app.py", 4)}
    assert review(finding("src/app.py", quote, start_line=9)).places == {("src/app.py", 16)}
