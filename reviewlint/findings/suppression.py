"""`reviewlint: ignore[...]` and `reviewlint: ignore-file[...]` comments."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal, NamedTuple

from msgspec.structs import replace

from reviewlint.core.directives import COMMENT_OPENER, REASON_PLACEHOLDER, find_directive
from reviewlint.core.report import Finding
from reviewlint.core.source import SourceFile, Sources
from reviewlint.core.text import one_line

_STRING = re.compile(r"""(["'])(?:\\.|(?!\1)[^\\])*\1""")
_CLOSER = re.compile(r"(?:\*/\}?|--%?>|-\}|\*\)|#\}|%>|\?>|#>|--\}\}|\}\})\s*$")


class Directive(NamedTuple):
    line: int
    whole_file: bool
    names: frozenset[str]
    reason: str
    stands_alone: bool

    def reaches(self, finding: Finding) -> bool:
        if self.whole_file and not self.names:
            return True
        return not self.names.isdisjoint((finding.rule_id.lower(), finding.category))


class Suppressions:
    def __init__(
        self,
        sources: Sources,
        earlier_lines: Callable[[SourceFile], Sequence[str]] | None,
        authority: Literal["trusted", "show", "gate"],
    ) -> None:
        """`earlier_lines` gives a file without the change; a scan has none.

        `authority` says how far the suppressions that the change adds count.
        """
        self._sources = sources
        self._earlier_lines = earlier_lines
        self._authority = authority
        self._by_line = cache(self._read)
        self._earlier = cache(self._read_earlier)
        # Comments that name a finding but do not count, and why.
        self.notes: dict[str, None] = {}

    def apply(self, finding: Finding) -> Finding:
        """The finding, dismissed if a comment suppresses it."""
        by_line = self._by_line(finding.path) if finding.path else {}
        if not by_line or not (source := self._sources(finding.path or "")):
            return finding
        lines = (0, *range(finding.start_line, finding.end_line + 1))
        for directive in (d for n in lines for d in by_line.get(n, ()) if d.reaches(finding)):
            is_new = self._is_new(directive, finding, source)
            judged = self.judged(finding, directive, f"{source.path}:{directive.line}", is_new)
            if judged.dismissal:
                return judged
        return finding

    def judged(self, finding: Finding, directive: Directive, where: str, is_new: bool) -> Finding:
        is_doubted = is_new and self._authority != "trusted"
        objection = self._objection(directive) if is_doubted else None
        if not _may_silence(directive, finding):
            objection = f"only a suppression that names `{finding.rule_id}` silences a secret."
        if objection:
            self.notes[f"{where}: {objection}"] = None
            return finding
        return replace(
            finding,
            dismissal="new_suppression" if is_doubted else "suppression",
            reason=f"suppressed at {where}: {directive.reason or 'no reason given'}",
            waived=is_new,
        )

    def _is_new(self, directive: Directive, finding: Finding, source: SourceFile) -> bool:
        if self._earlier_lines is None:
            return False
        if directive.whole_file:
            earlier = self._earlier(source.path)
            return not any(d.reaches(finding) and _may_silence(d, finding) for d in earlier)
        # What was said of one secret does not hold for the next value in its place.
        return _is_secret(finding) or bool(
            source.change.added_within(directive.line, directive.line)
        )

    def _objection(self, directive: Directive) -> str | None:
        if directive.whole_file:
            return "this ignore-file counts only once it is merged."
        if self._authority == "gate":
            return 'a new suppression does not count, since new_suppressions is "gate".'
        return None if directive.reason else "a new suppression needs a reason after the `]`."

    def _read(self, path: str) -> dict[int, list[Directive]]:
        """By the line that they cover; 0 for the whole file."""
        source = self._sources(path)
        by_line: dict[int, list[Directive]] = {}
        for directive in directives_in(source.lines if source else []):
            line = 0 if directive.whole_file else directive.line
            by_line.setdefault(line, []).append(directive)
            if line and directive.stands_alone:
                by_line.setdefault(line + 1, []).append(directive)
        return by_line

    def _read_earlier(self, path: str) -> list[Directive]:
        source = self._sources(path)
        lines = self._earlier_lines(source) if source and self._earlier_lines else []
        return [directive for directive in directives_in(lines) if directive.whole_file]


def _is_secret(finding: Finding) -> bool:
    """Merged with a model's finding, a secret rule's keeps only its id."""
    return finding.source == "secret" or finding.rule_id.startswith("secret-")


def _may_silence(directive: Directive, finding: Finding) -> bool:
    return not _is_secret(finding) or finding.rule_id.lower() in directive.names


def directives_in(lines: Sequence[str]) -> list[Directive]:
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
            directives.append(Directive(number, bool(found["file"]), names, reason, alone))
    return directives
