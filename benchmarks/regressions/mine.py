"""Finds commits that a later message blames, and controls that none mentions."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from click import ClickException

from benchmarks.regressions.cases import Case, digest
from benchmarks.regressions.git import git

_SIZES = range(10, 401)
_REFERENCE = re.compile(r"(?:#|/pull/|\bgh-|\bPR )(\d+)\b|\b([0-9a-f]{7})[0-9a-f]{0,33}\b")
_BLAME = re.compile(
    r"\bfixes:\s+(?:commit\s+)?[0-9a-f]{7,40}\b"
    r"|\b(?:regress(?:ion|ions|ed)|introduced|broken?|caused)\b(?:[^.]|\.\S){0,40}?"
    rf"\b(?:in|by|from|since|with|after|of)\b(?:[^.]|\.\S){{0,60}}?(?:{_REFERENCE.pattern})",
    re.IGNORECASE,
)
_REVERT = re.compile(r"\breverts (?:commit )?\S+", re.IGNORECASE)
_BUG = re.compile(r"\b(?:regress|bug|broke|break|crash|panic|hang|deadlock|leak)", re.IGNORECASE)
_OWN_PULL = re.compile(
    r"\A.*\(#(\d+)\)$|\A(?:Merge pull request|Auto merge of) #(\d+)|^PR-URL: \S+/(\d+)$", re.M
)
_SOURCE = re.compile(r"\.(?:c|cc|cpp|cs|go|h|hpp|java|js|jsx|kt|php|py|rb|rs|ts|tsx)$")
_NOT_PRODUCT = re.compile(r"(?:^|[/_.-])(?:tests?|testsuite|spec|docs?|examples?|vendor)[/_.]")


class Commit(NamedTuple):
    sha: str
    parents: str
    date: str
    message: str

    @property
    def keys(self) -> set[str]:
        """What other messages may call it: a short id, or its pull request."""
        return {self.sha[:7], *(f"#{''.join(own)}" for own in _OWN_PULL.findall(self.message))}


def mine(clone: Path, since: str, seed: int, controls: int, survived: int = 0) -> list[Case]:
    """Candidates in seeded order. Whether a blame is for a defect takes reading."""
    history = _history(clone, since, "--topo-order")
    blames = list(_blames(history))
    soon_found = {culprit for culprit, fix in blames if _days_between(culprit, fix) < survived}
    lasting = (pair for pair in blames if not survived or pair[0] not in soon_found)
    bugs = [case for pair in lasting if (case := _case(clone, *pair))]
    bugs.sort(key=lambda case: digest(seed, case.head))
    unmentioned = _unmentioned(clone, history, since, seed)
    chosen = []
    for bug in (bugs * controls)[:controls]:
        similar = (c for c in unmentioned if 0.5 <= c.changed_lines / bug.changed_lines <= 2)
        if control := next(similar, None):
            chosen.append(control)
    return bugs + chosen


def _history(clone: Path, since: str, order: str) -> list[Commit]:
    log = git(clone, "log", "-z", order, f"--since={since}", "--format=%H%n%P%n%cs%n%B")
    return [Commit(*entry.split("\n", 3)) for entry in log.split("\0") if entry]


def _days_between(earlier: Commit, later: Commit) -> int:
    return (date.fromisoformat(later.date) - date.fromisoformat(earlier.date)).days


def _references(text: str) -> list[str]:
    return [sha or f"#{pull}" for pull, sha in _REFERENCE.findall(text)]


def _blames(history: list[Commit]) -> Iterator[tuple[Commit, Commit]]:
    """Each blamed commit, and every later one that blames it."""
    earlier: dict[str, Commit] = {}
    for commit in reversed(history):
        claims = [match[0] for match in _BLAME.finditer(commit.message)]
        if _BUG.search(commit.message):
            claims += _REVERT.findall(commit.message)
        blamed = {earlier[key] for key in _references(" ".join(claims)) if key in earlier}
        yield from ((culprit, commit) for culprit in sorted(blamed))
        earlier |= dict.fromkeys(commit.keys, commit)


def _unmentioned(clone: Path, history: list[Commit], since: str, seed: int) -> Iterator[Case]:
    mentions = defaultdict(set)
    for commit in history:
        for key in _references(commit.message):
            mentions[key].add(commit.sha)
    mainline = _history(clone, since, "--first-parent")
    for commit in sorted(mainline, key=lambda commit: digest(seed, commit.sha)):
        if _days_between(commit, mainline[0]) >= 365 and (case := _case(clone, commit, None)):
            # A merge is mentioned if any of the commits that it brought is.
            own = set(git(clone, "rev-list", f"{case.base}..{case.head}").split())
            if all(mentions[key] <= own for key in commit.keys | {sha[:7] for sha in own}):
                yield case


def _case(clone: Path, commit: Commit, fix: Commit | None) -> Case | None:
    """None unless the commit is of a reviewable size, and changes the product's code."""
    if not commit.parents:
        return None
    base = commit.parents.split()[0]
    try:
        numstat = git(clone, "diff", "--numstat", "--no-renames", base, commit.sha)
    except ClickException:
        return None  # A partial clone lacks one of its files.
    rows = [line.split("\t") for line in numstat.splitlines()]
    size = sum(int(count) for row in rows for count in row[:2] if count != "-")
    paths = tuple(p for _, _, p in rows if _SOURCE.search(p) and not _NOT_PRODUCT.search(p))
    if size not in _SIZES or not paths:
        return None
    return Case(
        id=f"{clone.name.rpartition('+')[2]}-{commit.sha[:8]}",
        repo=clone.name.replace("+", "/"),
        kind="buggy" if fix else "control",
        base=base,
        head=commit.sha,
        date=commit.date,
        changed_lines=size,
        fix=fix.sha if fix else None,
        paths=paths,
    )
