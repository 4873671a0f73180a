"""The instruction files that a team already keeps for its coding agents and reviewers."""
