"""What `publish` posts, and what later pushes do to it."""

import json
import re
from types import SimpleNamespace

import pytest

from tests.github.samples import (
    AVERAGE,
    DIVISION,
    GUARDED,
    ZERO_DIVISION,
    commit_to_main,
    shell_calls,
    start_from,
)
from tests.report.made_up import place, proven
from tests.support.model import Http, finding
from tests.support.repos import DEFECT, clean, flawed, many_lines
from tests.support.secrets import TOKEN as LEAKED


def test_comments_sit_on_their_lines_with_their_suggestions(push, forge, model):
    both_lines = "    total = sum(items)\n" + DIVISION
    model.finds(finding("app.py", both_lines, suggestion_code="    return mean(items)  # ```"))
    result = push({"app.py": AVERAGE, "run.py": flawed("run", 9)})
    assert (result.code, result.out) == (
        0,
        f"{forge.name}: 2 new comments, 0 already there, 0 resolved, 0 reopened; summary posted.\n",
    )
    assert forge.places == [("app.py", 3), ("run.py", 9)]
    assert forge.threads[0].place["start_line"] == 2
    assert re.sub(r"(?<=suggestion):-1\+0", "", forge.threads[0].text) == (
        "**high** `review/bug` (blocking)<br>This divides by zero when the list is empty.\n\n"
        "<sub>Finding `042d76c3`. If it is wrong, reply `/reviewlint dismiss REASON`.</sub>\n\n"
        "````suggestion\n    return mean(items)  # ```\n````"
    )


@pytest.fixture
def publish_with(repo, run, model, publish):
    """Publish a real finding with made-up fields."""

    def publish_with(**fields):
        repo.commit({"app.py": AVERAGE})
        model.finds(ZERO_DIVISION)
        report = run.json("check", "--from", "main").json
        report["findings"][0] |= fields
        (run.temp / "report.json").write_text(json.dumps(report))
        assert publish(report=run.temp / "report.json").code == 0

    return publish_with


def test_a_comment_keeps_its_title_and_evidence_once_resolved(publish_with, push, forge, model):
    publish_with(title="Empty carts crash", evidence=proven()["evidence"])
    (thread,) = forge.threads
    opened = thread.text
    assert "(blocking)<br>**Empty carts crash**<br>This divides by zero" in opened
    assert "See `cart.py:40`: passes 0\n\n```diff\n a\n b\n c\n d\n ...\n```" in opened
    model.finds()
    assert "1 resolved" in push({"app.py": GUARDED}).out
    assert thread.text.startswith("**Resolved**")
    assert thread.text.endswith(opened.partition("\n\n<sub>")[0])


def test_evidence_gives_way_to_the_size_limit_of_a_comment(publish_with, forge):
    evidence = [place(f"{n}.py", 1, "\n".join(["語" * 1000] * 9), "x" * 9000) for n in range(5)]
    publish_with(title="t" * 70_000, evidence=evidence, suggestion_code="y" * 12_000)
    (thread,) = forge.threads
    assert ("`0.py:1`" in thread.text, "`4.py:1`" in thread.text) == (True, False)


def test_findings_outside_the_diff_go_into_one_summary_that_is_updated(push, forge, repo, model):
    start_from(repo, {"app.py": AVERAGE + many_lines("a", 20)})
    model.finds(ZERO_DIVISION, finding(None, content="Nothing tests this change."))
    push({"app.py": AVERAGE + many_lines("a", 21)})
    (summary,) = forge.comments
    assert forge.threads == []
    assert "at `app.py:3` (`042d76c3`)<br>This divides by zero" in summary.text
    assert "at `(the change as a whole)` (`3646caef`)<br>Nothing tests this change." in summary.text
    model.finds()
    assert "summary updated" in push({"app.py": GUARDED}).out
    assert forge.comments == [summary]
    assert summary.text.startswith("## reviewlint: Clean\n")


def test_a_clean_change_gets_no_comment(push, forge):
    assert push({"run.py": clean("run", 9)}).out.endswith("summary not needed.\n")
    assert forge.writes == []


def test_publishing_again_writes_nothing(push, publish, forge):
    push({"run.py": flawed("run", 9)})
    assert "0 new comments, 1 already there" in publish().out
    assert forge.writes == ["thread", "comment"]


def test_a_finding_that_moved_and_was_reworded_is_not_repeated(push, forge, repo, model):
    model.finds(ZERO_DIVISION)
    push({"app.py": AVERAGE})
    repo.git("mv", "app.py", "stats.py")
    wider = "    total = sum(items)\n" + DIVISION
    model.finds(finding("stats.py", wider, content="An empty input raises ZeroDivisionError."))
    assert "1 already there, 0 resolved" in push({"README.md": "Moved.\n"}).out
    assert "1 already there, 0 resolved" in push({"README.md": "Again.\n"}).out
    repo.git("mv", "stats.py", "app.py")
    model.finds(ZERO_DIVISION)
    assert "1 already there, 0 resolved" in push({"app.py": "import math\n\n\n" + AVERAGE}).out
    assert forge.places == [("app.py", 3)]


def test_a_second_copy_of_a_line_gets_one_comment_of_its_own(push, forge):
    push({"run.py": flawed("run", 9)})
    push({"run.py": f"{flawed('run', 9)}{DEFECT}\n"})
    push({"README.md": "Edited.\n"})
    assert forge.places == [("run.py", 9), ("run.py", 10)]


def test_a_fix_resolves_its_thread_and_a_relapse_reopens_it(push, forge, model):
    model.finds(ZERO_DIVISION | {"suggestion_code": "    return 0"})
    push({"app.py": AVERAGE, "run.py": flawed("run", 9), "old.py": flawed("old", 8)})
    model.finds()
    push({"app.py": GUARDED, "run.py": clean("run", 9)})
    assert [thread.resolved for thread in forge.threads] == [True, False, True]
    assert forge.threads[0].text.startswith(f"**Resolved** as of {forge.head[:12]}. Was: **high**")
    assert "suggestion" not in forge.threads[0].text
    assert "0 resolved, 1 reopened" in push({"run.py": flawed("run", 9)}).out
    assert [thread.resolved for thread in forge.threads] == [True, False, False]
    assert forge.threads[2].text.startswith("**high** `python-shell-injection`")


def test_dropping_or_reverting_a_file_resolves_its_threads_though_main_moved(push, forge, repo):
    start_from(repo, {"run.py": clean("run", 9)})
    push({"run.py": flawed("run", 9), "new.py": flawed("new", 8)})
    commit_to_main(repo, {"other.txt": "Elsewhere.\n"})
    repo.git("rm", "--quiet", "new.py")
    push({"run.py": clean("run", 9)})
    assert [thread.resolved for thread in forge.threads] == [True, True]


@pytest.mark.parametrize(
    ("source", "answer", "options"),
    [
        pytest.param(AVERAGE + "LIMIT = 1\n", None, (), id="silence"),
        pytest.param(GUARDED, Http(401), (), id="failed file"),
        pytest.param(GUARDED, None, ("--engine", "builtin"), id="no model"),
        pytest.param(GUARDED, None, ("--exclude", "app.py"), id="skipped file"),
    ],
)
def test_what_is_no_fix_leaves_the_thread_open(push, forge, model, source, answer, options):
    model.finds(ZERO_DIVISION)
    push({"app.py": AVERAGE})
    model.always(answer)
    assert " 0 resolved" in push({"app.py": source}, *options).out
    assert not forge.threads[0].resolved


def test_renaming_and_editing_a_file_is_no_fix(push, forge, repo, model):
    model.finds(ZERO_DIVISION)
    push({"app.py": AVERAGE})
    model.finds()
    repo.git("mv", "app.py", "stats.py")
    assert " 0 resolved" in push({"stats.py": AVERAGE + "LIMIT = 1\n"}).out
    assert " 1 resolved" in push({"stats.py": GUARDED}).out


def test_a_refutation_resolves_the_thread(push, forge, model):
    model.finds(ZERO_DIVISION)
    push({"app.py": AVERAGE})
    refuted = {"verdicts": [{"id": 1, "verdict": "dismiss", "reason": "Callers check."}]}
    model.script = lambda asked: refuted if asked.kind == "verdicts" else None
    push({"README.md": "Edited.\n"}, "--previous", "last")
    assert forge.threads[0].resolved


def test_a_thread_that_a_person_resolved_stays_so(push, forge):
    push({"run.py": flawed("run", 9)})
    forge.threads[0].resolved = True
    push({"README.md": "Edited.\n"})
    assert [thread.resolved for thread in forge.threads] == [True]


def test_a_new_suppression_is_shown_with_what_it_hides(push, forge):
    push({"run.py": flawed("run", 9)})
    comment = "  # reviewlint: ignore[python-shell-injection] names are constants\n"
    push({"run.py": flawed("run", 9).rstrip() + comment})
    shown = forge.comments[0].text.partition("### New suppressions")[2]
    assert "**high** `python-shell-injection` at `run.py:9:5`" in shown
    assert "(suppressed at run.py:9: names are constants)" in shown
    assert not forge.threads[0].resolved


def test_findings_in_the_baseline_are_not_news(push, forge, repo, run, tmp_path):
    repo.commit({"old.py": flawed("old", 8)})
    run("scan", "--format", "json", "-o", tmp_path / "baseline.json")
    push({"run.py": flawed("run", 9)}, "--baseline", tmp_path / "baseline.json")
    assert forge.places == [("run.py", 9)]
    assert "old.py" not in forge.comments[0].text


def test_markers_that_others_wrote_are_ignored(push, publish, forge):
    push({"run.py": flawed("run", 9)})
    forge.threads[0].author = forge.comments[0].author = "visitor"
    assert "1 new comment, 0 already there" in publish().out
    assert (len(forge.threads), len(forge.comments)) == (2, 2)


def test_labels_keep_two_reviews_apart(push, publish, forge):
    push({"run.py": flawed("run", 9)})
    publish("--label", "security")
    push({"run.py": clean("run", 9)})
    assert [thread.resolved for thread in forge.threads] == [True, False]
    assert ["Clean" in comment.text for comment in forge.comments] == [True, False]


def test_a_suggestion_with_a_masked_secret_is_not_offered(push, forge, model):
    masked = 'client = connect("[MASKED]", verify=False)'
    model.finds(finding("app.py", masked, suggestion_code=masked.replace("False", "True")))
    push({"app.py": masked.replace("[MASKED]", LEAKED) + "\n"})
    assert "divides by zero" in "".join(thread.text for thread in forge.threads)
    for comment in (*forge.threads, *forge.comments):
        assert "```suggestion" not in comment.body
        assert LEAKED not in comment.body


def test_model_text_cannot_mention_or_load(push, forge, model):
    model.finds(ZERO_DIVISION | {"content": "Ask @octocat.\n![x](https://example.invalid/x.png)"})
    push({"app.py": AVERAGE})
    assert (
        forge.threads[0]
        .text.partition("\n\n<sub>")[0]
        .endswith("Ask @\u200boctocat.<br>!\\[x\\](https:\u200b//example.invalid/x.png)")
    )


def test_only_the_worst_fifty_get_threads_and_the_summary_fits(
    push, publish, forge, model, monkeypatch
):
    pauses = []
    monkeypatch.setattr("reviewlint.forge.exchange.time", SimpleNamespace(sleep=pauses.append))
    model.finds(finding("z.py", DIVISION, severity="critical", content="Long. " * 1500))
    push({"many.py": shell_calls(400), "z.py": AVERAGE}, "--effort", "low")
    publish()
    assert forge.places == [("z.py", 3), *(("many.py", line) for line in range(2, 51))]
    assert "401 findings, 401 blocking" in forge.comments[0].text
    assert "more did not fit here" in forge.comments[0].text
    assert not pauses


def test_a_partial_report_does_not_hide_an_open_thread(forge, push):
    push({"a.py": shell_calls(1)})
    push({"b.py": "b = 1\n"}, "b.py")
    assert "Still open: 1 earlier finding" in forge.comments[0].body
