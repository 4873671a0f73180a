"""Scripts in components and pages, and cells in notebooks."""

import json
import random

import pytest

from reviewlint.syntax.embedded import embedded_in
from tests.support.model import finding, lookup
from tests.support.repos import flawed
from tests.support.secrets import TOKEN

SCRIPT = "const ok = items.filter(async (i) => await check(i));"


def notebook(*sources, output="", indent=1, split=True):
    outputs = [{"output_type": "stream", "text": output.splitlines(True), "source": "decoy"}]
    cells = [
        {
            "cell_type": "code",
            "metadata": {"source": ["decoy"]},
            "outputs": outputs,
            "source": text.splitlines(True) if split else text,
        }
        for text in sources
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=indent) + "\n"


def line_of(text, part):
    return text[: text.index(part)].count("\n") + 1


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "a.vue",
            f'<p/>\n<script setup lang="ts" generic="T extends A<B>">\n{SCRIPT}\n</script>',
        ),
        ("a.svelte", f"<script module>\nlet a\n</script>\r\n<script>{SCRIPT}</script>"),
        ("a.astro", f"---\nimport A from './A'\n{SCRIPT}\n---\n<p/>"),
        (
            "a.html",
            f"<!-- <script>{SCRIPT[1:]}</script> -->\n"
            f'<script type="text/plain">{SCRIPT[1:]}</script>\n<script>\n{SCRIPT}\n</script>',
        ),
    ],
)
def test_patterns_and_suppressions_work_in_scripts(repo, run, path, text):
    repo.write({path: text})
    assert run.json("check").places == {(path, line_of(text, SCRIPT))}
    assert "javascript-async-predicate" in run("rules", "check", path).out
    repo.write({path: text.replace(SCRIPT, f"{SCRIPT} /* reviewlint: ignore[bug] so */")})
    assert run("check").code == 0


def test_rules_check_lists_only_what_can_run(repo, run):
    repo.write({".reviewlint/rules.yaml": "rules: [{id: no-print, pattern: print($A), rule: No.}]"})
    assert "no-print" in run("rules", "check", "a.py").out
    assert "no-print" not in run("rules", "check", "a.sql").out


@pytest.mark.parametrize("layout", [{}, {"split": False}, {"indent": None}], ids=str)
def test_a_notebook_is_reviewed_as_its_cells(repo, run, model, layout):
    text = notebook(
        "%matplotlib inline\n" + flawed("a", 8),
        'x = d["k"] / 0',
        output="plot\n" * 50_000,
        **layout,
    )
    repo.write({"a.ipynb": text})
    model.finds(finding("a.ipynb", 'x = d["k"] / 0', suggestion_code="x = 1"))
    result = run.json("check", "--no-filter")
    assert result.places == {
        ("a.ipynb", line_of(text, part)) for part in ("subprocess.run", "x = d[")
    }
    assert not any(found["suggestion_code"] for found in result.findings)
    assert '+x = d["k"] / 0' in model.everything_sent and len(model.everything_sent) < 8000


def test_outputs_are_searched_for_secrets_and_never_sent(repo, run, model):
    repo.commit({"a.ipynb": notebook("def helper():\n    return 1\n", output="old")})
    repo.write(
        {
            "a.ipynb": (
                text := notebook("def helper():\n    return 1\n", output=f"plot\n{TOKEN}\n")
            ),
            "b.py": "b = 1\n",
        }
    )
    model.looks_up(
        lookup("definition", "helper"), lookup("search", "plot"), lookup("read", path="a.ipynb")
    )
    result = run.json("check")
    assert (result.places, result.files["a.ipynb"]) == (
        {("a.ipynb", line_of(text, TOKEN))},
        "notebook outputs only",
    )
    assert "     return 1\nThere is no other definition." in model.everything_sent
    assert "No match anywhere" in model.everything_sent and "stream" not in model.everything_sent


def test_a_line_added_to_a_cell_does_not_make_the_one_above_new(repo, run):
    repo.commit({"a.ipynb": notebook(flawed("a", 8).rstrip())})
    repo.write({"a.ipynb": notebook(flawed("a", 8) + "b = 1")})
    assert run.json("check").findings == []


@pytest.mark.parametrize("seed", range(30))
def test_every_line_of_a_cell_is_traced_to_the_line_that_holds_it(seed):
    dice = random.Random(seed)
    pieces = ['"', "\\", "[", "}", '"source": [', ":", "é", " ", "\t"]
    cells = [
        [f"n{c}_{n}{''.join(dice.choices(pieces, k=5))};" for n in range(dice.randrange(4))]
        for c in range(4)
    ]
    text = notebook(
        *map("\n".join, cells), indent=dice.choice([None, 1, 4]), split=dice.random() < 0.7
    )
    found = embedded_in("a.ipynb", text)
    rows = [row for row in zip(found.origins, found.lines, strict=True) if row[1] != "# %%"]
    assert [line for _, line in rows] == [line for cell in cells for line in cell]
    assert all(json.dumps(line)[1:-1] in text.split("\n")[origin - 1] for origin, line in rows)


def test_findings_in_a_language_without_spaces(repo, run, model):
    repo.write({"app.py": "ratio = total / count\n"})
    texts = (
        "件数がゼロのとき、ゼロ除算の例外が発生して処理が止まります。" * 3,
        "件数がゼロの場合にゼロ除算の例外が発生します。",
    )
    model.finds(*(finding(code="ratio = total / count", content=text) for text in texts))
    assert len(run.json("check", "--language", "Japanese").findings) == 1
    assert all('language: "Japanese"' in asked.prompt for asked in model.requests)
    shown = run("check", "--language", "Japanese", env={"COLUMNS": "60"}).out
    assert max(len(line) for line in shown.splitlines() if "除算" in line) < 45
