"""Frozen records, errors, limits and secret masking."""
