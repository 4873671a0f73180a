"""Which rules apply to a path: --rule files, the repository, its packs, user, built-in."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple

from msgspec.structs import replace

from reviewlint.core.tree import Tree, directory_of
from reviewlint.ruleset import builtin
from reviewlint.ruleset.loading import RuleLayer, load_layer
from reviewlint.ruleset.records import Rule, RuleFile

RULE_FILES = ("rules.yaml", "rules.yml", "rules.json")
DIRECTORY = ".reviewlint/"
PACKS = f"{DIRECTORY}packs/"
BUILT_IN = "built-in"


class LayeredRule(NamedTuple):
    """A rule in its layer."""

    rule: Rule
    layer: RuleLayer
    # Why it does not apply although its layer covers the path.
    dropped: str | None = None

    def covers(self, path: str) -> bool:
        """A tuning's `path` replaces the rule's own, and its `exclude` adds to it."""
        scopes = (*self.layer.tunings, (self.rule, self.layer.matches))
        is_inside = next((matches(one.path, path) for one, matches in scopes if one.path), True)
        return is_inside and not any(matches(one.exclude, path) for one, matches in scopes)


class RuleSet:
    def __init__(
        self,
        flag_layers: Sequence[RuleLayer],
        repository: Tree,
        user: Tree,
        excludes: Sequence[tuple[str, ...]],
        left_out: Sequence[Callable[[str], bool]] = (),
    ) -> None:
        """`excludes` has one list for each layer of settings, so that none can negate another.

        `left_out` excludes what no glob can express, such as a hook runner's regular expressions.
        """
        settings = [_exclusion(globs) for globs in excludes if globs]
        self._repository = repository
        self._resolved: dict[tuple[object, ...], list[LayeredRule]] = {}
        self._top = [*settings, *flag_layers]
        user_layers = filter(None, (load_layer("user", user, name) for name in RULE_FILES))
        packs = filter(
            None, (load_layer("pack", repository, file) for file in pack_files(repository))
        )
        self._by_directory = {"": [*self._load(""), *packs, *user_layers]}
        self._left_out = left_out

    def layers(self, path: str) -> list[RuleLayer]:
        """The layers above the built-in one, highest first."""
        return self._top + self._below_flags(directory_of(path))

    def excluded_by(self, path: str) -> RuleLayer | None:
        if any(leaves_out(path) for leaves_out in self._left_out):
            return _exclusion(())
        return next((x for x in self.layers(path) if x.matches(x.file.exclude, path)), None)

    def included_by(self, path: str) -> RuleLayer | None:
        return next((x for x in self.layers(path) if x.matches(x.file.include, path)), None)

    def static_rules(self, path: str, language: str | None) -> list[LayeredRule]:
        """Pattern and secret rules. Callers test `covers` last, because globs are the slow part."""
        return self._in_force(path, language, prose=False)

    def prose_rules(self, path: str, language: str | None) -> list[LayeredRule]:
        return [p for p in self._in_force(path, language, prose=True) if p.covers(path)]

    def explain(self, path: str, language: str | None) -> list[LayeredRule]:
        """Every rule that covers the path, the dropped ones too."""
        return [
            p
            for p in self._resolve(path, language, builtin.patterns_for(language))
            if p.covers(path)
        ]

    def catalogue(self, paths: Iterable[str]) -> list[LayeredRule]:
        """Every rule of every layer that covers one of the paths."""
        layers = {layer.name: layer for path in ("", *paths) for layer in self.layers(path)}
        at_root = self.layers("")
        return [
            _tuned(
                LayeredRule(rule, layer, "disabled" if _disabler(rule, at_root) else None), at_root
            )
            for layer in (*layers.values(), _built_in_layer(builtin.all_patterns()))
            for rule in layer.file.rules
            if not rule.only_tunes
        ]

    def _in_force(self, path: str, language: str | None, *, prose: bool) -> list[LayeredRule]:
        """Paths under the same layers share the answer, unless a rule replaces by path."""
        layers = self.layers(path)
        by_path = prose and any(
            x.first_match or any(r.replace for r in x.file.rules) for x in layers
        )
        key = (path if by_path else "", language, prose, *map(id, layers))
        if key not in self._resolved:
            built_in = () if prose else builtin.patterns_for(language)
            resolved = self._resolve(path, language, built_in)
            self._resolved[key] = [
                p for p in resolved if not p.dropped and (p.rule.kind == "prose") == prose
            ]
        return self._resolved[key]

    def _resolve(
        self, path: str, language: str | None, built_in: Sequence[Rule]
    ) -> Iterator[LayeredRule]:
        gone: dict[str, str] = {}
        prose_gone = None
        layers = [*self.layers(path), _built_in_layer(built_in)]
        for depth, layer in enumerate(layers):
            dropping_prose = prose_gone
            for rule in layer.file.rules:
                if rule.only_tunes or (rule.language and language not in rule.language):
                    continue
                disabler = _disabler(rule, layers[: depth + 1])
                dropped = f"disabled in {disabler.name}" if disabler else gone.get(rule.id)
                dropped = dropped or (dropping_prose if rule.kind == "prose" else None)
                layered = _tuned(LayeredRule(rule, layer, dropped), layers[:depth])
                yield layered
                if layer.kind == BUILT_IN or dropped:
                    continue
                replaced = f"replaced by `{rule.id}` in {layer.name}"
                gone[rule.id] = replaced
                if (rule.replace or layer.first_match) and layered.covers(path):
                    if not layer.first_match:
                        prose_gone = replaced
                        continue
                    dropping_prose = f"an earlier rule in {layer.name} matched first"

    def _below_flags(self, directory: str) -> list[RuleLayer]:
        missing = []
        while directory not in self._by_directory:
            missing.append(directory)
            directory = directory_of(directory[:-1])
        layers = self._by_directory[directory]
        for directory in reversed(missing):
            layers = self._by_directory[directory] = self._load(directory) + layers
        return layers

    def _load(self, scope: str) -> list[RuleLayer]:
        # One listing spares three look-ups. An excluded directory, though, need not be readable.
        with suppress(OSError):
            if DIRECTORY[:-1] not in map(str.lower, self._repository.entries(scope)):
                return []
        files = (f"{scope}{DIRECTORY}{name}" for name in RULE_FILES)
        layers = (load_layer("repository", self._repository, file, scope) for file in files)
        return list(filter(None, layers))


def pack_files(repository: Tree) -> list[str]:
    return [
        f"{PACKS}{pack}/{name}" for pack in sorted(repository.entries(PACKS)) for name in RULE_FILES
    ]


def _disabler(rule: Rule, layers: Iterable[RuleLayer]) -> RuleLayer | None:
    """A glob spares its own layer's rules, so that `*` leaves just those."""
    for layer in layers:
        for glob in layer.file.disable:
            if glob == rule.id or (fnmatchcase(rule.id, glob) and rule not in layer.file.rules):
                return layer
    return None


def _tuned(layered: LayeredRule, higher: Iterable[RuleLayer]) -> LayeredRule:
    rule = layered.rule
    tunings = tuple(
        (one, x.matches)
        for x in higher
        for one in x.file.rules
        if one.id == rule.id and one.only_tunes
    )
    for one, _ in reversed(tunings):
        rule = replace(
            rule, severity=one.severity or rule.severity, category=one.category or rule.category
        )
    return (
        LayeredRule(rule, layered.layer._replace(tunings=tunings), layered.dropped)
        if tunings
        else layered
    )


def _built_in_layer(rules: Sequence[Rule]) -> RuleLayer:
    return RuleLayer(BUILT_IN, BUILT_IN, RuleFile(rules=tuple(rules)))


def _exclusion(globs: tuple[str, ...]) -> RuleLayer:
    return RuleLayer("settings", f"`exclude` ({' '.join(globs)})", RuleFile(exclude=globs))
