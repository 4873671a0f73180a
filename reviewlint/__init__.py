"""AI code review that behaves like a linter."""

__version__ = "0.1.0"
