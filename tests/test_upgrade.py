"""What release 0.1.0 (commit 66f553a) wrote opens whole. Never write these files anew."""

import json
import re
from pathlib import Path

import pytest

from tests.support.model import finding

STORED = Path(__file__).parent / "stored" / "0.1.0"
REVIEW, BASELINE, PLAN = (STORED / f"{name}.json" for name in ("review", "baseline", "plan"))
APP = (STORED / "app.txt").read_text()
CHECK = ("check", "--from", "main")
PAST_THE_END = "    return values[len(values)]"
BY_THE_MODEL = (
    finding("src/app.py", PAST_THE_END, content="This reads past the end of the list."),
    finding("src/app.py", "    return sum(values) / len(values)"),
)


@pytest.fixture(autouse=True)
def change(repo):
    """The commits that the reports are about: the starter policy, with its examples in use."""
    rules = re.sub(r"(?m)^  # (- id|  )", r"  \1", (STORED / "rules.yaml").read_text())
    config = (STORED / "config.toml").read_text()
    repo.commit({".reviewlint/config.toml": config, ".reviewlint/rules.yaml": rules})
    repo.git("switch", "--quiet", "--create", "feature")
    repo.commit({"src/app.py": APP, "package-lock.json": "{}\n"})


def stored(file):
    return json.loads(file.read_text())


def within(old, new):
    """`new`, without the fields that were added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: within(old[key], new[key]) for key in old.keys() & new.keys()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(within, old, new))
    return new


def lines(findings):
    return sorted(one["start_line"] for one in findings)


def blocking(result):
    return lines(one for one in result.findings if one["gates"])


@pytest.mark.parametrize("name", ["review", "baseline", "plan", "incomplete"])
def test_every_field_of_a_report_survives(run, name):
    file = STORED / f"{name}.json"
    assert within(stored(file), run.json("report", file).json) == stored(file)


@pytest.mark.parametrize("form", ["text", "sarif", "github", "markdown", "gitlab"])
def test_a_report_is_shown_in_every_format(run, form):
    assert "This reads past the end of the list." in run("report", REVIEW, "-f", form).out


@pytest.mark.parametrize(("name", "code"), [("review", 1), ("plan", 0), ("incomplete", 3)])
def test_a_report_keeps_its_verdict(run, name, code):
    assert run("merge", STORED / f"{name}.json").code == code


def test_the_starter_policy_opens_as_it_was_written(repo, run):
    repo.write({".reviewlint/rules.yaml": (STORED / "rules.yaml").read_text()})
    result = run.json("scan", "src")
    assert (result.code, lines(result.findings), result.json.get("notes")) == (1, [14], None)


def test_the_users_config_and_the_rules_apply(repo, run, model):
    config = (STORED / "user-config.toml").read_text().replace("127.0.0.1:1", model.host)
    (run.config_dir / "config.toml").write_text(config)
    for name in ("REVIEWLINT_ENGINE", "REVIEWLINT_MODEL", "REVIEWLINT_BASE_URL"):
        del run.env[name]
    repo.commit({"api/users.py": "USERS = []\n"})
    assert "no-print" in {one["rule_id"] for one in run.json(*CHECK).findings}
    assert model.requests[0].body["model"] == "test-model"
    assert "Every handler filters its queries" in model.everything_sent


def test_a_baseline_waives_its_findings_and_no_others(repo, run, model):
    model.finds(*BY_THE_MODEL)
    assert blocking(run.json(*CHECK)) == [5, 9, 14]
    config = (STORED / "config.toml").read_text().replace("# baseline =", "baseline =")
    repo.write(
        {".reviewlint/config.toml": config, ".reviewlint/baseline.json": BASELINE.read_text()}
    )
    repo.write({"src/app.py": f"import os\n{APP}"})
    result = run.json("scan", "src")
    waived = [one for one in result.findings if one["baseline_state"] == "unchanged"]
    assert (result.code, lines(waived)) == (0, [6, 10, 14, 15])
    repo.write({"src/app.py": f'{APP}    subprocess.run(f"rm {{name}}", shell=True)\n'})
    assert blocking(run.json("scan", "src")) == [19]


def test_compare_pairs_old_findings_with_new_ones(repo, run, model):
    repo.commit({"src/app.py": APP.replace("[len(values)]", "[-1]")})
    model.finds(BY_THE_MODEL[1])
    run(*CHECK)
    result = run.json("compare", REVIEW, "last")
    assert (result.code, result.json["new"], lines(result.json["resolved"])) == (0, [], [9])
    assert {5, 13, 14} <= set(lines(result.json["persisting"]))


def test_fix_applies_an_old_suggestion(repo, run):
    assert run("fix", REVIEW, "src/app.py:9").code == 0
    assert (repo.root / "src/app.py").read_text() == APP.replace("[len(values)]", "[-1]")


def test_previous_carries_findings_that_the_model_now_misses(run, model):
    assert blocking(run.json(*CHECK, "--no-cache")) == [14]
    assert blocking(run.json(*CHECK, "--previous", REVIEW)) == [5, 9, 14]


def test_resume_says_that_the_review_has_changed_since(run, model):
    result = run(*CHECK, "--resume", STORED / "incomplete.json")
    assert (result.code, "review afresh" in result.err) == (2, True)


def test_a_change_is_reviewed_against_an_old_plan(run, model):
    assert run(*CHECK, "--plan", PLAN).code == 1
    assert "Add `mean` and `last`" in model.requests[0].text
