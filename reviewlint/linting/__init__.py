"""Findings that need no model: pattern rules, secret rules, and other linters' results."""
