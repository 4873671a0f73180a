"""The editor recipes of docs/hooks.md, applied to real output."""

import json
import re
import shutil
import subprocess

import pytest

from tests.support.command import CHECKOUT
from tests.support.model import finding
from tests.support.repos import flawed

PAGE = (CHECKOUT / "docs/hooks.md").read_text(encoding="utf-8")
# A pattern's finding has a column, and a model's has none.
PLACES = [("app.py", 2, 0), ("my tools/é.py", 8, 5)]


def block(language):
    return re.search(rf"(?s)```{language}\n(.*?)```", PAGE.partition("## Editors")[2])[1]


@pytest.fixture(autouse=True)
def change(repo, model):
    repo.commit({"cart.py": "from app import mean\n\nmean([])\n"})
    code = "    return sum(items) / len(items)"
    repo.write({"app.py": f"def mean(items):\n{code}\n", "my tools/é.py": flawed("a", 8)})
    evidence = [{"path": "cart.py", "code": "mean([])", "note": "passes an empty list"}]
    model.finds(finding(code=code, evidence=evidence, suggestion_code=f"{code} if items else 0"))


def test_the_problem_matcher_finds_each_finding_and_nothing_else(run):
    (task,) = json.loads(block("json"))["tasks"]
    pattern = task["problemMatcher"]["pattern"]
    out = run(*task["command"].split()[1:], env=task["options"]["env"]).out
    assert "  see cart.py:3" in out and "  + " in out
    found = [one for line in out.splitlines() if (one := re.match(pattern["regexp"], line))]
    file, line, column, message = (pattern[key] for key in ("file", "line", "column", "message"))
    assert sorted((one[file], int(one[line]), int(one[column] or 0)) for one in found) == PLACES
    assert all(one[message].startswith("high[") for one in found)


@pytest.mark.skipif(not shutil.which("nvim"), reason="needs Neovim")
def test_neovim_jumps_to_each_finding(run, tmp_path):
    (tmp_path / "init.lua").write_text(block("lua"))
    (tmp_path / "drive.lua").write_text("""
        local visited = {}
        for _, command in ipairs({"silent make", "cnext"}) do
          vim.cmd(command)
          table.insert(visited, {vim.fn.expand("%"), vim.fn.line("."), vim.fn.col(".")})
        end
        vim.fn.writefile({vim.json.encode({visited, vim.fn.getqflist()})}, "../seen.json")
    """)
    nvim = ["nvim", "--headless", "-u", "../init.lua", "-c", "luafile ../drive.lua", "-c", "qa!"]
    subprocess.run(nvim, cwd=run.cwd, env=run.env, stdin=subprocess.DEVNULL, timeout=60, check=True)
    visited, entries = json.loads((tmp_path / "seen.json").read_text(encoding="utf-8"))
    # Without a column, the cursor goes to the first word.
    assert sorted(map(tuple, visited)) == [(path, line, 5) for path, line, _ in PLACES]
    assert sum(entry["valid"] for entry in entries) == len(PLACES)
    assert entries[-1]["text"].startswith("Failed with 2 findings")
