"""The quality harness, end to end on a made-up pull request."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.quality.cases import Label
from benchmarks.quality.matching import is_near
from benchmarks.quality.score import Tally, f1_interval
from reviewlint.core.report import Finding
from tests.support.command import CHECKOUT, finish
from tests.support.model import Http, Say, finding
from tests.support.repos import Repo

APP = """\
def mean(values):
    return sum(values) / len(values)


def last(values):
    return values[len(values)]


def label(value):
    return str(value)
"""
EMPTY = finding(code="    return sum(values) / len(values)", content="Empty input divides by zero.")
INDEX = finding(code="    return values[len(values)]", content="The index is past the end.")
NOISE = finding(code="    return str(value)", content="This might be slow.", severity="low")
HANDOFF = ("--", "--engine", "handoff")


def label(line, note, **fields):
    place = {"path": "app.py", "from_line": line, "to_line": line, "side": "right"}
    return {**place, "category": "Code Defect", "note": note, "is_ai_comment": True, **fields}


def reviewer(asked):
    if asked.kind == "verdicts":
        noise = re.search(r"(?m)^(\d+)\. .*slow", asked.prompt)[1]
        verdicts = dict.fromkeys(re.findall(r"(?m)^(\d+)\. ", asked.prompt), "keep")
        verdicts[noise] = "dismiss"
        reply = {
            "verdicts": [{"id": n, "reason": "So.", "verdict": v} for n, v in verdicts.items()]
        }
        return Say(json.dumps(reply), input_tokens=1500)
    reply = {"findings": [EMPTY, NOISE] if asked.round == 1 else [INDEX]}
    return Say(json.dumps(reply), input_tokens=3000 * asked.round)


def verdicts_for(text):
    """Every nearby pair matches, all but the noise is real, and nothing repeats."""
    items = re.findall(r"(?m)^(\d+)\. (.*)", text.rpartition("\n# ")[2])
    if "# Pairs" in text:
        return {"matches": [{"id": int(n), "reason": "", "same_concern": True} for n, _ in items]}
    return {
        "validity": [
            {"id": int(n), "reason": "", "same_as": None, "real": "slow" not in content}
            for n, content in items
        ]
    }


class Harness:
    def __init__(self, scratch, env):
        self.env = env
        self.work, self.verdicts = scratch / "work", scratch / "verdicts"
        self.cases, self.clones = scratch / "cases.json", scratch / "clones"
        self.repository = self.work / "cases" / "acme-app-1"
        clone = Repo.init(self.clones / "acme+app")
        self.case = {
            "id": "acme/app#1",
            "repo": "acme/app",
            "base": clone.commit({"README.md": "An app.\n"}),
            "head": clone.commit({"app.py": APP}),
            "exact": True,
            "labels": [
                label(2, "LABEL: no values", is_ai_comment=False),
                label(3, "LABEL: no values, again", category="Performance"),
                label(6, "LABEL: off by one"),
            ],
            "negatives": [label(10, "LABEL: slow")],
        }
        clone.commit({"app.py": "FIXED = True\n"})

    def build(self, *others):
        self.cases.write_text(json.dumps({"cases": [self.case, *others]}))
        return self._step("build", self.cases, "--clones", self.clones)

    def review(self, *args):
        return self._step("review", *args)

    def judge(self, *args):
        return self._step("judge", self.cases, "--verdicts", self.verdicts, *args)

    def score(self, *args):
        return self._step("score", self.cases, "--verdicts", self.verdicts, *args)

    def figures(self, *args):
        result = self.score(*args)
        assert result.code == 0, result.err
        rows = [line.strip("| ").split(" | ") for line in result.out.splitlines()[4:]]
        return {title: cells for title, *cells in rows}

    def _step(self, name, *args):
        command = [sys.executable, "-m", "benchmarks.quality", name, "--work", self.work, *args]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return finish(subprocess.Popen(command, cwd=CHECKOUT, env=self.env, **pipes))


@pytest.fixture
def harness(tmp_path, run, model):
    harness = Harness(tmp_path, run.env)
    model.script = lambda asked: (
        verdicts_for(asked.text) if asked.kind in ("matches", "validity") else reviewer(asked)
    )
    assert harness.build().code == 0
    return harness


def test_build_hides_later_history_and_names_what_it_cannot_build(harness):
    lost = {**harness.case, "id": "acme/app#2", "head": "1" * 40}
    result = harness.build(lost, {**harness.case, "id": "acme/app#3", "exact": False})
    assert result.code == 2
    assert "acme-app-2" in result.err
    assert list(harness.repository.parent.iterdir()) == [harness.repository]
    commits = Repo(harness.repository).git("rev-list", "--all", "--reflog").split()
    assert set(commits) == {harness.case["head"], harness.case["base"]}


def test_three_variants_are_scored_for_the_price_of_one_review(harness, model):
    assert harness.review().code == harness.review().code == 0
    assert len(model.requests) == 3
    assert "LABEL" not in model.everything_sent
    assert "not judged" in harness.score().err

    judge = ("--engine", "openai", "--model", "judge", "--base-url", model.url)
    assert harness.judge(*judge).code == harness.judge(*judge).code == 0
    assert len(model.requests) == 5
    assert "LABEL" not in model.asked_for("validity")[0].text

    figures = harness.figures()
    assert figures["Precision"] == ["50.0% (1/2)", "66.7% (2/3)", "100.0% (2/2)"]
    assert figures["Recall, all labels"] == ["33.3% (1/3)", "66.7% (2/3)", "66.7% (2/3)"]
    assert figures["Recall, defect and security"][0] == "50.0% (1/2)"
    assert figures["Recall, human-written"][0] == "100.0% (1/1)"
    assert figures["F1"] == ["40.0", "66.7", "80.0"]
    assert figures["Rejected comments reproduced"][1:] == ["100.0% (1/1)", "0.0% (0/1)"]
    assert figures["Judged real"][1] == "66.7% (2/3)"
    assert figures["Judged real, high and critical"][1] == "100.0% (2/2)"
    assert figures["Distinct real problems"] == ["1", "2", "2"]
    assert figures["Input tokens per pull request"] == ["3,000", "9,000", "10,500"]


def test_a_failed_verification_is_an_error_and_resuming_keeps_the_cost(harness, model):
    script = model.script
    model.script = lambda asked: Http(400) if asked.kind == "verdicts" else script(asked)
    assert harness.review().code == 2
    assert "no complete review" in harness.score().err
    assert "another --run" in harness.review("--", "--effort", "high").err

    model.script = script
    assert harness.review().code == 0
    assert harness.judge("--engine", "openai", "--model", "j", "--base-url", model.url).code == 0
    assert harness.figures()["Input tokens per pull request"] == ["3,000", "9,000", "10,500"]


def test_an_agent_judges_through_files_and_later_only_what_is_new(harness, model):
    harness.review()
    requests = [Path(line.split("\t")[0]) for line in harness.judge().out.splitlines()]
    assert [request.parent.name for request in requests] == ["matches", "validity"]
    requests[0].with_suffix(".json").write_text('{"matches": []}')
    assert "each of the ids" in harness.judge().err
    for request in requests:
        request.with_suffix(".json").write_text(json.dumps(verdicts_for(request.read_text())))
    assert harness.judge().code == 0

    model.finds(EMPTY, finding(code="def label(value):", content="Reworded."))
    harness.review("--run", "later")
    result = harness.judge("--run", "later")
    assert result.code == 3
    matches, validity = (Path(line.split("\t")[0]) for line in result.out.splitlines())
    assert "divides" not in matches.read_text()
    matches.with_suffix(".json").write_text(json.dumps(verdicts_for(matches.read_text())))
    repeat = {"id": 1, "reason": "", "same_as": 2, "real": True}
    validity.with_suffix(".json").write_text(json.dumps({"validity": [repeat]}))
    assert harness.judge("--run", "later").code == 0
    figures = harness.figures("--run", "later")
    assert figures["Judged real"][2] == "100.0% (2/2)"
    assert figures["Distinct real problems"][2] == "1"


def test_an_agent_reviews_through_handoff_and_no_findings_still_count(harness, run):
    del harness.env["REVIEWLINT_MODEL"], harness.env["REVIEWLINT_BASE_URL"]
    waiting = harness.review(*HANDOFF)
    assert waiting.code == 3
    directory, request_id, file, _ = waiting.out.split("\t")
    assert "LABEL" not in Path(file).read_text()
    assert "no complete review" in harness.score().err

    assert run("submit", request_id, cwd=directory, stdin='{"findings": []}').code == 0
    assert harness.review(*HANDOFF).code == 0
    figures = harness.figures()
    assert figures["Recall, all labels"] == ["0.0% (0/3)"] * 3
    (tokens,) = set(figures["Input tokens per pull request"])
    assert tokens != "0"


@pytest.mark.parametrize(
    ("fields", "near"),
    [
        ({"from_line": 7, "to_line": 9}, True),
        ({"from_line": 8, "to_line": 9}, False),
        ({"from_line": 1, "to_line": 4}, True),
        ({"from_line": 1, "to_line": 3}, False),
        ({"side": "left"}, False),
        ({"path": "other.py"}, False),
    ],
)
def test_location_means_the_same_file_and_side_within_a_line(fields, near):
    place = {"path": "app.py", "start_line": 5, "end_line": 6, "placement": "line"}
    found = Finding(
        **place, rule_id="r", severity="low", category="bug", content="", source="model"
    )
    assert is_near(found, Label(**label(5, "", **fields))) is near


def test_the_interval_is_repeatable_and_holds_the_score():
    empty = Tally(*[0] * len(Tally._fields))
    tallies = [empty._replace(findings=8, labels=8, matched=matched) for matched in range(9)]
    low, high = f1_interval(tallies)
    assert 0 < low < 50 < high < 100
    assert f1_interval(tallies) == (low, high)
