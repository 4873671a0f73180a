"""Everything that says how a change is judged: settings, rules, profile and background."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from reviewlint.changeset.linguist import Attributes
from reviewlint.changeset.skips import is_secret_file, is_vendored
from reviewlint.config.layers import (
    REPOSITORY_CONFIG,
    Layer,
    combine,
    environment_layer,
    flag_layer,
    repository_layer,
    user_layer,
    user_tree,
)
from reviewlint.conventions.places import is_convention_file
from reviewlint.core.errors import PolicyError, UserError, blaming
from reviewlint.core.globs import matches
from reviewlint.core.limits import BACKGROUND_TOKENS, POLICY_FILE_BYTES, REPORT_BYTES
from reviewlint.core.secrets import mask
from reviewlint.core.text import (
    BYTES_PER_TOKEN,
    decode,
    estimate_tokens,
    printable,
    split_lines,
)
from reviewlint.core.tree import (
    DiskTree,
    Tree,
    directories_above,
    directory_of,
    path_inside,
    read_required,
)
from reviewlint.git.repository import Project, path_within, with_parents
from reviewlint.git.trees import GitTree
from reviewlint.policy.config_files import config_files, config_files_in
from reviewlint.policy.exclusions import Exclusions
from reviewlint.report.baseline_file import Baseline, baseline_of, parse_baseline
from reviewlint.report.store import ReportStore
from reviewlint.ruleset import builtin
from reviewlint.ruleset.layering import DIRECTORY, RULE_FILES, RuleSet
from reviewlint.ruleset.loading import RuleLayer, load_layer

if TYPE_CHECKING:
    from reviewlint.conventions.choosing import Conventions

_CONVENTION_TOKENS = 2500


class Versions(NamedTuple):
    """The versions of a repository's policy that bear on one review."""

    # The one that judges the change.
    judging: GitTree | DiskTree
    # The change's own, if it is not trusted.
    untrusted: GitTree | None = None
    # Any others. What they exclude is kept from a model.
    others: Sequence[Tree] = ()
    # Which files are tracked, if the one that judges is on disk.
    tracked: GitTree | None = None


class Policy:
    """Settings, rules, profile, background and conventions, from all their layers."""

    def __init__(
        self,
        project: Project,
        versions: Versions,
        flags: Mapping[str, object],
        defaults: Mapping[str, object] | None = None,
        left_out: Sequence[Callable[[str], bool]] = (),
        description: str = "",
    ) -> None:
        """`description` is a pull request's text, which joins the background."""
        self._description = description
        self.notes: list[str] = []
        self._project = project
        self.versions = versions
        self.tree = versions.judging
        self._user_tree = user_tree()
        self._layers = (
            flag_layer(flags),
            environment_layer(project.environment),
            repository_layer(self.tree),
            user_layer(self._user_tree),
            Layer(dict(defaults or {})),
        )
        self.settings = combine(*self._layers)
        self.attributes = Attributes(self.tree, project.environment)
        self.excludes = [layer.values.get("exclude", ()) for layer in self._layers]
        # The files that settings name, by the tree that they lie in.
        self._named: dict[Tree, list[str]] = defaultdict(list)
        self.rules = RuleSet(
            self._rule_layers(), self.tree, self._user_tree, self.excludes, left_out
        )
        trees = filter(None, (versions.judging, versions.untrusted, *versions.others))
        self._exclusions = [Exclusions(tree, list(self._named[self.tree])) for tree in trees]

    def any_version_excludes(self, path: str) -> bool:
        return any(exclusions.covers(path) for exclusions in self._exclusions)

    def check(self, paths: Collection[str]) -> None:
        """Load all that concerns these files, so that any fault shows now."""
        for path in paths:
            self.rules.layers(path)
        _ = self.profile, self.background
        unskipped = (
            p for p in paths if not (self.rules.excluded_by(p) or is_vendored(p, self.tree))
        )
        parents = {directory_of(path) for path in unskipped}
        for directory in sorted({"", *chain.from_iterable(map(directories_above, parents))}):
            self._refuse_unread(directory)
        read = ("config.toml", *RULE_FILES, *self._named[self._user_tree])
        for path in config_files_in(self._user_tree, ""):
            if path not in read:
                raise UserError(
                    f"{self._user_tree.name(path)} is never read. Your settings belong in "
                    "config.toml, and your rules in rules.yaml. Move what it holds there."
                )

    def _refuse_unread(self, directory: str) -> None:
        config = self._layers[2].file
        read = (config, *(directory + DIRECTORY + n for n in RULE_FILES), *self._named[self.tree])
        for path in config_files(self.tree, directory):
            if path not in read:
                nested = f", or for this directory in {directory}{DIRECTORY}" if directory else ""
                raise PolicyError(
                    f"{self.tree.name(path)} holds policy that is never read. Settings belong in "
                    f"{config or REPOSITORY_CONFIG} alone, and rules in {DIRECTORY}rules.yaml"
                    f"{nested}{'rules.yaml' if nested else ''}. Move it there.",
                    path,
                    # A second config may just as well be mended by removing the first.
                    *([config] if config and not directory else []),
                )

    @property
    def reviews_proposals(self) -> bool:
        return self.profile[0] == "plan"

    @cached_property
    def profile(self) -> tuple[str, str]:
        """The name of the review method, and its text."""
        name = self.settings.profile or "default"
        names = builtin.profile_names()
        if name.lower() in names:
            return name.lower(), builtin.profile_text(name.lower())
        with self._blaming("profile"):
            if "." not in name and "/" not in name:
                raise UserError(
                    f"there is no profile `{name}`. Use {', '.join(names)} or a .md file."
                )
            if (data := self._read("profile")) is None:
                return "default", builtin.profile_text("default")
            if not (text := _prompt_text(data)):
                raise UserError(f"the profile {name} is empty. Describe the review method in it.")
        return name, text

    @cached_property
    def background(self) -> str:
        with self._blaming("background_file"), self._blaming("background"):
            in_file = self._read("background_file") if self.settings.background_file else None
            texts = (printable(mask(self.settings.background or "")), _prompt_text(in_file or b""))
            text = "\n\n".join(filter(None, texts)).strip()
            if estimate_tokens(text) > BACKGROUND_TOKENS:
                limit = BACKGROUND_TOKENS * BYTES_PER_TOKEN
                raise UserError(f"the background is over the limit of {limit:,} bytes. Shorten it.")
        # Cut to the room that is left, since no pull request's text may fail its review.
        tokens = min(BACKGROUND_TOKENS, self.settings.max_tokens // 8)
        room = max(0, tokens * BYTES_PER_TOKEN - len(text.encode()) - 2)
        description = _prompt_text(self._description.encode(errors="replace")).encode()[:room]
        return f"{text}\n\n{description.decode(errors='ignore')}".strip()

    @cached_property
    def conventions(self) -> "Conventions":
        from reviewlint.conventions.choosing import Conventions
        from reviewlint.conventions.discovery import Discovery

        def is_withheld(path: str) -> bool:
            is_excluded = self.rules.excluded_by(path) or self.any_version_excludes(path)
            return bool(is_excluded) or is_secret_file(path)

        settings = self.settings
        discovery = Discovery(self.tree, self._is_tracked, is_withheld)
        tokens = settings.convention_tokens or min(_CONVENTION_TOKENS, settings.max_tokens // 8)
        if isinstance(globs := settings.conventions, bool):
            return Conventions(discovery, None if globs else (), (), tokens)
        wanted = [glob.removeprefix("./") for glob in globs if not glob.startswith("!")]
        named, paths = [], [*self._tracked.paths()] if self._tracked and wanted else []
        for glob in wanted:
            # A plain name means the file at the root, unless a tool keeps such files anywhere.
            is_exact = glob in paths and not is_convention_file(glob)
            found = [glob] if is_exact else [path for path in paths if matches([glob], path)]
            named += [
                path for path in found if not is_convention_file(path) and matches(globs, path)
            ]
            if not found:
                discovery.notes[f"`conventions` names {glob}, which is no tracked file."] = None
        chosen = globs if wanted or not globs else ("**", *globs)
        return Conventions(discovery, chosen, named, tokens)

    @property
    def _tracked(self) -> GitTree | None:
        return self.tree if isinstance(self.tree, GitTree) else self.versions.tracked

    def _is_tracked(self, path: str) -> bool:
        return bool(self._tracked and self._tracked.blob(path))

    def baseline(self, store: ReportStore) -> Baseline | None:
        if not (reference := self.settings.baseline):
            return None
        if self._layer_of("baseline").tree is None and store.is_id(reference):
            return baseline_of(store.load(reference))
        with self._blaming("baseline"):
            data = self._read("baseline", REPORT_BYTES)
            return None if data is None else parse_baseline(data, reference)

    def _rule_layers(self) -> list[RuleLayer]:
        layers = []
        for settings_layer in self._layers:
            for reference in settings_layer.values.get("rule", ()):
                with blaming(*filter(None, [settings_layer.file])):
                    if place := self._locate("rule", reference, settings_layer):
                        read_required(*place, "`rule`")
                        layers.append(load_layer("--rule", *place))
        return list(filter(None, layers))

    def _layer_of(self, setting: str) -> Layer:
        return next((layer for layer in self._layers if setting in layer.values), Layer({}))

    def _blaming(self, setting: str) -> AbstractContextManager[None]:
        """The file that the setting names, if it is the repository's, and the one that sets it."""
        layer, reference = self._layer_of(setting), getattr(self.settings, setting) or ""
        named = posixpath.normpath(reference) if layer.file else self._project.path_of(reference)
        return blaming(*filter(None, (named, layer.file)))

    def _read(self, setting: str, limit: int = POLICY_FILE_BYTES) -> bytes | None:
        place = self._locate(setting, getattr(self.settings, setting), self._layer_of(setting))
        return read_required(*place, f"`{setting}`", limit) if place else None

    def _locate(self, setting: str, reference: str, layer: Layer) -> tuple[Tree, str] | None:
        """Where to read a file that a setting names. None if only the change vouches for it."""
        if layer.tree is self.tree:
            path = path_inside("", reference, f"`{setting}` in the repository's config")
            self._named[self.tree].append(path)
            return self.tree, path
        start = self._user_tree.root if layer.tree else self._project.environment.directory
        file = start / Path(reference).expanduser()
        self._named[self._user_tree].append(path_within(self._user_tree.root, file) or "")
        if (inside := self._project.path_of(file)) is None:
            return DiskTree(file.resolve().parent), file.resolve().name
        self._named[self.tree].append(inside)
        if isinstance(self.tree, DiskTree) or self.tree.blob(inside):
            return self.tree, inside
        untrusted = self.versions.untrusted
        if untrusted and any(map(untrusted.blob, with_parents(inside))):
            if setting == "background_file":
                return untrusted, inside  # data, like the change itself
            self.notes.append(f"{inside} comes with this change, so it counts only once merged.")
            return None
        return DiskTree(self._project.root, here=self._project.environment.directory), inside


def _prompt_text(data: bytes) -> str:
    return printable(mask("\n".join(split_lines(decode(data))))).strip()
