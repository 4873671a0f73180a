"""Everything that says how a change is judged: settings, rules, profile and background."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from reviewlint.config.layers import (
    Layer,
    combine,
    environment_layer,
    flag_layer,
    repository_layer,
    user_layer,
)
from reviewlint.core.errors import UserError
from reviewlint.core.limits import BACKGROUND_TOKENS, POLICY_FILE_BYTES, REPORT_BYTES
from reviewlint.core.report import Report
from reviewlint.core.secrets import mask
from reviewlint.core.text import (
    BYTES_PER_TOKEN,
    decode,
    estimate_tokens,
    lines_within,
    printable,
    split_lines,
)
from reviewlint.core.tree import DiskTree, Tree, path_inside, read_required
from reviewlint.git.repository import path_within, with_parents
from reviewlint.git.trees import GitTree
from reviewlint.plan.attributes import Attributes
from reviewlint.report.store import ReportStore, parse_report
from reviewlint.ruleset import builtin
from reviewlint.ruleset.layering import RuleSet
from reviewlint.ruleset.loading import RuleLayer, load_layer

CONVENTION_FILES = ("REVIEW.md", "AGENTS.md", "CLAUDE.md")
_CONVENTION_TOKENS = 1500


class Policy:
    def __init__(
        self,
        root: Path,
        flags: Mapping[str, object],
        defaults: Mapping[str, object] | None = None,
        tree: GitTree | None = None,
        under_review: GitTree | None = None,
    ) -> None:
        """Policy comes from `tree`, or from the disk if there is none.

        `under_review` is given if the change is not trusted.
        """
        self.notes: list[str] = []
        self._root = root
        self._git_tree = tree
        self._under_review = under_review
        self.tree: Tree = tree or DiskTree(root)
        self._user = user_layer()
        self._layers = (
            flag_layer(flags),
            environment_layer(),
            repository_layer(self.tree),
            self._user,
            Layer(dict(defaults or {})),
        )
        self.settings = combine(*self._layers)
        self.attributes = Attributes(self.tree)
        assert self._user.tree
        self.excludes = [layer.values.get("exclude", ()) for layer in self._layers]
        self.rules = RuleSet(self._rule_layers(), self.tree, self._user.tree, self.excludes)

    @property
    def reviews_plans(self) -> bool:
        return self.profile[0] == "plan"

    @cached_property
    def profile(self) -> tuple[str, str]:
        """The name of the review method, and its text."""
        name = self.settings.profile or "default"
        names = builtin.profile_names()
        if name.lower() in names:
            return name.lower(), builtin.profile_text(name.lower())
        if "." not in name and "/" not in name:
            raise UserError(f"there is no profile `{name}`. Use {', '.join(names)} or a .md file.")
        if (data := self._read("profile")) is None:
            return "default", builtin.profile_text("default")
        if not (text := _prompt_text(data)):
            raise UserError(f"the profile {name} is empty. Describe the review method in it.")
        return name, text

    @cached_property
    def background(self) -> str:
        in_file = self._read("background_file") if self.settings.background_file else None
        texts = (printable(mask(self.settings.background or "")), _prompt_text(in_file or b""))
        text = "\n\n".join(filter(None, texts)).strip()
        if estimate_tokens(text) > BACKGROUND_TOKENS:
            limit = BACKGROUND_TOKENS * BYTES_PER_TOKEN
            raise UserError(f"the background is over the limit of {limit:,} bytes. Shorten it.")
        return text

    def add_description(self, description: str) -> None:
        """Cut to the room that is left, since no pull request's text may fail its review."""
        tokens = min(BACKGROUND_TOKENS, self.settings.max_tokens // 8)
        room = max(0, tokens * BYTES_PER_TOKEN - len(self.background.encode()) - 2)
        text = _prompt_text(description.encode(errors="replace")).encode()[:room]
        self.background = f"{self.background}\n\n{text.decode(errors='ignore')}".strip()

    @cached_property
    def conventions(self) -> dict[str, str]:
        conventions: dict[str, str] = {}
        room = min(_CONVENTION_TOKENS, self.settings.max_tokens // 8) * BYTES_PER_TOKEN
        for name in CONVENTION_FILES:
            with suppress(UserError):  # one of them is often a link to another
                text = lines_within(_prompt_text(self.tree.read(name) or b""), room)
                if text and text not in conventions.values() and not self.rules.excluded_by(name):
                    conventions[name] = text
                    room -= len(text.encode())
        return conventions

    def baseline(self, store: ReportStore) -> Report | None:
        if not (reference := self.settings.baseline):
            return None
        if self._layer_of("baseline").tree is None and store.is_id(reference):
            return store.load(reference)
        data = self._read("baseline", REPORT_BYTES)
        return None if data is None else parse_report(data, reference)

    def _rule_layers(self) -> list[RuleLayer]:
        layers = []
        for settings_layer in self._layers:
            for reference in settings_layer.values.get("rule", ()):
                if place := self._locate("rule", reference, settings_layer):
                    read_required(*place, "`rule`")
                    layers.append(load_layer("--rule", *place))
        return list(filter(None, layers))

    def _layer_of(self, setting: str) -> Layer:
        return next(layer for layer in self._layers if setting in layer.values)

    def _read(self, setting: str, limit: int = POLICY_FILE_BYTES) -> bytes | None:
        place = self._locate(setting, getattr(self.settings, setting), self._layer_of(setting))
        return read_required(*place, f"`{setting}`", limit) if place else None

    def _locate(self, setting: str, reference: str, layer: Layer) -> tuple[Tree, str] | None:
        """Where to read a file that a setting names. None if only the change vouches for it."""
        if layer.tree is self.tree:
            return self.tree, path_inside("", reference, f"`{setting}` in the repository's config")
        file = Path(reference).expanduser()
        file = layer.tree.root / file if isinstance(layer.tree, DiskTree) else file
        if (inside := path_within(self._root, file)) is None:
            return DiskTree(file.resolve().parent), file.resolve().name
        if self._git_tree and self._git_tree.blob(inside):
            return self._git_tree, inside
        if self._under_review and any(map(self._under_review.blob, with_parents(inside))):
            if setting == "background_file":
                return self._under_review, inside  # data, like the change itself
            self.notes.append(f"{inside} comes with this change, so it counts only once merged.")
            return None
        return DiskTree(self._root), inside


def _prompt_text(data: bytes) -> str:
    return printable(mask("\n".join(split_lines(decode(data))))).strip()
