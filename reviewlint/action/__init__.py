"""The GitHub Action: its event, inputs, files and one review."""
