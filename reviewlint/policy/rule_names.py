"""Notes on ids that name no rule, and so turn nothing off."""

import fnmatch
from collections.abc import Iterable, Iterator
from functools import cached_property

from reviewlint.core.documents import nearest
from reviewlint.core.levels import CATEGORIES
from reviewlint.findings.placing import UNKNOWN_RULE
from reviewlint.ruleset import builtin
from reviewlint.ruleset.layering import RuleSet


class RuleNames:
    def __init__(self, rules: RuleSet) -> None:
        self._rules = rules

    def notes_on_disabled(self, paths: Iterable[str]) -> Iterator[str]:
        layers = {x.name: (x, path) for path in ("", *paths) for x in self._rules.layers(path)}
        for layer, path in layers.values():
            for name in layer.file.disable:
                if problem := _problem(name, self._ids(path)):
                    yield f"`disable` in {layer.name} {problem}"
            for rule in (rule for rule in layer.file.rules if rule.only_tunes):
                if problem := _problem(rule.id, self._ids(path)):
                    yield f"An entry without text in {layer.name} {problem}"

    def problem_in_suppression(self, name: str, path: str) -> str | None:
        """`name` is in lower case."""
        if name.removeprefix(UNKNOWN_RULE) in CATEGORIES:
            return None
        return _problem(name, {*map(str.lower, self._ids(path)), *CATEGORIES})

    def _ids(self, path: str) -> set[str]:
        team = (
            rule.id
            for layer in self._rules.layers(path)
            for rule in layer.file.rules
            if not rule.only_tunes
        )
        return self._built_in.union(team)

    @cached_property
    def _built_in(self) -> set[str]:
        return {rule.id for rule in builtin.all_patterns()}


def _problem(name: str, known: set[str]) -> str | None:
    # TOOL/RULE is another linter's, which only its own results could vouch for.
    if (
        name in known
        or fnmatch.filter(known, name)
        or ("/" in name and not name.startswith(UNKNOWN_RULE))
    ):
        return None
    return f"names no rule `{name}`. Did you mean `{nearest(name.lower(), known)}`?"
