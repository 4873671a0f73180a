"""The package, the demo and the docs, as a newcomer meets them."""

import re
import subprocess
import sys
import zipfile

import pytest

from reviewlint.config.settings import AutoDesignReview, Settings
from scripts import generate_docs
from tests.support.command import CHECKOUT
from tests.support.repos import flawed

README = (CHECKOUT / "README.md").read_text(encoding="utf-8")
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def test_the_readme_opens_with_a_demo_that_needs_no_key():
    opening = README.partition("\n## ")[0]
    assert "make demo" in opening and "make test" in opening
    printed = subprocess.check_output([sys.executable, "examples/demo.py"], cwd=CHECKOUT, text=True)
    assert "Failed with 2 findings, 1 blocking" in printed and "no model ran" in printed


def test_the_rule_reference_is_current():
    assert generate_docs.PAGE.read_text(encoding="utf-8") == generate_docs.page(), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page.name == "README.md" or f"(docs/{page.name})" in README


def test_every_setting_is_documented():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    names = (*Settings.__struct_fields__, *AutoDesignReview.__struct_fields__)
    assert [name for name in names if f"`{name}`" not in text] == []


def test_a_built_wheel_carries_its_rules_and_starters(repo, run, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist"]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    zipfile.ZipFile(next((tmp_path / "dist").iterdir())).extractall(tmp_path / "site")
    repo.write({"app.py": flawed("app", 8)})
    env = {"PYTHONPATH": str(tmp_path / "site"), "PYTHONPROFILEIMPORTTIME": "1"}
    result = run.json("check", env=env, own_process=True)
    assert result.places == {("app.py", 8)}
    assert "ruamel" not in result.err, "the wheel's rules are compiled, so it parses no YAML"
    assert (
        run.json("rules", "list", env=env, own_process=True).json == run.json("rules", "list").json
    )
    assert (tmp_path / "site/reviewlint/starters/SKILL.md").exists()
