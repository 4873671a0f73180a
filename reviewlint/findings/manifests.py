"""How two runs differ in what they reviewed, and how."""

from reviewlint.core.report import Manifest
from reviewlint.core.text import named_files

_MUST_AGREE = {
    "engine": "engine",
    "model": "model",
    "effort": "effort",
    "profile": "profile",
    "profile_hash": "profile",
    "rules_hash": "rules",
    "background_hash": "background",
    "tool_version": "reviewlint version",
}


def differences(before: Manifest, now: Manifest) -> list[str]:
    """What keeps two runs from being parts of one review."""
    found = {name for key, name in _MUST_AGREE.items() if getattr(before, key) != getattr(now, key)}
    if edited := edited_files(before.content, now.content):
        found.add(f"content ({named_files(edited)})")
    elif before.base != now.base:
        found.add("base commit")
    return sorted(found)


def edited_files(before: dict[str, str], now: dict[str, str]) -> list[str]:
    return sorted({path for path, _ in before.items() ^ now.items()})
