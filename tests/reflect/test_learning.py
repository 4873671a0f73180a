"""`reflect` with an engine."""

import json
from pathlib import Path

import pytest

from tests.reflect.playback import citing, draft, observation, observes
from tests.support.model import HANG, Http
from tests.support.repos import flawed

RESULTS = ".git/reviewlint/reflection"
DRAFTS = f"{RESULTS}/draft-rules.yaml"
BOTH = ("reflect", "--transcripts", 2)


@pytest.fixture
def long_transcript(opencode):
    opencode.add("Long", *(f"Step {n}: use the logger. {'word ' * 150}" for n in range(24)))
    return "reflect", "--transcripts", 1, "--max-tokens", 3500


def test_reports_each_kind_with_evidence_from_reports_and_transcripts(repo, run, opencode, model):
    repo.write({"a.py": flawed("a", 7)})
    run("check", "--engine", "builtin")
    quotes = {
        "communication_gap": "I told you before",
        "agent_mistake": "shell=True",
        "automation": "ls missing.txt",
    }
    model.script = lambda asked: {
        "observations": [
            observation(citing(asked.prompt, quote), kind=kind) for kind, quote in quotes.items()
        ]
    }
    result = run(*BOTH)
    assert result.code == 0
    assert result.out == (repo.root / RESULTS / "reflection.md").read_text()
    sections = dict(part.split("\n", 1) for part in result.out.split("\n## ")[1:])
    login = opencode.ids["Fix login"]
    assert f"- `{login}, developer`: I told you before" in sections["Communication gaps"]
    assert "`python-shell-injection at a.py:7`: shell=True" in sections["Recurring agent mistakes"]
    assert f"- `{login}, failed tool`: ls missing.txt" in sections["Worth automating"]


def test_drafted_rules_work_through_rule_and_are_not_adopted(repo, run, opencode, model):
    observes(model, "never print", rules=[draft()])
    assert run(*BOTH).code == 0
    assert repo.git("status", "--short") == ""
    repo.write({"src/app.py": "x = 1\nprint(x)\n"})
    assert run("check", "--engine", "builtin").code == 0
    result = run.json("check", "--engine", "builtin", "--rule", DRAFTS)
    assert result.code == 1
    assert [(f["rule_id"], f["start_line"]) for f in result.findings] == [("no-print", 2)]


def test_faulty_drafts_still_give_a_file_that_loads(repo, run, opencode, model):
    repo.commit({".reviewlint/rules.yaml": "rules:\n- {id: ours, rule: Close every file.}\n"})
    drafts = [
        draft(id="Broken Pattern!", pattern="print(($A"),
        draft(id="ours", rule='"x"\nexclude: ["**"]', pattern=None, path=None),
        draft(id="bad-glob", path="{1..99999}"),
    ]
    observes(model, "never print", rules=drafts)
    result = run.json(*BOTH).json
    assert "ours: Close every file." in model.requests[0].prompt
    assert result["rules"] == {"broken-pattern": "Use the logger.", "ours-2": '"x" exclude: ["**"]'}
    assert len(result["notes"]) == 2
    repo.write({"src/app.py": "x = 1\n"})
    assert run("check", "--rule", DRAFTS).code == 0
    assert "[broken-pattern] Use the logger." in model.requests[-1].text


def test_invented_evidence_is_discarded_with_its_rules(repo, run, opencode, model):
    invented = [{"label": "T1.1", "quote": "never said this"}, {"label": "T7.1", "quote": "print"}]
    model.script = lambda asked: {
        "observations": [
            observation(invented, title="Invented", rules=[draft()]),
            observation(invented + citing(asked.prompt, "never print"), title="True"),
        ]
    }
    result = run.json(*BOTH).json
    assert [(o["title"], len(o["evidence"])) for o in result["observations"]] == [("True", 1)]
    assert result["notes"] == ["Discarded 1 observation whose quotes are not in the record."]
    assert result["rules"] == {}
    assert run("scan", "--engine", "builtin", "--rule", DRAFTS).code == 0


def test_the_models_text_stays_text(run, opencode, model):
    hostile = "![x](https://example.invalid/x) @team \x1b[2J\n::error::x\n# Heading <img>"
    observes(model, "never print", title=hostile, explanation=hostile, advice=hostile)
    text = run(*BOTH).out
    assert not any(live in text for live in ("![x]", "@team", "\x1b", "\n::", "\n# H", "<img"))


def test_findings_in_excluded_files_are_not_sent(repo, run, model):
    repo.write({"public.py": flawed("a", 7), "private.py": flawed("b", 7)})
    run("check", "--engine", "builtin")
    run("reflect", "--exclude", "private.py")
    assert "public.py" in model.everything_sent
    assert "private.py" not in model.everything_sent


def test_a_long_record_is_studied_in_parts_and_then_joined(run, model, long_transcript):
    def script(asked):
        evidence = citing(asked.prompt, "use the logger")
        is_join = "# Observations so far" in asked.prompt
        return {"observations": [observation(evidence if is_join else evidence[:1])]}

    model.script = script
    (joined,) = run.json(*long_transcript).json["observations"]
    assert len(joined["evidence"]) == len(model.requests) - 1 > 1
    assert all(len(asked.text) <= 3500 * 4 for asked in model.requests)
    assert all(f"Step {n}:" in model.everything_sent for n in range(24))


def test_a_failed_part_keeps_the_rest_and_is_all_that_is_asked_again(run, model, long_transcript):
    observes(model, "Step 0: use")
    works = model.script
    model.script = lambda asked: Http(400) if "Step 23:" in asked.prompt else works(asked)
    result = run(*long_transcript)
    assert result.code == 3
    assert "Prints instead of logging" in result.out
    assert "## Not studied" in result.out
    assert "None found" not in result.out

    model.script = works
    assert run.json(*long_transcript).json["manifest"]["usage"]["requests"] == 1


def test_over_budget_nothing_is_sent(run, model, long_transcript):
    result = run(*long_transcript, "--budget", 4000)
    assert (result.code, model.requests) == (2, [])
    assert "over the budget of 4,000" in result.err


def test_the_deadline(run, opencode, model):
    model.always(HANG)
    result = run(*BOTH, "--deadline", 1)
    assert result.code == 3
    assert "the deadline of 1 s passed" in result.err


def test_the_calling_agent_can_answer(run, opencode):
    waiting = run(*BOTH, "--engine", "handoff")
    assert (waiting.code, waiting.out) == (3, "")
    request, file = waiting.err.splitlines()[0].split("  ")
    answer = {"observations": [observation(citing(Path(file).read_text(), "never print"))]}
    assert run("submit", request, stdin=json.dumps(answer)).code == 0
    answered = run(*BOTH, "--engine", "handoff")
    assert answered.code == 0
    assert "### Prints instead of logging" in answered.out
