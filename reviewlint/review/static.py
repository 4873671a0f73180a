"""The `builtin` stage: pattern and secret rules, offline, on added lines."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewlint.core.limits import FILE_BYTES, MIB, REGEX_SECONDS
from reviewlint.core.literals import words_in
from reviewlint.core.report import Finding
from reviewlint.core.source import Sources
from reviewlint.core.text import digest
from reviewlint.findings.placing import on_lines
from reviewlint.git.versions import Version, read_ahead
from reviewlint.plan.filter import PlannedFile
from reviewlint.plan.revision import Revision
from reviewlint.plan.skips import is_secret_file
from reviewlint.ruleset.layering import RuleSet
from reviewlint.ruleset.matching import Hit, Subject
from reviewlint.ruleset.schema import Rule
from reviewlint.syntax.matching import PatternError


class StaticFailure(Exception):
    """A rule could not be applied to a file, which therefore is not reviewed."""


def files_with_versions(
    files: Sequence[PlannedFile], revision: Revision
) -> Iterator[tuple[PlannedFile, Version]]:
    """A file that gains no line comes with an empty version: these rules have nothing to read."""
    blobs = [file.change.new if _gains_lines(file) else None for file in files]
    return zip(files, read_ahead(revision.change.workspace, blobs), strict=True)


def _gains_lines(file: PlannedFile) -> bool:
    is_readable = file.is_linted or not file.failure
    return is_readable and any(edit.new_count for edit in file.change.edits)


def static_findings(
    file: PlannedFile, version: Version, sources: Sources, rules: RuleSet
) -> list[Finding]:
    """A skipped file is still read for secrets."""
    if not version.data:
        return []
    if version.is_oversize:
        raise StaticFailure(
            f"over the limit of {FILE_BYTES // MIB} MiB a file, so it was not searched for "
            "secrets; exclude it"
        )
    subject = Subject(version.text, file.language, secret_file=is_secret_file(file.path))
    findings: list[Finding] = []
    is_linted = file.is_linted or not file.skip
    applicable = [
        p for p in rules.static_rules(file.path, file.language) if p.rule.secret or is_linted
    ]
    present = words_in(subject.text, tuple(word for p in applicable for word in p.rule.telltales))
    for placed in applicable:
        rule = placed.rule
        if not rule.may_match(subject.text, present):
            continue
        try:
            # Few rules match, so globs that would spare no work are tested last.
            if rule.path and not rule.secret and not placed.covers(file.path):
                continue
            if (matches := subject.matches(rule)) and placed.covers(file.path):
                findings += _findings(rule, matches, file, sources)
        except PatternError:
            continue  # a rule without `language` met one in which its pattern is not code
        except TimeoutError:
            if not placed.covers(file.path):
                continue
            raise StaticFailure(
                f"the regex of rule `{rule.id}` took over {REGEX_SECONDS:g} s; simplify it"
            ) from None
    return findings


def _findings(
    rule: Rule, hits: list[Hit], file: PlannedFile, sources: Sources
) -> Iterator[Finding]:
    for span, message, secret in hits:
        if not (added := file.change.added_within(span.start_line, span.end_line)):
            continue
        added = added[:1] if secret else added  # the rest of a key is only more masks
        source = sources(file.path)
        assert source
        finding = Finding(
            rule_id=rule.id,
            placement="line",
            severity=rule.severity or "medium",
            category=rule.category or ("security" if rule.secret else "other"),
            content=message,
            source="secret" if rule.secret else "pattern",
            start_column=span.start_column if added[0] == span.start_line else None,
            end_column=span.end_column if added[-1] == span.end_line else None,
        )
        finding = on_lines(finding, source, added[0], added[-1])
        if secret and not secret.is_guessable:
            fingerprint = digest(finding.fingerprint, secret.digest)
            finding = replace(finding, fingerprint=fingerprint, value_digests=(secret.digest,))
        yield finding
