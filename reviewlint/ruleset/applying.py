"""Apply one pattern or secret rule to one text."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from reviewlint.core.regexes import find_spans
from reviewlint.core.secret_values import SecretValue, secret_values
from reviewlint.ruleset.records import Rule
from reviewlint.syntax.search import Span
from reviewlint.syntax.windows import Searchable


class Hit(NamedTuple):
    span: Span
    message: str
    secret: SecretValue | None = None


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
            spans = [self._span(*offsets) for offsets in find_spans(rule.regex, self.text)]
        else:
            spans = self._parsed.search(ast_grep_config(rule)) if self.language else []
        return [Hit(span, rule.rule) for span in spans]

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
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def _span(self, start: int, end: int) -> Span:
        starts = self._line_starts
        first, last = bisect_right(starts, start), bisect_right(starts, end - 1)
        return Span(first, start - starts[first - 1] + 1, last, end - starts[last - 1] + 1)


def ast_grep_config(rule: Rule) -> dict[str, Any]:
    matcher = rule.pattern
    if not isinstance(matcher, dict) or "context" in matcher:
        matcher = {"pattern": matcher}
    return {"rule": matcher, "constraints": rule.constraints, "utils": rule.utils}
