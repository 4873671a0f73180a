"""Apply one pattern or secret rule to one text."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import Any

from reviewlint.core.regexes import find_spans
from reviewlint.core.secrets import Secret, find_secrets
from reviewlint.ruleset.schema import Rule
from reviewlint.syntax.matching import Span
from reviewlint.syntax.windows import Searchable


class Subject:
    """A text under several rules, parsed and searched for secrets at most once."""

    def __init__(self, text: str, language: str | None, *, secret_file: bool = False) -> None:
        self.text = text
        self.language = language
        self._secret_file = secret_file

    def matches(self, rule: Rule) -> list[tuple[Span, str]]:
        """Each match with its message. Raises PatternError and TimeoutError."""
        if rule.secret:
            return [
                (self._span(secret.start, secret.end), rule.rule.replace("{secret}", secret.label))
                for secret in self._secrets
                if self._kind_of(secret) == rule.secret
            ]
        if rule.regex is not None:
            spans = [self._span(*offsets) for offsets in find_spans(rule.regex, self.text)]
        else:
            spans = self._parsed.search(ast_grep_config(rule)) if self.language else []
        return [(span, rule.rule) for span in spans]

    def _kind_of(self, secret: Secret) -> str:
        named = secret.kind in ("assignment", "url-password")
        return "secret-file" if named and self._secret_file else secret.kind

    @cached_property
    def _parsed(self) -> Searchable:
        return Searchable(self.text, self.language or "")

    @cached_property
    def _secrets(self) -> list[Secret]:
        return find_secrets(self.text, secret_file=self._secret_file)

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
