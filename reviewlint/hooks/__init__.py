"""The calling conventions of git, pre-commit and prek."""
