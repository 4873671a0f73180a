"""Code beyond the hunks, chosen for a model."""
