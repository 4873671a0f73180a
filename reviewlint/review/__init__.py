"""The pipeline: from a request through a plan to a report."""
