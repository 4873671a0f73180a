"""Marks for the tests that are about one forge alone."""

import pytest

from tests.forges.lab import Lab
from tests.github.hub import Hub

on_github = pytest.mark.parametrize("forge", [Hub], ids=["github"], indirect=True)
on_gitlab = pytest.mark.parametrize("forge", [Lab], ids=["gitlab"], indirect=True)
