"""Asking a model: one session's cache, budget, deadline, retries and reply contracts."""
