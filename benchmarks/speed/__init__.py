"""Speed and cost, beside Open Code Review and semgrep: `make bench`."""
