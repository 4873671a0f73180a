"""Review pushes with a model that fails at random: `python -m benchmarks.soak [SEEDS [FIRST]]`.

No run may exit 0 or 1 with a changed line on which the model never had its last word, print a
traceback, or leave a process or a temporary file behind. The pushes of one seed share a cache.
"""

import random
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil

from reviewlint.review.prompts import LAST_ROUND, NO_LOOKUPS
from tests.support import wire
from tests.support.command import Command
from tests.support.model import (
    CUT,
    DROP,
    HANG,
    TRICKLE,
    Asked,
    Http,
    Model,
    Say,
    finding,
    lookup,
    streamed,
)
from tests.support.repos import Repo, many_lines, start

FILES = {f"pkg{n % 2}/m{n}.py": many_lines(f"m{n}", 30) for n in range(5)}
CLEAN = '{"findings": []}'
NOW = {"Retry-After": 0}
FAULTS = [
    *(CUT, DROP, HANG, TRICKLE, "Looks fine.", "", "{}", '{"findings": [{"content"', "\0\ud800"),
    *({"findings": "none"}, {"findings": [None]}, {"findings": [finding(severity=3)]}),
    *(Say(CLEAN, stop=stop) for stop in ("length", "refusal")),
    *(Http(status, headers=NOW) for status in (400, 401, 404, 408, 413, 429, 500, 502, 529)),
    *(Http(200, body) for body in (b"\xff\xfe<", [], {"choices": [{}]}, {"error": "oops"})),
]
RATE_LIMITS = [
    *(Http(429), Http(429), Http(429, headers=NOW), Http(429, headers=NOW)),
    *(Http(429, headers={"Retry-After": after}) for after in (1, 3600, "soon")),
]
_OVERLOADED = {"type": "overloaded_error", "code": "server_error", "message": "Overloaded"}
_LIMITED = {"type": "rate_limit_error", "code": "rate_limit_exceeded", "message": "Slow down"}
# The engine, the end of its base URL, the format, and how many of its last events end a reply.
APIS = {
    "chat": ("openai", "", wire.chat, 3),
    "responses": ("openai", "/responses", wire.responses, 1),
    "messages": ("anthropic", "", wire.messages, 2),
}


def broken_streams(api: str) -> list[Http]:
    """A clean verdict that is cut off at each event, or in which an error takes the end's place."""
    _, _, speak, closing_events = APIS[api]
    _, events = speak(CLEAN, None, 1000)
    unfinished = events[:-closing_events]
    endings: list[list[object]] = [['{"cut']]
    for error in (_OVERLOADED, _LIMITED):
        if api == "chat":
            endings += [[{"error": error}, "[DONE]"], [{"error": error}, *events[-closing_events:]]]
            endings += [[{"choices": [{"delta": {}, "finish_reason": "error"}]}, "[DONE]"]]
        elif api == "responses":
            failed = {"type": "response.failed", "response": {"status": "failed", "error": error}}
            endings += [[{**error, "type": "error"}], [failed]]
        else:
            endings += [[{"type": "error", "error": error}]]
    return [
        *(streamed(*unfinished[:length]) for length in range(len(unfinished) + 1)),
        *(streamed(*unfinished, *ending) for ending in endings),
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
    if rng.random() < 0.3:
        lookups += [lookup("read", path=rng.choice(list(FILES))), lookup("search", "limit=1")]
    return {"findings": findings, "lookups": lookups}


class Script:
    """Answers at random, and keeps the changed lines that got a final, usable reply."""

    def __init__(self, seed: int, api: str) -> None:
        self._seed = seed
        self._attempts: Counter[str] = Counter()
        refusal = Say(CLEAN, stop="content_filter" if api == "chat" else "refusal")
        self.kinds: list[Sequence[object]] = [[*FAULTS, refusal], broken_streams(api), RATE_LIMITS]
        self.faulty, self.fault_rate = self.kinds, 0.0
        self.answered: set[str] = set()

    def __call__(self, asked: Asked) -> object:
        # Seeded by the request, since the order in which requests arrive varies.
        self._attempts[asked.text] += 1
        rng = random.Random(f"{self._seed} {self._attempts[asked.text]} {asked.text}")
        if rng.random() < self.fault_rate:
            return rng.choice(rng.choice(self.faulty))
        reply = odd_but_usable(rng, asked)
        is_last = LAST_ROUND in asked.messages[-1] or NO_LOOKUPS in asked.system
        if asked.kind == "findings" and (is_last or not reply["lookups"]):
            change = asked.prompt.partition("# Change\n")[2].partition("\n# ")[0]
            self.answered.update(re.findall(r"(?m)^\d*([-+].*)", change))
        return reply


def push(rng: random.Random, repo: Repo, number: int) -> None:
    """Add, replace and remove lines, in a new commit or an amended one. Or else change nothing."""
    for path in rng.sample(list(FILES), rng.choice([0, 1, 1, 3]) if number else len(FILES)):
        file = repo.root / path
        lines = file.read_text().splitlines(keepends=True) if file.exists() else []
        at, added = rng.randrange(len(lines) + 1), rng.choice([0, 1, 30] if number else [30])
        tag = f"{file.stem}_{number}" if lines else file.stem
        lines[at : at + rng.choice([0, 1, 5])] = [many_lines(tag, added)]
        repo.write({path: "".join(lines)})
    repo.stage({})
    amend = ["--amend"] if number and rng.random() < 0.3 else []
    repo.git("commit", "--quiet", "--allow-empty", "--message", "Push", *amend)


def changed_lines(repo: Repo, path: str) -> set[str]:
    hunks = repo.git("diff", "--minimal", "main", "HEAD", "--", path).partition("\n@@")[2]
    return set(re.findall(r"(?m)^[-+].*", hunks))


def soak_once(seed: int) -> list[int]:
    """Return the exit code of each push, after checking it."""
    rng, api, codes = random.Random(seed), list(APIS)[seed % len(APIS)], []
    engine, url_end, _, _ = APIS[api]
    options = (
        *("--from", "main", "--engine", engine, "--timeout", 1, "--deadline", 5),
        *("--max-tokens", rng.choice([2500, 4000, 32_000])),
        *("--effort", rng.choice(["low", "medium", "medium", "high"])),
    )
    with tempfile.TemporaryDirectory() as scratch, closing(Model()) as model:
        repo = start(Path(scratch), dict(list(FILES.items())[:2]))
        repo.git("switch", "--quiet", "--create", "feature")
        run, model.script = Command(Path(scratch), repo.root), (script := Script(seed, api))
        run.env |= model.env | {"REVIEWLINT_BASE_URL": model.url + url_end}
        for number in range(rng.choice([1, 3, 4])):
            push(rng, repo, number)
            script.faulty = rng.choice([script.kinds, *([kind] for kind in script.kinds)])
            script.fault_rate = rng.choice([0.05, 0.05, 0.2, 0.2, 0.6, 1])
            previous = ("--previous", "last") if number and rng.random() < 0.3 else ()
            result = run.json("check", *options, *previous, own_process=True)
            where = f"seed {seed}, push {number}"
            assert result.code in (0, 1, 3), f"{where}: {result.err}"
            reviewed = {path for path, status in result.files.items() if status == "reviewed"}
            assert (result.code == 3) == (reviewed != result.files.keys()), where
            for path in reviewed if result.code == 3 else FILES:
                unread = changed_lines(repo, path) - script.answered
                assert not unread, f"{where}: {unread}"
            for found in result.findings:
                assert found["path"] in (None, *FILES), where
                text = (repo.root / (found["path"] or "README.md")).read_text()
                assert 0 <= found["end_line"] <= max(1, text.count("\n")), where
            assert not any(run.temp.iterdir()), where
            assert all(p.info["cwd"] != str(repo.root) for p in psutil.process_iter(["cwd"])), where
            codes.append(result.code)
    return codes


def main(seeds: int = 1000, first: int = 0) -> None:
    with ThreadPoolExecutor(4) as pool:
        runs = pool.map(soak_once, range(first, first + seeds))
        codes = Counter(code for pushes in runs for code in pushes)
    print(f"{codes.total()} runs of {seeds} seeds passed; by exit code: {sorted(codes.items())}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
