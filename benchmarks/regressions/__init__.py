"""Review quality, measured on commits that their own maintainers later blamed for a bug."""
