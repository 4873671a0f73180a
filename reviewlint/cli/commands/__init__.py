"""A module for each command. Each parses its options, calls below, and prints."""
