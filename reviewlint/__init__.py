"""AI code review that behaves like a linter."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"
__all__ = ["Finding", "Preview", "Report", "UserError", "check", "preview", "scan"]

if TYPE_CHECKING:
    from reviewlint.core.errors import UserError
    from reviewlint.core.report import Finding, Report
    from reviewlint.library import check, preview, scan
    from reviewlint.review.preview import Preview
else:

    def __getattr__(name: str) -> object:
        """The command line must start without loading the library."""
        if name not in __all__:
            raise AttributeError(f"module 'reviewlint' has no attribute {name!r}")
        home = "core.report" if name == "Finding" else "library"
        return getattr(import_module(f"reviewlint.{home}"), name)
