"""Time 100 groups against a token bucket: `python -m benchmarks.pacing`."""

import tempfile
import time
from pathlib import Path

from tests.support.command import Command
from tests.support.model import Model
from tests.support.pacing import Bucket
from tests.support.repos import many_lines, start

# A limit of 200,000 tokens a minute and answers that take 20 s, with time running 10 times as fast.
_PER_SECOND, _BUCKET_SECONDS, _LATENCY = 200_000 / 6, 6, 2.0

print(
    "| Retry-After | Groups | Refusals | Wall | Least possible | Ratio |\n|---|--:|--:|--:|--:|--:|"
)
for says_when in (True, False):
    with tempfile.TemporaryDirectory() as scratch:
        repo, model = start(Path(scratch), {}), Model()
        repo.write({f"d{n:03}/a.py": many_lines(f"d{n}", 800) for n in range(100)})
        model.script = bucket = Bucket(_PER_SECOND, _BUCKET_SECONDS, says_when, _LATENCY)
        run, started = Command(Path(scratch), repo.root), time.monotonic()
        result = run("check", "--budget", 10**7, env=model.env, own_process=True)
        seconds = time.monotonic() - started
        model.close()
    assert result.code == 0, result.out
    least = (bucket.tokens - bucket.capacity) / _PER_SECOND + _LATENCY
    cells = ("yes" if says_when else "no", bucket.served, len(model.requests) - bucket.served)
    times = (f"{seconds:.1f} s", f"{least:.1f} s", f"{seconds / least:.2f}")
    print(f"| {' | '.join(map(str, (*cells, *times)))} |")
