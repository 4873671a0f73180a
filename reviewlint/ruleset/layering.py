"""Which rules apply to a path: --rule files, the repository (nearest first), user, built-in."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from reviewlint.core.tree import Tree, directory_of
from reviewlint.ruleset import builtin
from reviewlint.ruleset.loading import RuleLayer, load_layer
from reviewlint.ruleset.records import Rule, RuleFile

RULE_FILES = ("rules.yaml", "rules.yml", "rules.json")
DIRECTORY = ".reviewlint/"
BUILT_IN = "built-in"


class LayeredRule(NamedTuple):
    """A rule in its layer."""

    rule: Rule
    layer: RuleLayer
    # Why it does not apply although its layer covers the path.
    dropped: str | None = None

    def covers(self, path: str) -> bool:
        rule, matches = self.rule, self.layer.matches
        return (not rule.path or matches(rule.path, path)) and not matches(rule.exclude, path)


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
        self._by_directory = {"": [*self._load(""), *user_layers]}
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
        disabled = {name for layer in self.layers("") for name in layer.file.disable}
        return [
            LayeredRule(rule, layer, "disabled" if rule.id in disabled else None)
            for layer in (*layers.values(), _built_in_layer(builtin.all_patterns()))
            for rule in layer.file.rules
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
        for layer in (*self.layers(path), _built_in_layer(built_in)):
            gone = dict.fromkeys(layer.file.disable, f"disabled in {layer.name}") | gone
            dropping_prose = prose_gone
            for rule in layer.file.rules:
                if rule.language and language not in rule.language:
                    continue
                dropped = gone.get(rule.id) or (dropping_prose if rule.kind == "prose" else None)
                layered = LayeredRule(rule, layer, dropped)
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
        files = (f"{scope}{DIRECTORY}{name}" for name in RULE_FILES)
        layers = (load_layer("repository", self._repository, file, scope) for file in files)
        return list(filter(None, layers))


def _built_in_layer(rules: Sequence[Rule]) -> RuleLayer:
    return RuleLayer(BUILT_IN, BUILT_IN, RuleFile(rules=tuple(rules)))


def _exclusion(globs: tuple[str, ...]) -> RuleLayer:
    return RuleLayer("settings", f"`exclude` ({' '.join(globs)})", RuleFile(exclude=globs))
