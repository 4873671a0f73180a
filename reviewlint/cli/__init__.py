"""The commands, and the one place that maps outcomes to exit codes."""
