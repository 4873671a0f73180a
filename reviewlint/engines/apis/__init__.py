"""Engines that are HTTP APIs."""
