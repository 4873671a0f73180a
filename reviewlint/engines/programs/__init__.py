"""Engines that are programs: coding agents' CLIs, and the user's own command."""
