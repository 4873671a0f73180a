"""The files that `init` writes or edits."""
