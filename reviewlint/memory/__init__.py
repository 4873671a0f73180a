"""Reviewed code is remembered by content, so that only what is new is paid for."""
