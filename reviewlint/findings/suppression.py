"""`reviewlint: ignore[...]` and `reviewlint: ignore-file[...]` comments."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from reviewlint.core.comments import COMMENT_OPENER, REASON_PLACEHOLDER, find_directive
from reviewlint.core.report import Finding
from reviewlint.core.source import SourceFile, Sources
from reviewlint.core.text import one_line

_STRING = re.compile(r"""(["'])(?:\\.|(?!\1)[^\\])*\1""")
_CLOSER = re.compile(r"(?:\*/\}?|--%?>|-\}|\*\)|#\}|%>|\?>|#>|--\}\}|\}\})\s*$")


class _Directive(NamedTuple):
    line: int
    whole_file: bool
    names: frozenset[str]
    reason: str
    stands_alone: bool

    def covers(self, finding: Finding) -> bool:
        if self.whole_file and not self.names:
            return True
        return not self.names.isdisjoint((finding.rule_id.lower(), finding.category))


class Suppressions:
    def __init__(
        self,
        sources: Sources,
        merged_lines: Callable[[SourceFile], Sequence[str]] | None,
        *,
        refuse_new: bool,
    ) -> None:
        """`merged_lines` gives a file as the target branch has it. None trusts the author."""
        self._sources = sources
        self._merged_lines = merged_lines
        self._refuse_new = refuse_new
        self._by_line = cache(self._read)
        self._merged = cache(self._read_merged)
        # Comments that name a finding but do not count, and why.
        self.notes: dict[str, None] = {}

    def apply(self, finding: Finding) -> Finding:
        """The finding, dismissed if a comment suppresses it."""
        by_line = self._by_line(finding.path) if finding.path else {}
        if not by_line or not (source := self._sources(finding.path or "")):
            return finding
        lines = (0, *range(finding.start_line, finding.end_line + 1))
        for directive in (d for line in lines for d in by_line.get(line, ()) if d.covers(finding)):
            where = f"{source.path}:{directive.line}"
            is_new = self._is_new(directive, finding, source)
            if is_new and (objection := self._objection(directive)):
                self.notes[f"{where}: {objection}"] = None
                continue
            return replace(
                finding,
                dismissal="new_suppression" if is_new else "suppression",
                reason=f"suppressed at {where}: {directive.reason or 'no reason given'}",
            )
        return finding

    def _is_new(self, directive: _Directive, finding: Finding, source: SourceFile) -> bool:
        if self._merged_lines is None:
            return False
        if directive.whole_file:
            return not any(merged.covers(finding) for merged in self._merged(source.path))
        return bool(source.change.added_within(directive.line, directive.line))

    def _objection(self, directive: _Directive) -> str | None:
        if directive.whole_file:
            return "this ignore-file counts only once it is merged."
        if self._refuse_new:
            return 'a new suppression does not count, since new_suppressions is "gate".'
        return None if directive.reason else "a new suppression needs a reason after the `]`."

    def _read(self, path: str) -> dict[int, list[_Directive]]:
        """By the line that they cover; 0 for the whole file."""
        source = self._sources(path)
        by_line: dict[int, list[_Directive]] = {}
        for directive in _directives(source.lines if source else []):
            line = 0 if directive.whole_file else directive.line
            by_line.setdefault(line, []).append(directive)
            if line and directive.stands_alone:
                by_line.setdefault(line + 1, []).append(directive)
        return by_line

    def _read_merged(self, path: str) -> list[_Directive]:
        source = self._sources(path)
        lines = self._merged_lines(source) if source and self._merged_lines else []
        return [directive for directive in _directives(lines) if directive.whole_file]


def _directives(lines: Sequence[str]) -> list[_Directive]:
    directives = []
    for number, line in enumerate(lines, 1):
        if found := find_directive(line):
            before = line[: found.start()]
            unclosed = re.search("[\"']", _STRING.sub("", before[-1000:]))
            if unclosed and unclosed[0] in line[found.start() :]:
                continue  # inside a string
            names = frozenset(re.findall(r"[^\s,]+", (found["names"] or "").lower()))
            reason = one_line(_CLOSER.sub("", found["reason"][:1000]).strip(" \t:-"), 200)
            reason = "" if reason == REASON_PLACEHOLDER else reason
            alone = not re.search(r"\w", before) or bool(re.match(rf"\s*{COMMENT_OPENER} ", before))
            directives.append(_Directive(number, bool(found["file"]), names, reason, alone))
    return directives
