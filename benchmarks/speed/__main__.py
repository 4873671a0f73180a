"""Print the benchmark table. Name sections to run only those."""

import argparse
from pathlib import Path

from benchmarks.speed import against_ocr, alone, bulk, interfaces
from benchmarks.speed.tools import install_reviewlint

SECTIONS = {
    "preview": against_ocr.previews,
    "review": lambda: against_ocr.reviews(arguments.repeats),
    "edits": alone.edits,
    "startup": alone.startup,
    "scan": alone.scan,
    "growth": alone.growth,
    "bulk": bulk.commands,
    "ways": interfaces.ways_in,
    "forges": interfaces.forges,
    "heuristics": interfaces.heuristics,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
parser.add_argument(
    "--repository",
    type=Path,
    action="append",
    default=[],
    help="instead, compare the tools on a repository of your own, from its tag `old` to `new`",
)
parser.add_argument("--repeats", type=int, default=3, help="runs of each review (default: 3)")
arguments: argparse.Namespace = parser.parse_args()
if unknown := set(arguments.sections) - SECTIONS.keys():
    parser.error(f"unknown section: {', '.join(unknown)}")
install_reviewlint()
print("| Measure | reviewlint | Against | Ratio | Target |\n|---|--:|--:|--:|--:|")
against_ocr.repositories(arguments.repository, arguments.repeats)
for repository in arguments.repository:
    interfaces.compare_ways_in(repository.name, repository.resolve())
for section in arguments.sections or ([] if arguments.repository else SECTIONS):
    SECTIONS[section]()
