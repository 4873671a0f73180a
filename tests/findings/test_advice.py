"""The advice under a blocking finding: it keeps the file as it is, and silences the finding."""

import ast
import re
import tomllib
from xml.dom import minidom

import pytest
from ruamel.yaml import YAML

from tests.support.model import finding
from tests.support.repos import DEFECT, flawed
from tests.support.secrets import TOKEN

NONE = "run"
ABOVE, FLUSH = "add on the line above", "add on the line above, unindented"
END = "add at the end of the line"
VUE = "<template>\n  <p>{}</p>\n</template>\n"
VUE += "<script lang='ts'>\n{}\n</script>\n<style>\n{}\n</style>\n"
JSX = "const a = (\n  <div>\n{}\n  </div>\n);\n"
# The finding is on the line that says RISK.
CASES = {
    "plain.py": ("x = RISK()\n", "add: #"),
    "string.py": ('x = """\nRISK\n"""\n', NONE),
    "opens.py": ('x = RISK("""\na\n""")\n', f"{ABOVE}: #"),
    "closes.py": ('x = f("""\na\n""", RISK)\n', f"{END}: #"),
    "goes_on.py": ("x = RISK + \\\n  1\n", f"{ABOVE}: #"),
    "went_on.py": ("x = 1 + \\\n  RISK\n", f"{END}: #"),
    "taken.py": ("RISK()  # reviewlint: ignore[other] why\n", f"{ABOVE}: #"),
    "a.json": ('{\n "a": "RISK"\n}\n', NONE),
    "a.unknown": ("RISK\n", NONE),
    "script": ("#!/usr/bin/env node\nRISK()\n", "add: //"),
    "shebang.sh": ("#!/bin/RISK\nls\n", NONE),
    "heredoc.sh": ("cat <<E\nRISK\nE\n", NONE),
    "after.sh": ("cat <<E\na\nE\nRISK\n", "add: #"),
    "heredoc.rb": ("x = <<~E\n  RISK\nE\n", NONE),
    "template.js": ("x = `\nRISK\n`\n", NONE),
    "next.ts": ("// @ts-expect-error\nRISK()\n", f"{END}: //"),
    "child.jsx": (JSX.format("    <a href={RISK} />"), f"{ABOVE}: {{/*"),
    "text.tsx": (JSX.format("    some\n    RISK words"), NONE),
    "attribute.tsx": (JSX.format("    <a\n      href={RISK}\n    />"), "add: //"),
    "a.go": ("package a\n\nfunc f() {\n\ta()\n\tRISK()\n}\n", "add: //"),
    "raw.go": ("package a\n\nvar s = `\nRISK\n`\n", NONE),
    "a.rs": ("/// Doc.\nfn f() {\n    // note\n    RISK();\n}\n", "add: //"),
    "block.java": ('class A {\n String s = """\n RISK\n """;\n}\n', NONE),
    "template.vue": (VUE.format("RISK", "a()", "a {}"), "add: <!--"),
    "script.vue": (VUE.format("a", "RISK()", "a {}"), "add: //"),
    "style.svelte": (VUE.format("a", "a()", "RISK {}"), "add: /*"),
    "data.html": ('<script type="application/json">\n"RISK"\n</script>\n', NONE),
    "tag.html": ('<a\n href="RISK"\n>a</a>\n', NONE),
    "code.php": ("<?php\nRISK();\n", "add: //"),
    "first.php": ("<?php RISK();\n", f"{END}: //"),
    "page.php": ("<?php a(); ?>\n<ul>\n<li><?= RISK ?></li>\n</ul>\n", "add: <!--"),
    "element.xml": ('<?xml version="1.0"?>\n<a>\n <b>RISK</b>\n</a>\n', "add: <!--"),
    "tag.xml": ('<a\n b="RISK"\n/>\n', NONE),
    "text.xml": ("<a>\n RISK\n</a>\n", NONE),
    "a.groovy": ("RISK()\n", "add: //"),
    "Jenkinsfile": ("sh '''\n RISK\n'''\n", NONE),
    "objc.m": ("#import <a.h>\nRISK();\n", "add: //"),
    "matlab.m": ("function f\nRISK()\n", "add: %"),
    "either.m": ("RISK();\n", NONE),
    "macro.c": ("#define A \\\n RISK \\\n 1\n", NONE),
    "Dockerfile.dev": ("FROM a\nENV A=RISK\n", f"{ABOVE}: #"),
    "Makefile": ("a:\n\tRISK\n", f"{FLUSH}: #"),
    "a.ini": ("[a]\nb = RISK\n", f"{ABOVE}: ;"),
    "plain.yml": ("a:\n  b: RISK\n", "add: #"),
    "block.yml": ("a: |\n  b\n  RISK\nc: 1\n", NONE),
    "after.yml": ("a: |\n  b\nc: RISK\n", "add: #"),
    "a.toml": ('a = """\nRISK\n"""\n', NONE),
    "a.sql": ("-- it's fine\nSELECT RISK;\n", "add: --"),
    "prose.md": ("Some\nRISK here.\n", f"{END}: <!--"),
    "fence.md": ("```\nRISK\n```\n", NONE),
}


def elements(text):
    found = minidom.parseString(text).getElementsByTagName("b")
    return [element.toxml() for element in found]


MEANINGS = {
    "py": lambda text: ast.dump(ast.parse(text)),
    "yml": YAML(typ="safe").load,
    "toml": tomllib.loads,
    "xml": elements,
}


def followed(text, found):
    action, _, comment = found["advice"].replace("<reason>", "it is safe").partition(": ")
    rows, at = text.split("\n"), found["start_line"] - 1
    if action in (ABOVE, FLUSH):
        rows.insert(at, (re.match(r"\s*", rows[at])[0] if action == ABOVE else "") + comment)
    elif action != NONE:
        rows[at] += f"  {comment}"
    return "\n".join(rows)


def test_advice_suits_the_spot_and_silences_the_finding(repo, run, model):
    repo.write({path: text for path, (text, _) in CASES.items()})
    model.finds(*(finding(path, "RISK") for path in CASES))
    found = {f["path"]: f for f in run.json("check", "--no-filter").findings}
    advice = {
        path: re.split(" reviewlint:|: reviewlint dismiss", f["advice"])[0]
        for path, f in found.items()
    }
    assert advice == {path: expected for path, (_, expected) in CASES.items()}
    for path, (text, _) in CASES.items():
        repo.write({path: (edited := followed(text, found[path]))})
        if meaning := MEANINGS.get(path.rpartition(".")[2]):
            assert meaning(edited) == meaning(text), path
    standing = {f["path"] for f in run.json("check", "--no-filter").findings}
    assert standing == {path for path in CASES if advice[path] == NONE}


def test_advice_on_a_secret(repo, run):
    files = {
        ".env": f"A=1\nTOKEN={TOKEN}\n",
        "secrets.yaml": f"data:\n  token: {TOKEN}\n",
        "b/secrets.yaml": f"data: |\n  token: {TOKEN}\n",
        "a.json": f'{{\n "t": "{TOKEN}"\n}}\n',
        "a.yml": f"a: 1\nb: {TOKEN}\n",
    }
    repo.write(files)
    found = {f["path"]: f for f in run.json("check").findings}
    actions = [found[path]["advice"].partition(": ")[0] for path in files]
    assert actions == [ABOVE, FLUSH, NONE, NONE, "add"]
    repo.write({path: followed(text, found[path]) for path, text in files.items()})
    result = run("check")
    assert result.out.count(f"if it is wrong, {NONE}: reviewlint dismiss ") == 1
    assert "dismissed: 3 suppressed" in result.out and "# reviewlint" not in result.out


@pytest.mark.parametrize(("path", "code"), [("a.sh", 0), ("a.json", 1)])
def test_advice_on_a_whole_file(repo, run, model, path, code):
    repo.write({path: "#!/bin/sh\nls\n"})
    model.finds(finding(path))
    action, _, comment = run.json("check").findings[0]["advice"].partition(": ")
    assert action == (NONE if code else "add as the last line of the file")
    repo.write({path: f"#!/bin/sh\nls\n{comment}\n"})
    assert run("check").code == code


def test_a_carried_finding_gets_advice_for_its_present_spot(repo, run, model):
    repo.write({"app.py": flawed("app", 8).replace(DEFECT, "    risky(name)")})
    model.finds(finding(code="risky(name)"))
    run("check")
    repo.write({"app.py": "def run(name):\n    return \\\n    risky(name)\n"})
    model.finds()
    assert run.json("check", "--previous", "last").findings[0]["advice"].startswith(END)
