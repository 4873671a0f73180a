"""The commands that work on finished reports."""
