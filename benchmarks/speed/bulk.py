"""The other commands with 10,000 findings, against 1,000: a ratio near 100 would be quadratic."""

import json
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.speed.meter import Meter
from benchmarks.speed.tools import REVIEWLINT, install_first_release, row, side_by_side, timed
from benchmarks.speed.workloads import git

_FORMATS = ("text", "json", "sarif", "github", "markdown", "gitlab")
_CHECK = ("check", "--staged", "-f", "json")
_DEFECT = '    os.system(f"ls {{name}} {}")'


def commands() -> None:
    for shape, per_file in (("one a file", 1), ("all in one file", 10**6)):
        large, small = (_time_all(findings, per_file) for findings in (10_000, 1000))
        for label in large:
            row(f"{label}, {shape}", large[label], small[label], None, " s")
    with tempfile.TemporaryDirectory() as scratch:
        _build(root := Path(scratch, "repository"), 10_000, 1)
        checks = ((program, *_CHECK) for program in (REVIEWLINT, install_first_release()))
        ours, first = side_by_side(3, *(partial(timed, check, root) for check in checks))
    row("`check` of 10,000 files with a pattern hit each, against 0.1.0", ours, first, 0.25, " s")


def _time_all(findings: int, per_file: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "repository")
        _build(root, findings, per_file)
        seconds = {}

        def measure(label: str, *args: object, meter: Meter | None = None) -> str:
            timing = timed((REVIEWLINT, *args), root, meter)
            seconds[label] = timing.seconds
            return timing.output

        report = json.loads(measure("`check`", *_CHECK))
        assert len(report["findings"]) == findings
        for finding in report["findings"]:
            finding["suggestion_code"] = "    pass"
        Path(scratch, "a.json").write_text(json.dumps(report))
        for name in _FORMATS:
            Path(scratch, f"out.{name}").write_text(
                measure(f"Format `{name}`", "merge", "../a.json", "-f", name)
            )
        measure("`--sarif-in`", *_CHECK, "--sarif-in", "../out.sarif")
        for shard in "21":
            measure("`--shard`", *_CHECK, "--shard", f"{shard}/2", "-o", f"../shard{shard}.json")
        measure("`merge`", "merge", "../shard1.json", "../shard2.json")
        meter = Meter()
        meter.reset(with_findings=True)
        measure("`--effort high`", *_CHECK, "--effort", "high", "--budget", 10**8, meter=meter)
        for file in root.glob("*/*.py"):
            file.write_text(f"import sys\n{file.read_text()}")
        measure(
            "`scan --baseline`", "scan", "--baseline", "../a.json", "-f", "json", "-o", "../b.json"
        )
        measure("`compare`", "compare", "../a.json", "../b.json")
        assert measure("`fix`", "fix", "../a.json").count("fixed") == findings
        return seconds


def _build(root: Path, findings: int, per_file: int) -> None:
    root.mkdir()
    git(root, "init", "-q")
    for start in range(0, findings, per_file):
        numbers = range(start, min(findings, start + per_file))
        body = "".join(f"\n\ndef run_{n}(name):\n{_DEFECT.format(n)}\n" for n in numbers)
        file = root / f"package{start % 100}" / f"module{start}.py"
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"import os\n{body}")
    git(root, "add", "--all")
