"""Apply one pattern or secret rule to one text."""

import re
from bisect import bisect_right
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from reviewlint.core.regexes import find_matches
from reviewlint.core.secret_values import SecretValue, secret_values
from reviewlint.ruleset.records import Rule
from reviewlint.syntax.search import Span
from reviewlint.syntax.windows import Searchable

if TYPE_CHECKING:
    from regex import Match

# `$A`, `$$$ARGS` or `$1`; or an escaped dollar sign.
PLACEHOLDER = re.compile(r"\\\$|\$(?:\$\$)?([A-Z_][A-Z0-9_]*)|\$(\d)")
_ASCII_CLASSES = {
    r"\w": "[[:word:]]",
    r"\W": "[[:ascii:]&&[:^word:]]",
    r"\d": "[0-9]",
    r"\s": "[[:space:]]",
    r"\S": "[[:ascii:]&&[:^space:]]",
}


class Hit(NamedTuple):
    span: Span
    message: str
    secret: SecretValue | None = None
    # The lines of the span, as the rule's `fix` would leave them.
    fixed: str | None = None


class Subject:
    """A text under several rules, parsed and searched for secrets at most once."""

    def __init__(self, text: str, language: str | None, *, secret_file: bool = False) -> None:
        self.text = text
        self.language = language
        self._secret_file = secret_file

    def matches(self, rule: Rule) -> list[Hit]:
        """Raises PatternError and TimeoutError."""
        if rule.secret:
            return [
                Hit(Span(*secret[:4]), rule.rule.replace("{secret}", secret.label), secret)
                for secret in self._secrets
                if self._kind_of(secret) == rule.secret
            ]
        if rule.regex is not None:
            found = find_matches(rule.regex, self.text)
            spans = [self._span(*one.span())._replace(captures=_groups(one)) for one in found]
        else:
            names = (
                {"0", *(n for n, _ in PLACEHOLDER.findall(rule.fix) if n)}
                if rule.fix is not None
                else ()
            )
            spans = (
                self._parsed.search(_config_for(rule, self.text.isascii()), names)
                if self.language
                else []
            )
        return [Hit(span, rule.rule, None, self._fixed(rule, span)) for span in spans]

    def _fixed(self, rule: Rule, span: Span) -> str | None:
        if rule.fix is None or not span.captures:
            return None
        captures, matched = dict(span.captures), span.captures["0"]
        start, stop = 0, len(matched)
        if rule.fix_regex is not None:
            if not (parts := find_matches(rule.fix_regex, matched)):
                return None
            captures, (start, stop) = captures | _groups(parts[0]), parts[0].span()
        first, last = self._lines[span.start_line - 1], self._lines[span.end_line - 1]
        template = rule.fix.rstrip("\n").replace(
            "\n", "\n" + first[: len(first) - len(first.lstrip())]
        )
        filled = PLACEHOLDER.sub(lambda one: captures.get(one[1] or one[2], "$"), template)
        pieces = (
            first[: span.start_column - 1],
            matched[:start],
            filled,
            matched[stop:],
            last[span.end_column - 1 :],
        )
        return "".join(pieces).replace("\r\n", "\n").removesuffix("\r")

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    def _kind_of(self, secret: SecretValue) -> str:
        named = secret.kind in ("assignment", "url-password")
        return "secret-file" if named and self._secret_file else secret.kind

    @cached_property
    def _parsed(self) -> Searchable:
        return Searchable(self.text, self.language or "")

    @cached_property
    def _secrets(self) -> list[SecretValue]:
        return secret_values(self.text, secret_file=self._secret_file)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self._lines)]

    def _span(self, start: int, end: int) -> Span:
        starts = self._line_starts
        first, last = bisect_right(starts, start), bisect_right(starts, end - 1)
        return Span(first, start - starts[first - 1] + 1, last, end - starts[last - 1] + 1)


def _groups(found: "Match[str]") -> dict[str, str]:
    return {str(number): text or "" for number, text in enumerate((found[0], *found.groups()))}


def ast_grep_config(rule: Rule) -> dict[str, Any]:
    matcher = rule.pattern
    if not isinstance(matcher, dict) or "context" in matcher:
        matcher = {"pattern": matcher}
    return {"rule": matcher, "constraints": rule.constraints, "utils": rule.utils}


def _config_for(rule: Rule, is_ascii: bool) -> Any:
    """ast-grep compiles a rule anew for each file, and Unicode's classes take most of that time."""
    config = ast_grep_config(rule)
    return _with_ascii_classes(msgspec.json.encode(config)) if is_ascii else config


@lru_cache(512)
def _with_ascii_classes(config: bytes) -> Any:
    def narrowed(node: Any, key: str = "") -> Any:
        if isinstance(node, dict):
            return {name: narrowed(value, name) for name, value in node.items()}
        if isinstance(node, list):
            return list(map(narrowed, node))
        return _ascii_only(node) if key == "regex" and isinstance(node, str) else node

    return narrowed(msgspec.json.decode(config))


def _ascii_only(regex: str) -> str:
    def narrowed(found: re.Match[str]) -> str:
        if found[1]:
            return f"[[:ascii:]&&[^{_ascii_only(found[1])}]]"
        return _ASCII_CLASSES.get(found[0], found[0])

    return re.sub(r"\\.|\[\^((?:\\.|[^][\\])+)\]", narrowed, regex)
