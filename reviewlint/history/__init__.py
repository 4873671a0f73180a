"""Stored reports, related to each other and to the repository as it is now."""
