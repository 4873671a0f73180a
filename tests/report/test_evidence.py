"""Titles, evidence and wrapping, in each format and from run to run."""

import json
import os
import pty
import re
import termios

import msgspec
import pytest

from reviewlint.core.report import Finding
from reviewlint.findings.duplicates import merge_duplicates
from tests.report.made_up import entry, place, proven, rendered, unplaced
from tests.report.test_markdown import PIECES, as_html, tags
from tests.support.command import finish
from tests.support.model import finding

LONG = "A word " * 40 + "ends it."


def again(run, *args, **options):
    return run("merge", "report.json", *args, cwd=run.temp, **options).out


def test_text_shows_the_title_the_frame_the_content_and_the_evidence(run):
    assert rendered(run, "text", proven()).startswith(
        "high[review/bug]: An empty cart crashes\n"
        "  --> app.py:3 [f1]\n"
        "   |\n"
        " 3 |     return a / b\n"
        "   |     ^^^^^^^^^^^^\n"
        "   = note: This divides by zero.\n"
        "   = see: cart.py:40: passes 0\n"
        "40 | a\n41 | b\n42 | c\n43 | d\n"
        "   | ...\n"
        "   = see: app.py:2 (removed code): the old guard\n"
        "   - assert b\n"
    )
    assert again(run, "--audience", "agent").splitlines()[:3] == [
        "app.py:3: high[review/bug] An empty cart crashes. This divides by zero. [f1]",
        "  see cart.py:40: passes 0",
        "  see app.py:2 (removed code): the old guard",
    ]


@pytest.mark.parametrize(
    ("content", "headline", "note"),
    [
        ("Bad, e.g. in `a. b`. So it fails.", "Bad, e.g. in `a. b`.", "So it fails."),
        (LONG, "A word " * 13 + "A...", LONG),
    ],
)
def test_without_a_title_the_first_sentence_is_the_headline(run, content, headline, note):
    rendered(run, "text", entry(content=content))
    lines = again(run, env={"COLUMNS": "500"}).splitlines()
    assert (lines[0], lines[5]) == (f"high[review/bug]: {headline}", f"  = note: {note}")


@pytest.mark.parametrize(("columns", "width"), [("", 100), ("x", 100), ("60", 60), ("1", 40)])
def test_prose_wraps_to_the_width(run, columns, width):
    rendered(run, "text", proven(title=LONG, content=LONG, evidence=[place("b.py", 1, "b", LONG)]))
    lines = again(run, env={"COLUMNS": columns}).splitlines()[:-1]
    assert width - 5 < max(map(len, lines)) <= width


def test_prose_wraps_to_a_terminal(run):
    rendered(run, "text", proven(content=LONG))
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 50))
    finish(run.start("merge", "report.json", cwd=run.temp, stdout=theirs, env={"NO_COLOR": "1"}))
    assert 45 < max(map(len, os.read(ours, 10_000).decode().splitlines()[:-1])) <= 50


def test_code_and_paths_are_never_broken(run):
    path, code = "a dir/" * 30 + "b.py", "x + " * 40 + "y"
    content = f"It calls `{code}` here:\n```\n{code}\n```"
    out = rendered(run, "text", proven(content=content, evidence=[place(path, 1, code, "why")]))
    assert (out.count(code), out.count(f"{path}:1")) == (3, 1)


@pytest.mark.parametrize("args", [(), ("--audience", "agent")])
def test_no_wrapped_line_is_a_command(run, args):
    text = "::error::x ##[error]y \x1b[2J\r " * 20
    evidence = [place(text, 1, text, text), place("a", 1, text, text, removed=True)]
    rendered(run, "text", proven(title=text, content=text, evidence=evidence))
    out = again(run, *args, env={"COLUMNS": "40"})
    assert "\\x1b[2J\\r" in out
    assert not re.search(r"(?m)[\x1b\r]|##\[|^\s*::", out)


@pytest.mark.parametrize("name", ["markdown", "github", "gitlab"])
def test_other_formats_show_the_title_and_the_evidence(run, name):
    out = rendered(run, name, proven()).replace("`", "")
    assert re.search(
        r"(?s)An empty cart crashes.+This divides by zero.+cart.py:40: passes 0"
        r".+app.py:2 \(removed code\): the old guard",
        out,
    )


def test_a_title_and_evidence_stay_text_in_markdown(run):
    findings = [
        proven(title=text, evidence=[place(text, 1, text, text)], fingerprint=f"f{number}")
        for number, piece in enumerate(PIECES)
        for text in [f"{piece} x {piece}"]
    ]
    page = as_html(rendered(run, "markdown", *findings))
    assert tags(page) == {"h2", "h3", "p", "strong", "code", "br", "pre"}
    assert page.count("<strong>") == 2 * len(PIECES)


def test_sarif_links_each_related_location_from_the_message(run):
    evidence = [place("[id].ts", 4, "a\nb", "{x} [y](z)"), proven()["evidence"][1]]
    (result,) = json.loads(rendered(run, "sarif", proven(evidence=evidence)))["runs"][0]["results"]
    assert result["message"]["text"].splitlines()[1:] == [
        r"See [\[id\].ts:4](1): {{x}} [y] (z)",
        "See [app.py:2](2) (removed code): the old guard",
    ]
    first, second = result["relatedLocations"]
    assert (first["id"], first["physicalLocation"]["region"]) == (1, {"startLine": 4, "endLine": 5})
    assert (second["id"], second["message"]["text"]) == (2, "Removed code: the old guard")


def test_sarif_heads_each_alert_by_its_title_and_keeps_its_id_when_reworded(run):
    def headings(word):
        loose = [
            unplaced("app.py", content=f"{word}{n}.", fingerprint=f"{word}{n}") for n in (1, 2)
        ]
        (only,) = json.loads(rendered(run, "sarif", proven(title=word), *loose))["runs"]
        return {r["id"]: r["shortDescription"]["text"] for r in only["tool"]["driver"]["rules"]}

    before, after = headings("Old"), headings("New")
    assert list(before) == list(after)
    assert (after["review/bug/f1"], sorted(after.values())) == ("New", ["New", "New1.", "New2."])


def test_merged_findings_keep_a_title_and_five_places():
    places = [place("b.py", line, "b") for line in range(1, 8)]
    pair = [entry(evidence=places[:3]), proven(evidence=places[1:], severity="low")]
    (merged,) = merge_duplicates(msgspec.convert(pair, list[Finding]))
    assert merged.title == "An empty cart crashes"
    assert [one.start_line for one in merged.evidence] == [1, 2, 3, 4, 5]


def test_carried_evidence_follows_its_code_or_is_dropped(repo, run, model):
    code = "ratio = total / count"
    names = ("moved", "renamed", "gone", "hidden")
    repo.commit({f"{n}.py": f"call_{n}()\n" for n in names} | {"app.py": "a()\nb()\nc()\nd()\n"})
    repo.git("switch", "-qc", "topic")
    repo.commit({"app.py": f"a()\nc()\n{code}\n"})
    model.finds(finding(code=code))
    report = run.json("check", "--from", "main").json
    report["findings"][0]["evidence"] = [
        *(place(f"{name}.py", 1, f"call_{name}()") for name in names),
        place("app.py", 2, "b()", removed=True),
        place("app.py", 3, "d()", removed=True),
    ]
    (run.temp / "first.json").write_text(json.dumps(report | {"memory": {}}))
    repo.git("mv", "renamed.py", "new.py")
    edits = {"moved.py": "\n\ncall_moved()\n", "gone.py": "pass\n"}
    repo.commit(edits | {"app.py": f"x()\na()\nc()\nd()\n{code}\n"})
    model.finds()
    args = ("--from", "main", "--previous", run.temp / "first.json", "--exclude", "hidden.py")
    (carried,) = run.json("check", *args, "--no-cache").findings
    assert [(one["path"], one["start_line"], one["code"]) for one in carried["evidence"]] == [
        ("moved.py", 3, "call_moved()"),
        ("new.py", 1, "call_renamed()"),
        ("app.py", 3, "b()"),
    ]
