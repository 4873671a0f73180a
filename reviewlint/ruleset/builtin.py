"""The rules and review profiles that ship with reviewlint."""

import re
from functools import cache
from pathlib import Path

import msgspec

from reviewlint.core.text import decode
from reviewlint.ruleset.records import Rule

_PACKAGE = Path(__file__).parent.parent
_PACKAGED = _PACKAGE / "_builtin_rules"
# A wheel holds the patterns as JSON; a checkout reads the YAML that they are written in.
_IN_WHEEL = _PACKAGED.is_dir()
_DIRECTORY = _PACKAGED if _IN_WHEEL else _PACKAGE.parent / "rules"
_PATTERN_SUFFIX = ".json" if _IN_WHEEL else ".yaml"
# Languages that share another's file of patterns.
_FAMILIES = {"typescript": "javascript", "tsx": "javascript", "cpp": "c"}


class _Pattern(Rule, frozen=True, kw_only=True, forbid_unknown_fields=True):
    # For keywords that prose has too: an expression that every file with a match also matches.
    # It runs without a time limit, which is why a team's rule cannot have one.
    only_if: str = ""

    def may_match(self, text: str, present: set[str]) -> bool:
        return super().may_match(text, present) and bool(re.search(self.only_if, text))


class _PatternFile(msgspec.Struct, forbid_unknown_fields=True):
    rules: tuple[_Pattern, ...]


def patterns_for(language: str | None) -> tuple[Rule, ...]:
    """Only the files that a language needs are read."""
    family = _patterns(_FAMILIES.get(language, language)) if language else ()
    return (*_patterns("leaks"), *_patterns("any"), *family)


def all_patterns() -> list[Rule]:
    files = sorted((_DIRECTORY / "patterns").glob(f"*{_PATTERN_SUFFIX}"))
    return [rule for file in files for rule in _patterns(file.stem)]


def profile_names() -> list[str]:
    return sorted(file.stem for file in (_DIRECTORY / "profiles").glob("*.md"))


def profile_text(name: str) -> str:
    return decode((_DIRECTORY / "profiles" / f"{name}.md").read_bytes()).strip()


@cache
def _patterns(name: str) -> tuple[Rule, ...]:
    file = _DIRECTORY / "patterns" / f"{name}{_PATTERN_SUFFIX}"
    if not file.exists():
        return ()
    if _IN_WHEEL:
        return msgspec.json.decode(file.read_bytes(), type=_PatternFile).rules
    from ruamel.yaml import YAML

    return msgspec.convert(YAML(typ="safe", pure=True).load(file), _PatternFile).rules
