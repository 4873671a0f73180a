import json
import shutil
from pathlib import Path

import pytest

from tests.support.model import finding, lookup

HANDOFF = ("check", "--engine", "handoff")
CODE = "ratio = total / count"


@pytest.fixture(autouse=True)
def change(repo):
    repo.write({"app.py": f"{CODE}\n"})


def only_request(run, *args):
    result = run(*HANDOFF, "--allow-incomplete", *args)
    assert result.code == 3
    (line,) = [line for line in result.out.splitlines() if "files: app.py" in line]
    name, file, *_ = line.split()
    return name, Path(file).read_text()


def test_the_loop_goes_through_the_rounds_and_ends_in_a_normal_report(repo, run):
    answers = [
        {"findings": [finding(code=CODE)], "lookups": [lookup("references", "count")]},
        {"findings": []},
        {"verdicts": [{"id": 1, "verdict": "keep", "reason": "count may be zero"}]},
    ]
    texts = []
    for answer in answers:
        name, text = only_request(run)
        texts.append(text)
        assert run("submit", name, stdin=json.dumps(answer)).code == 0
    assert all(f"1+{CODE}" in text for text in texts)
    assert '# references "count"' in texts[1] and "refute" in texts[2]
    shutil.rmtree(repo.root / ".git/reviewlint/cache", ignore_errors=True)
    result = run.json(*HANDOFF, "--no-cache")
    assert (result.code, result.json["status"], result.places) == (1, "complete", {("app.py", 1)})


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        ("Looks fine", 'no JSON object with the key "findings"'),
        ('{"findings": [{"content": "x"}]}', "findings[0].severity must be one of critical"),
        ('{"findings": [', "cut short"),
    ],
)
def test_an_invalid_answer_is_refused_with_its_fault(run, reply, complaint):
    name, _ = only_request(run)
    result = run("submit", name, stdin=reply)
    assert (result.code, complaint in result.err) == (2, True)
    assert only_request(run)[0] == name


def test_an_answer_does_not_cover_edited_code(repo, run):
    name, _ = only_request(run)
    run("submit", name, stdin='{"findings": []}')
    assert run(*HANDOFF).code == 0
    repo.write({"app.py": "ratio = 1 / 0\n"})
    assert only_request(run)[0] != name


def test_an_unknown_request_and_a_model_are_refused(run):
    assert "no request" in run("submit", "../../config", stdin="{}").err
    result = run(*HANDOFF, "--model", "any")
    assert (result.code, "takes no model" in result.err) == (2, True)
