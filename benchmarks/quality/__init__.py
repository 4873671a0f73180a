"""Measure review quality on labelled pull requests: build, review, judge, score."""
