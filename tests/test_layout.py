import ast
import subprocess
import sys

import pytest

from tests.support.command import CHECKOUT

ROWS = [
    {"cli"},
    {"github", "hooks", "reflect"},
    {"review"},
    {"policy"},
    {"plan", "findings", "report"},
    {"ruleset", "engines"},
    {"config", "git", "syntax"},
    {"core"},
]
ROW_OF = {package: row for row, packages in enumerate(ROWS) for package in packages}
SOURCE = CHECKOUT / "reviewlint"
MODULES = sorted(SOURCE.glob("*/**/*.py"))


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def package_of(file):
    return file.relative_to(SOURCE).parts[0]


def test_a_package_imports_only_from_the_rows_below_it():
    upward = [
        f"{file.relative_to(SOURCE)} imports {name}"
        for file in MODULES
        for name in imports_of(file)
        if name.startswith("reviewlint.")
        and (target := name.split(".")[1]) not in (package_of(file), "__version__")
        and ROW_OF[target] <= ROW_OF[package_of(file)]
    ]
    assert len(MODULES) > 50
    assert upward == []


@pytest.mark.parametrize(
    ("module", "owners"),
    [
        ("ast_grep_py", {"syntax"}),
        ("httpx2", {"engines"}),
        ("reviewlint.git.process", {"git"}),
        ("sarif_om", {"report"}),
    ],
)
def test_a_dependency_stays_behind_its_package(module, owners):
    users = {package_of(f) for f in MODULES for name in imports_of(f) if name.startswith(module)}
    assert users == owners


def test_the_entry_point_imports_only_click():
    code = "import sys, reviewlint.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    libraries = {"msgspec", "ruamel", "pathspec", "httpx2", "ast_grep_py", "psutil", "sarif_om"}
    assert "click" in loaded
    assert libraries.isdisjoint(loaded)
