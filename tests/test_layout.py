import ast
import re
import subprocess
import sys
from collections import Counter

import pytest

from tests.support.command import CHECKOUT

ROWS = [
    {"cli"},
    {"library", "onboarding"},
    {"action", "agents", "hooks"},
    {"api", "forge", "reflect"},
    {"review"},
    {"linting", "memory"},
    {"history", "policy", "llm", "context"},
    {"changeset", "conventions", "findings", "report"},
    {"ruleset", "engines"},
    {"config", "git", "syntax"},
    {"core"},
]
ROW_OF = {package: row for row, packages in enumerate(ROWS) for package in packages}
SOURCE = CHECKOUT / "reviewlint"
MODULES = sorted(file for file in SOURCE.rglob("*.py") if not file.stem.startswith("__"))


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def package_of(file):
    return file.relative_to(SOURCE).parts[0].removesuffix(".py")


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
        ("httpx2", {"core"}),
        ("reviewlint.git.process", {"git"}),
        ("sarif_om", {"report"}),
    ],
)
def test_a_dependency_stays_behind_its_package(module, owners):
    users = {package_of(f) for f in MODULES for name in imports_of(f) if name.startswith(module)}
    assert users == owners


def test_the_entry_point_loads_no_slow_library():
    code = "import sys, reviewlint.cli.commands.check; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "click" in loaded
    assert {"ruamel", "pathspec", "httpx2", "psutil", "sarif_om"}.isdisjoint(loaded)


def test_no_folder_holds_more_than_twenty_modules():
    assert max(Counter(file.parent for file in MODULES).values()) <= 20


def test_no_two_modules_or_public_classes_share_a_name():
    """A command's module is named after the command."""
    modules = [file.stem for file in MODULES if "commands" not in file.parts]
    classes = [
        name for file in MODULES for name in re.findall(r"(?m)^class ([A-Z]\w*)", file.read_text())
    ]
    assert [name for name, times in Counter(modules + classes).items() if times > 1] == []


def test_only_the_entry_points_ask_the_process_where_it_is():
    asking = {
        package_of(f)
        for f in MODULES
        if re.search(r"os\.environ|\.cwd\(\)|getcwd|of_process\(\)", f.read_text())
    }
    assert asking == {"cli", "library", "core"}
