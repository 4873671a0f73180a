"""Engines turn a request into a reply, and nothing more."""
