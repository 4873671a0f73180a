"""Publishing a report to a pull request, on any forge."""
