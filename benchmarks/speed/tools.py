"""Install the tools under .tools/bench, and time them with an empty environment."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.speed.meter import Meter

CHECKOUT = Path(__file__).parents[2]
HOME = CHECKOUT / ".tools" / "bench"
PYTHON = HOME / "reviewlint/bin/python"
REVIEWLINT = HOME / "reviewlint/bin/reviewlint"
SEMGREP = HOME / "semgrep/bin/semgrep"
FIRST_RELEASE = "66f553a"
OCR_VERSION = "1.12.4"
SEMGREP_VERSION = "1.190.0"

Command = Sequence[object]


class Timing(NamedTuple):
    seconds: float
    output: str


def install_reviewlint() -> None:
    """From a wheel, as users get it: a checkout parses its built-in rules on every run."""
    _pip_install("reviewlint", str(CHECKOUT))


def install_first_release() -> Path:
    if not (HOME / "first").exists():
        _pip_install("first", f"git+{CHECKOUT.as_uri()}@{FIRST_RELEASE}")
    return HOME / "first/bin/reviewlint"


def install_semgrep() -> None:
    if not SEMGREP.exists():
        _pip_install("semgrep", f"semgrep=={SEMGREP_VERSION}")


def install_ocr() -> Path:
    """Return its native binary, which starts faster than its npm launcher."""
    if not (HOME / "ocr").exists():
        package = f"@alibaba-group/open-code-review@{OCR_VERSION}"
        options = ["--prefix", str(HOME / "ocr"), "--no-package-lock", "--ignore-scripts"]
        subprocess.run(["npm", "install", *options, package], check=True)
    version = subprocess.check_output(["git", "--version"], text=True)
    if list(map(int, re.findall(r"\d+", version)[:2])) < [2, 41] and not (HOME / "git").exists():
        if not shutil.which("micromamba"):
            sys.exit("Open Code Review needs git 2.41 or later. Install that, or micromamba.")
        create = ["micromamba", "create", "-yq", "-p", str(HOME / "git"), "-c", "conda-forge"]
        subprocess.run([*create, "git"], check=True)
    return next((HOME / "ocr/node_modules/@alibaba-group").glob("ocr-*/bin/opencodereview"))


def timed(
    command: Command, cwd: Path, meter: Meter | None = None, stdin: bytes = b"", /, **variables: str
) -> Timing:
    """With a meter, both review tools use it as their model."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile() as output:
        path = os.pathsep.join([str(HOME / "git/bin"), str(SEMGREP.parent), os.environ["PATH"]])
        env = {"PATH": path, "HOME": home, "OCR_NO_UPDATE": "1", **variables}
        if meter:
            env |= {"OCR_LLM_PROTOCOL": "openai", "OCR_LLM_URL": meter.url}
            env |= {"OCR_LLM_TOKEN": "dummy", "OCR_LLM_MODEL": "meter"}
            env |= {"REVIEWLINT_ENGINE": "openai", "REVIEWLINT_MODEL": "meter"}
            env |= {"REVIEWLINT_BASE_URL": meter.url}
        errors = Path(home, "errors")
        with errors.open("wb") as stderr:
            started = time.perf_counter()
            process = subprocess.run(
                [*map(str, command)], cwd=cwd, env=env, input=stdin, stdout=output, stderr=stderr
            )
            seconds = time.perf_counter() - started
        if process.returncode not in (0, 1):
            sys.exit(f"{command} exited {process.returncode}: {errors.read_text()[-2000:]}")
        output.seek(0)
        return Timing(seconds, output.read().decode())


def peak_megabytes(command: Command, cwd: Path, meter: Meter | None) -> float:
    """Of the largest process. A child starts at its parent's size, so a small one launches it."""
    launcher = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(timed((PYTHON, "-c", launcher, *command), cwd, meter).output) / 1024


def side_by_side(repeats: int, *runs: Callable[[], Timing]) -> list[float]:
    """Median seconds of each. They take turns, so that a busy moment hits them alike."""
    rounds = [[run().seconds for run in runs] for _ in range(repeats)]
    return [median(seconds) for seconds in zip(*rounds, strict=True)]


def row(measure: str, ours: float, theirs: float, target: float | None, unit: str) -> None:
    """Print one line of a Markdown table."""
    shown = [f"{value:,.0f}" if value >= 100 else f"{value:.3g}" for value in (ours, theirs)]
    verdict = "" if target is None else f"{target:g}" + " (missed)" * (ours / theirs > target)
    cells = (measure, *(f"{value}{unit}" for value in shown), f"{ours / theirs:.2f}", verdict)
    print(f"| {' | '.join(cells)} |", flush=True)


def _pip_install(name: str, requirement: str) -> None:
    subprocess.run([sys.executable, "-m", "venv", HOME / name], check=True)
    subprocess.run([HOME / name / "bin/pip", "install", "--quiet", requirement], check=True)
