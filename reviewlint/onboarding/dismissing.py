"""Write a dismissal into its file, or take one out."""

from bisect import bisect
from collections.abc import Collection, Sequence
from pathlib import Path

import tomlkit

from reviewlint.core.known import DISMISSALS_FILE, KnownFinding
from reviewlint.core.tree import DiskTree
from reviewlint.onboarding.toml_files import edited_toml
from reviewlint.policy.dismissals import dismissals_in

_HEADER = "# Findings that the team has overruled. See `reviewlint dismiss --help`.\n\n"


def record_dismissals(root: Path, added: Sequence[KnownFinding], undone: Collection[str]) -> None:
    """`undone` are ids. Entries stay in the order of their paths, so that branches merge."""
    entries = list(dismissals_in(DiskTree(root, here=root)))
    gone = {*undone, *(known.id for known in added)}
    with edited_toml(root / DISMISSALS_FILE, _HEADER) as document:
        key = next(iter(document), "dismissed")
        tables = document.get(key, tomlkit.aot())
        for at in reversed(range(len(entries))):
            if entries[at].id in gone:
                del entries[at], tables[at]
        for known in added:
            at = bisect(entries, known.position, key=lambda one: one.position)
            entries.insert(at, known)
            tables.insert(at, tomlkit.item(known.as_table))
        if key not in document:
            document[key] = tables
