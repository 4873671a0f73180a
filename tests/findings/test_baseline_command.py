import json
import tomllib

import pytest

from tests.support.model import Http, finding
from tests.support.repos import clean, flawed
from tests.support.secrets import TOKEN

FILE = ".reviewlint/baseline.json"


@pytest.fixture(autouse=True)
def old_code(repo):
    repo.commit({"b.py": flawed("b", 9), "a.py": flawed("a", 9), "k.py": f"KEY = '{TOKEN}'\n"})


def paths_in(repo):
    return [entry["path"] for entry in json.loads((repo.root / FILE).read_text())["baseline"]]


def test_it_is_small_sorted_set_in_the_config_and_asks_no_model(repo, run, model):
    repo.write({".reviewlint/config.toml": "# Ours\nrequire_model = true\n[auto_design_review]\n"})
    assert (run("baseline").code, model.requests) == (0, [])
    text = (repo.root / FILE).read_text()
    assert (paths_in(repo), text.count("\n"), TOKEN in text) == (["a.py", "b.py", "k.py"], 5, False)
    assert (repo.root / ".reviewlint/config.toml").read_text().startswith("# Ours\n")
    assert run("scan").code == 0
    assert run("baseline").code == 0 and (repo.root / FILE).read_text() == text
    repo.write({"c.py": flawed("c", 9), "k.py": f"KEY = '{TOKEN[:-4]}Zq7x'\n"})
    assert {f["path"] for f in run.json("scan").findings if f["gates"]} == {"c.py", "k.py"}


def test_pruning_adds_nothing_and_leaves_other_paths_alone(repo, run):
    run("baseline")
    repo.write({"a.py": clean("a", 9), "b.py": clean("b", 9), "c.py": flawed("c", 9)})
    run("baseline", "a.py")
    assert paths_in(repo) == ["b.py", "k.py"]
    assert "0 added, 1 removed" in run("baseline", "--prune").out
    assert paths_in(repo) == ["k.py"]


def test_a_models_findings_stay_until_their_code_goes(repo, run, model):
    repo.commit({"m.py": "ratio = total / count\n"})
    model.always(Http(400))
    assert run("baseline", "--engine", "openai").code == 3 and not (repo.root / FILE).exists()
    model.finds(finding("m.py", "ratio = total / count"))
    run("baseline", "--engine", "openai")
    run("baseline")
    assert "m.py" in paths_in(repo)
    repo.write({"m.py": "ratio = 1\n"})
    run("baseline")
    assert "m.py" not in paths_in(repo)


def test_a_report_becomes_a_small_file_and_pyproject_is_respected(repo, run):
    repo.write({"pyproject.toml": '[tool.reviewlint]\nfail_on = "high"\n\n[tool.other]\na = 1\n'})
    run("scan", "--format", "json", "--output", FILE)
    assert "3 findings: 0 added" in run("baseline", "--prune").out
    config = tomllib.loads((repo.root / "pyproject.toml").read_text())
    assert config["tool"] == {
        "reviewlint": {"fail_on": "high", "baseline": FILE},
        "other": {"a": 1},
    }
