"""The output formats by name. Each module is imported only when chosen, and offers `render`."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from reviewlint.core.report import Report

_MODULES = {
    "text": "text_format",
    "json": "json_format",
    "sarif": "sarif",
    "github": "annotations",
    "markdown": "markdown",
    "gitlab": "gitlab",
}
FORMATS = tuple(_MODULES)
DEFAULT_WIDTH = 100


class Style(NamedTuple):
    color: bool = False
    # The form for coding agents: a line a finding, and no decoration.
    terse: bool = False
    # The columns that prose wraps to.
    width: int = DEFAULT_WIDTH
    # Keeps two reviews of one change apart in code scanning.
    label: str = ""


def render(report: Report, name: str, style: Style | None = None) -> str:
    module = import_module(f"reviewlint.report.{_MODULES[name]}")
    renderer: Callable[[Report, Style], str] = module.render
    return renderer(report, style or Style())
