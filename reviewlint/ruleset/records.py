"""What a rule file holds."""

import re
from functools import cached_property
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import astuple

from reviewlint.core.levels import Category, Severity


class Examples(Struct, frozen=True, forbid_unknown_fields=True):
    match: tuple[str, ...] = ()
    no_match: tuple[str, ...] = ()
    # What `fix` makes of the first examples of `match`.
    fixed: tuple[str, ...] = ()


class Rule(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, dict=True):
    """With `pattern`, `regex` or `secret`, reviewlint applies it. Otherwise the engine does."""

    id: str = ""
    # What is required, or what is wrong: the model's instruction, or the finding's message.
    rule: str = ""
    rule_file: str | None = None
    title: str | None = None
    help: str | None = None
    severity: Severity | None = None
    category: Category | None = None
    cwe: str | int | None = None

    path: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    language: tuple[str, ...] = ()
    replace: bool = False

    # Code with metavariables, or an ast-grep rule object.
    pattern: str | dict[str, Any] | None = None
    constraints: dict[str, Any] = {}
    utils: dict[str, Any] = {}
    regex: str | None = None
    secret: Literal["private-key", "token", "url-password", "assignment", "secret-file"] | None = (
        None
    )
    # What replaces a match, or only the part of it that `fix_regex` finds.
    fix: str | None = None
    fix_regex: str | None = None
    # A file that holds none of these cannot match, and is not parsed.
    keywords: tuple[str, ...] = ()
    examples: Examples = Examples()

    @property
    def only_tunes(self) -> bool:
        """It adjusts a lower layer's rule of the same id."""
        if self.rule or not self.id:
            return False
        bare = Rule(
            id=self.id,
            severity=self.severity,
            category=self.category,
            path=self.path,
            exclude=self.exclude,
        )
        return bare != Rule(id=self.id) and astuple(self) == astuple(bare)

    @property
    def kind(self) -> Literal["prose", "pattern", "secret"]:
        if self.secret:
            return "secret"
        return "prose" if self.pattern is None and self.regex is None else "pattern"

    @cached_property
    def telltales(self) -> tuple[str, ...]:
        """Its keywords, or else the longest word that every match of a plain pattern holds."""
        if (
            self.keywords
            or not isinstance(self.pattern, str)
            or re.search(r"#|//|/\*", self.pattern)
        ):
            return self.keywords if all(self.keywords) else ()
        return tuple(sorted(re.findall(r"(?<![$\w])\w+", self.pattern), key=len)[-1:])

    def may_match(self, text: str, present: set[str]) -> bool:
        """A quick test that spares most files a parse. `present` are the telltales in `text`."""
        return not (telltales := self.telltales) or not present.isdisjoint(telltales)


class RuleFile(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    disable: tuple[str, ...] = ()
    rules: tuple[Rule, ...] = ()
