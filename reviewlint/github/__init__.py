"""The GitHub Action, and publishing to pull requests."""
