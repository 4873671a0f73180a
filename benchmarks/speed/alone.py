"""Start-up, the cost of an edit, `scan` beside semgrep, and growth from large to huge."""

import json
import random
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.speed.against_ocr import CHECK, RANGE
from benchmarks.speed.meter import Meter
from benchmarks.speed.tools import (
    HOME,
    PYTHON,
    REVIEWLINT,
    SEMGREP,
    install_semgrep,
    peak_megabytes,
    row,
    side_by_side,
    timed,
)
from benchmarks.speed.workloads import git, workload

_EDITS = 120
_COMMIT = (
    "-c",
    "user.name=Bench",
    "-c",
    "user.email=bench@example.invalid",
    "commit",
    "-qm",
    "Edit",
)


def startup() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        repository = Path(shutil.copytree(workload(HOME, "small"), Path(scratch, "small")))
        git(repository, "reset", "-q", "--soft", "old")
        git(repository, "reset", "-q", "requests/__version__.py")
        check = partial(timed, (REVIEWLINT, "check", "--staged"), repository)
        cached = partial(check, Meter())
        cached()
        bare, builtin, model = side_by_side(
            31, partial(timed, (PYTHON, "-c", "pass"), repository), check, cached
        )
    row("`check --staged`, three files, `builtin`", builtin * 1000, bare * 1000, 14, " ms")
    row("The same, a fully cached model review", model * 1000, bare * 1000, 14, " ms")


def edits() -> None:
    """Edit, add or remove one file of the large change, each time from the same first run."""
    meter, rng, costs = Meter(), random.Random(1), []
    with tempfile.TemporaryDirectory() as scratch:
        repository = Path(scratch, "large")
        git(Path(scratch), "clone", "-q", str(workload(HOME, "large")), "large")
        check = partial(timed, (*CHECK, "--to", "HEAD"), repository, meter)
        first = meter.reset()
        paths = [
            f["path"] for f in json.loads(check().output)["files"] if f["status"] == "reviewed"
        ]
        memory = repository / ".git/reviewlint"
        after_first = shutil.copytree(memory, Path(scratch, "memory"))
        present = [path for path in paths if (repository / path).exists()]
        for number, path in enumerate(rng.sample(present, _EDITS)):
            file = repository / path
            lines = file.read_bytes().split(b"\n")
            added = [b"edited_%d = %d" % (number, n) for n in range(rng.randrange(1, 20))]
            if number % 3 == 0:
                at = rng.randrange(len(lines))
                file.write_bytes(b"\n".join([*lines[:at], *added, *lines[at:]]))
            elif number % 3 == 1:
                file.with_name(f"{file.stem}_{number}.py").write_bytes(b"\n".join(added * 5))
            else:
                git(repository, "restore", "--source=old", path)
            git(repository, "add", "--all")
            git(repository, *_COMMIT)
            reading = meter.reset()
            check()
            costs.append(reading.tokens)
            if number % 3 < 2 and not any(added[-1].decode() in sent for sent in reading.prompts):
                sys.exit(f"The edit of {path} was not sent.")
            # Otherwise a later run would remember this edit, and review its undoing.
            shutil.rmtree(memory)
            shutil.copytree(after_first, memory)
            git(repository, "reset", "-q", "--hard", "new")
    row("Tokens after one edit of large, median", median(costs), first.tokens, None, "")
    row("The same, 95th percentile", sorted(costs)[_EDITS * 95 // 100 - 1], first.tokens, 0.1, "")


def scan() -> None:
    install_semgrep()
    repository = workload(HOME, "large")
    listing = timed((REVIEWLINT, "rules", "check", "any.py", "-f", "json"), repository).output
    count = sum(rule["kind"] != "prose" for rule in json.loads(listing)["rules"])
    # As many plain call patterns as reviewlint has rules for a Python file.
    calls = [
        f"{m}.{f}(...)"
        for m in ("os", "subprocess", "pickle", "json", "re")
        for f in ("run", "load", "loads", "system", "call", "compile", "remove", "match")
    ]
    rules = [
        {
            "id": f"r{n}",
            "pattern": call,
            "message": "m",
            "languages": ["python"],
            "severity": "INFO",
        }
        for n, call in enumerate(calls[:count])
    ]
    (HOME / "semgrep-rules.json").write_text(json.dumps({"rules": rules}))
    offline = ("--metrics=off", "--disable-version-check", "--quiet", "--json")
    commands = (
        (REVIEWLINT, "scan", "--exclude", "**/*.po", "-f", "json"),
        (SEMGREP, "scan", "--config", HOME / "semgrep-rules.json", *offline, "--exclude", "*.po"),
    )
    ours, theirs = side_by_side(3, *(partial(timed, command, repository) for command in commands))
    row(f"`scan` of Django, beside semgrep with {len(rules)} rules", ours, theirs, 0.12, " s")


def growth() -> None:
    sizes = workload(HOME, "huge"), workload(HOME, "large")
    for label, command, meter in (
        ("`preview`", (REVIEWLINT, "preview", *RANGE), None),
        ("`check` with `builtin`", CHECK, None),
        ("`check` with an instant model", (*CHECK, "--no-cache"), Meter()),
    ):
        huge, large = side_by_side(3, *(partial(timed, command, size, meter) for size in sizes))
        row(f"Huge against large, {label}", huge, large, 10, " s")
        row(
            f"Peak memory on huge, {label}",
            peak_megabytes(command, sizes[0], meter),
            300,
            1,
            " MB",
        )
