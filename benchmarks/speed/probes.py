"""Check that the changed lines of a diff reach the model."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

MIN_PROBE_LENGTH = 12
GUTTER = re.compile(r"[^a-z]*")


class Probe(NamedTuple):
    path: str
    sign: str
    text: str


class Probes:
    """Changed lines that occur once in a diff, so seeing one proves it was sent."""

    def __init__(self, diff: str) -> None:
        lines: list[Probe] = []
        path, in_hunk = "", False
        for line in diff.split("\n"):
            if line.startswith("diff --git "):
                path, in_hunk = line.rpartition(" b/")[2], False
            elif line.startswith("@@"):
                in_hunk = True
            elif in_hunk:
                lines.append(Probe(path, line[:1], line[1:].strip()))
        counts = Counter(probe.text for probe in lines)
        self.all = {
            probe
            for probe in lines
            if probe.sign in ("+", "-")
            and counts[probe.text] == 1
            and len(probe.text) >= MIN_PROBE_LENGTH
        }
        self._by_suffix: defaultdict[str, list[Probe]] = defaultdict(list)
        for probe in self.all:
            self._by_suffix[probe.text[-MIN_PROBE_LENGTH:]].append(probe)

    def seen_in(self, prompt: str) -> set[Probe]:
        """Match whole lines, allowing a gutter of line numbers and diff markers."""
        return {
            probe
            for line in map(str.rstrip, prompt.split("\n"))
            for probe in self._by_suffix.get(line[-MIN_PROBE_LENGTH:], ())
            if line.endswith(probe.text) and GUTTER.fullmatch(line[: -len(probe.text)])
        }
