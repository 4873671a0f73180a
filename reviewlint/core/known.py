"""A finding as the baseline and the dismissals record it: enough to read, and to know it again."""

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Struct

from reviewlint.core.levels import Category, Severity
from reviewlint.core.report import Finding, Source
from reviewlint.core.secrets import MASK, mask

BASELINE_FILE = ".reviewlint/baseline.json"
DISMISSALS_FILE = ".reviewlint/dismissed.toml"


class KnownFinding(Struct, frozen=True, kw_only=True, omit_defaults=True):
    path: str | None = None
    line: int = 0
    rule: str
    # For a dismissal: why, and who decided.
    reason: str = ""
    by: str = ""
    finding: str = ""
    code: str | None = None
    severity: Severity = "high"
    category: Category = "bug"
    source: Source = "pattern"
    id: str = ""
    copies: int = 1
    repeated: tuple[int, ...] = ()
    removed: bool = False
    # Which secret the mask hides: a digest, if none could guess it, and its place in a version.
    digests: tuple[str, ...] = ()
    columns: tuple[int, ...] = ()
    version: str | None = None
    commit: str | None = None

    @classmethod
    def of(
        cls, finding: Finding, content: Mapping[str, str], reason: str = "", by: str = ""
    ) -> "KnownFinding":
        is_masked = finding.source == "secret" or MASK in (finding.existing_code or "")
        return cls(
            path=finding.path,
            line=finding.start_line,
            rule=finding.rule_id,
            reason=reason,
            by=by,
            finding=finding.content,
            code=finding.existing_code and mask(finding.existing_code),
            severity=finding.severity,
            category=finding.category,
            source=finding.source,
            id=finding.fingerprint,
            copies=finding.copies,
            repeated=finding.repeated_lines,
            removed=finding.removed,
            digests=finding.value_digests,
            columns=tuple(filter(None, (finding.start_column, finding.end_column))) * is_masked,
            version=content.get(finding.path or "") if is_masked else None,
            commit=finding.commit,
        )

    @property
    def as_finding(self) -> Finding:
        start_column, end_column, *_ = *self.columns, None, None
        return Finding(
            rule_id=self.rule,
            path=self.path,
            start_line=self.line,
            end_line=self.line + (0 if self.removed else (self.code or "").count("\n")),
            start_column=start_column,
            end_column=end_column,
            placement="line" if self.line else "file" if self.path else "general",
            severity=self.severity,
            category=self.category,
            content=self.finding,
            existing_code=self.code,
            fingerprint=self.id,
            source=self.source,
            removed=self.removed,
            copies=self.copies,
            repeated_lines=self.repeated,
            value_digests=self.digests,
            commit=self.commit,
        )

    @property
    def as_table(self) -> dict[str, Any]:
        table: dict[str, Any] = msgspec.to_builtins(self)
        return {key: value for key, value in table.items() if value != ()}

    @property
    def position(self) -> tuple[str, int, str, str]:
        return self.path or "", self.line, self.rule, self.id
