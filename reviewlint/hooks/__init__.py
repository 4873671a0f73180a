"""The calling conventions of pre-commit and prek."""
