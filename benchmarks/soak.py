"""Review with a model that fails at random: `python -m benchmarks.soak [RUNS]`.

No run may exit 0 or 1 with a line that no usable reply covered, print a traceback, or leave a
process or a temporary file behind.
"""

import json
import random
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from tests.support.command import Command
from tests.support.model import CUT, DROP, HANG, TRICKLE, Asked, Http, Model, Say, finding, lookup
from tests.support.repos import many_lines, start

FILES = {f"pkg{n % 2}/m{n}.py": many_lines(f"m{n}", 30) for n in range(5)}
NOW = {"Retry-After": 0}
FAULTS = [
    *(CUT, DROP, HANG, TRICKLE, "Looks fine.", "", "{}", '{"findings": [{"content"', "\0\ud800"),
    *({"findings": "none"}, {"findings": [None]}, {"findings": [finding(severity=3)]}),
    *(Say('{"findings": []}', stop="length"), Say('{"findings": []}', stop="content_filter")),
    *(Http(status, headers=NOW) for status in (400, 401, 404, 408, 413, 429, 500, 502, 529)),
    *(Http(200, body) for body in (b"\xff\xfe<", [], {"choices": [{}]}, {"error": "oops"})),
]


def odd_but_usable(rng: random.Random, asked: Asked) -> dict[str, object]:
    if asked.kind == "verdicts":
        verdict = {"id": rng.randrange(1, 9), "verdict": "dismiss", "reason": "no"}
        return {"verdicts": [verdict] * rng.randrange(3)}
    paths = [*FILES, "../../etc/passwd", "/dev/zero", "invented.py", "", None, "\0", "pkg0"]
    quotes = ["m1_3 = compute(3, limit=4)", "compute", "-", "", None, "nowhere", "\n\n"]
    findings = [
        finding(
            rng.choice(paths),
            rng.choice(quotes),
            start_line=rng.choice([-1, 0, 4, 10**12, "x", None]),
            suggestion_code=rng.choice(quotes),
            severity=rng.choice(["high", "low"]),
        )
        for _ in range(rng.choice([0, 0, 1, 3]))
    ]
    kinds, queries = ("definition", "references", "search", "read"), ("compute", "(*", "", None)
    lookups = [
        lookup(
            rng.choice(kinds), rng.choice(queries), path=rng.choice(paths), lines=rng.choice(quotes)
        )
        for _ in range(rng.choice([0, 0, 3]))
    ]
    return {"findings": findings, "lookups": lookups}


def soak_once(seed: int) -> int:
    """Return the exit code, after checking it."""
    options = random.Random(seed)
    fault_rate = options.choice([0.05, 0.2, 0.6])
    answered: set[str] = set()
    attempts: Counter[str] = Counter()

    def script(asked: Asked) -> object:
        # Seeded by the request, since the order in which requests arrive varies.
        attempts[asked.text] += 1
        rng = random.Random(f"{seed} {attempts[asked.text]} {asked.text}")
        if rng.random() < fault_rate:
            return rng.choice(FAULTS)
        if asked.kind == "findings":
            answered.update(re.findall(r"(?m)^\d+\+(.*)", asked.prompt))
        return odd_but_usable(rng, asked)

    with tempfile.TemporaryDirectory() as scratch:
        repo, model = start(Path(scratch), {}), Model()
        repo.write(FILES)
        run, model.script = Command(Path(scratch), repo.root), script
        result = run.json(
            *("check", "--timeout", 1, "--max-tokens", 2500),
            *("--engine", options.choice(["openai", "anthropic"])),
            *("--effort", options.choice(["low", "medium", "high"])),
            env=model.env,
            own_process=True,
        )
        model.close()
        report = json.loads(result.out)
        reviewed = [file["path"] for file in report["files"] if file["status"] == "reviewed"]
        assert result.code in ((0, 1) if len(reviewed) == len(FILES) else (3,)), seed
        assert all(answered.issuperset(FILES[path].splitlines()) for path in reviewed), seed
        assert all(
            f["path"] in (None, *FILES) and 0 <= f["end_line"] <= 30 for f in report["findings"]
        ), seed
        assert not any(run.temp.iterdir()), seed
        assert not [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(repo.root)], (
            seed
        )
    return result.code


if __name__ == "__main__":
    with ThreadPoolExecutor(4) as pool:
        codes = Counter(pool.map(soak_once, range(int(sys.argv[1]) if sys.argv[1:] else 1000)))
    print(f"{codes.total()} runs passed; by exit code: {dict(sorted(codes.items()))}")
