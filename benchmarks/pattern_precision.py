"""Run the built-in rules over directories, and tabulate lines and hits.

Usage: python benchmarks/pattern_precision.py DIRECTORY...
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

SEVERITIES = ("critical", "high", "medium", "low")
SCAN = ("scan", "--engine", "builtin", "--format", "json", "--fail-on", "never")


def scan(directory: Path) -> Any:
    program = Path(sys.executable).with_name("reviewlint")
    result = subprocess.run([program, *SCAN], cwd=directory, capture_output=True, check=False)
    if result.returncode:
        sys.exit(f"{directory}: {result.stderr.decode(errors='replace')}")
    return json.loads(result.stdout)


def main(directories: list[Path]) -> None:
    rows, hits = [], []
    for directory in directories:
        report = scan(directory)
        reviewed = [file["path"] for file in report["files"] if file["status"] == "reviewed"]
        lines = sum((directory / path).read_bytes().count(b"\n") for path in reviewed)
        counts = Counter(finding["severity"] for finding in report["findings"])
        rows.append((directory.name, [lines, *(counts[severity] for severity in SEVERITIES)]))
        hits += [
            f"{hit['severity']} {hit['rule_id']} {directory / hit['path']}:{hit['start_line']}"
            for hit in report["findings"]
        ]
    totals = [sum(column) for column in zip(*(numbers for _, numbers in rows), strict=True)]
    print("| Project | Lines |", " | ".join(SEVERITIES), "|\n|---|--:|--:|--:|--:|--:|")
    for name, numbers in [*rows, ("Total", totals)]:
        print(f"| {name} |", " | ".join(f"{number:,}" for number in numbers), "|")
    print("", *sorted(hits), sep="\n")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main([Path(argument) for argument in sys.argv[1:]])
