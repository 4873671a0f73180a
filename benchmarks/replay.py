"""Replay real history with the built-in rules: `python -m benchmarks.replay REPO...`.

Each first-parent commit is checked with the installed command. A project's maintainers accepted
these commits, so every block needs reading, and so does a masked line that held no secret.
"""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reviewlint.core.secrets import mask_versions

CHECK = ("check", "--engine", "builtin", "--format", "json", "--commit")
WHOLE_FILE_DIFF = ("diff", "--find-renames", "--unified=9999999", "--no-color", "--no-ext-diff")
LISTED_LENGTH = 240


@dataclass
class Replay:
    repository: Path
    commits: list[str]
    changed_lines: int = 0
    crashes: list[str] = field(default_factory=list)
    blocks: list[str] = field(default_factory=list)
    masked: list[str] = field(default_factory=list)


def git(repository: Path, *arguments: str) -> str:
    command = ["git", "--literal-pathspecs", "-c", "core.quotePath=false", *arguments]
    return subprocess.check_output(command, cwd=repository).decode(errors="replace")


def replay(repository: Path, count: int) -> Replay:
    commits = git(repository, "rev-list", "--first-parent", f"--max-count={count}", "HEAD").split()
    result = Replay(repository, commits)
    program = Path(sys.executable).with_name("reviewlint")
    for commit in commits:
        place = f"{repository.name} {commit[:10]}"
        done = subprocess.run(
            [program, *CHECK, commit], cwd=repository, capture_output=True, check=False
        )
        # An uncaught exception exits with 1 too, but leaves no report.
        if done.returncode not in (0, 1) or not done.stdout:
            said = " ".join(done.stderr.decode(errors="replace").split())
            result.crashes.append(f"{place} exit {done.returncode}: {said[-LISTED_LENGTH:]}")
            continue
        report = json.loads(done.stdout)
        result.blocks += [
            f"{place} {finding['path']}:{finding['start_line']} {finding['rule_id']}"
            for finding in report["findings"]
            if finding["gates"]
        ]
        for path, line, is_masked in changed_lines(repository, report):
            result.changed_lines += 1
            if is_masked:
                result.masked.append(f"{place} {path}: {line.strip()[:LISTED_LENGTH]}")
    return result


def changed_lines(repository: Path, report: Any) -> Iterator[tuple[str, str, bool]]:
    """Added and removed lines of the files that a model would read, and whether each is masked."""
    head = report["manifest"]["head"]
    base = report["manifest"]["base"] or git(repository, "hash-object", "-t", "tree", "/dev/null")
    for file in report["files"]:
        if file["status"] != "reviewed":
            continue
        paths = filter(None, (file["old_path"], file["path"]))
        diff = git(repository, *WHOLE_FILE_DIFF, base.strip(), head, "--", *paths)
        rows = re.split(r"(?m)^@@ .*\n", diff, maxsplit=1)[-1].split("\n")
        sides = [[row for row in rows if row.startswith((" ", sign))] for sign in "+-"]
        masked = mask_versions(*("\n".join(row[1:] for row in side) for side in sides))
        for side, text in zip(sides, masked, strict=True):
            for row, shown in zip(side, text.split("\n"), strict=False):
                if row[0] != " ":
                    yield file["path"], row[1:], shown != row[1:]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", metavar="REPO", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=500, help="how many, counting back")
    parser.add_argument("--list-masked", action="store_true", help="print those lines, unmasked")
    options = parser.parse_args()
    results = [replay(path.resolve(), options.commits) for path in options.repositories]
    print("| Project | Last commit | Commits | Blocks | Crashes | Changed lines | Masked |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for one in results:
        counts = (*map(len, (one.commits, one.blocks, one.crashes)), one.changed_lines)
        cells = " | ".join(f"{number:,}" for number in (*counts, len(one.masked)))
        print(f"| {one.repository.name} | {one.commits[0][:10]} | {cells} |")
    for one in results:
        masked = one.masked if options.list_masked else []
        for title, lines in (("crash", one.crashes), ("block", one.blocks), ("masked", masked)):
            for line in lines:
                print(f"{title}: {line}")
    return int(any(one.crashes for one in results))


if __name__ == "__main__":
    sys.exit(main())
