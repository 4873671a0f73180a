"""The `builtin` stage: pattern and secret rules, offline, on added lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from reviewlint.changeset.filter import ChangedFile
from reviewlint.changeset.past_versions import remember_secrets
from reviewlint.changeset.revision import Revision
from reviewlint.changeset.skips import is_secret_file
from reviewlint.core.fixes import display_loss
from reviewlint.core.levels import reaches
from reviewlint.core.limits import FILE_BYTES, MIB, REGEX_SECONDS
from reviewlint.core.literals import words_in
from reviewlint.core.report import Finding
from reviewlint.core.secrets import mask
from reviewlint.core.source import SourceFile, Sources
from reviewlint.core.text import digest, named_files
from reviewlint.findings.advice import comment_for
from reviewlint.findings.placing import on_lines
from reviewlint.findings.suppression import directives_in
from reviewlint.git.versions import Version, read_ahead
from reviewlint.policy.policy import Policy
from reviewlint.policy.rule_names import RuleNames
from reviewlint.ruleset.applying import Hit, Subject
from reviewlint.ruleset.layering import LayeredRule, RuleSet
from reviewlint.ruleset.records import Rule
from reviewlint.syntax.embedded import Embedded, embedded_in, is_notebook
from reviewlint.syntax.search import PatternError, Span

# Prose shows suppressions as examples.
_DOCUMENTS = (".md", ".mdx", ".rst", ".adoc", ".txt")


class StaticFailure(Exception):
    """A rule could not be applied to a file, which therefore is not reviewed."""


class Checked(NamedTuple):
    path: str
    findings: list[Finding]
    # Why a rule could not be applied, if one could not.
    failure: str
    notes: list[str]
    may_be_misread: bool


def check_files(
    policy: Policy, revision: Revision, files: Sequence[ChangedFile]
) -> Iterator[Checked]:
    """It does all that needs a file's text, since it may run in a process of its own."""
    blobs = [file.change.new if _gains_lines(file) else None for file in files]
    names, change = RuleNames(policy.rules), revision.change
    for file, version in zip(files, read_ahead(change.workspace, blobs), strict=True):
        try:
            findings, failure = _advised_findings(file, version, policy, revision), ""
        except StaticFailure as error:
            findings, failure = [], str(error)
        if not change.head and any(f.source == "secret" and not f.value_digests for f in findings):
            remember_secrets(change.workspace, file.path, file.change.content_hash)
        notes = list(notes_on_suppressions(file, version, names))
        yield Checked(file.path, findings, failure, notes, may_be_misread(file, version))


def notes_on(checked: Iterable[Checked]) -> Iterator[str]:
    in_order = sorted(checked, key=lambda one: one.path)
    yield from (note for one in in_order for note in one.notes)
    if misread := [one.path for one in in_order if one.may_be_misread]:
        yield f"Not valid UTF-8, which can hide a finding: {named_files(misread)}. Save as UTF-8."


def _advised_findings(
    file: ChangedFile, version: Version, policy: Policy, revision: Revision
) -> list[Finding]:
    sources = cache(lambda _: revision.masked(file.change, version))
    return [
        replace(finding, advice=comment_for(finding, sources(file.path)))
        if reaches(finding.severity, policy.settings.fail_on)
        else finding
        for finding in static_findings(file, version, sources, policy.rules)
    ]


def _gains_lines(file: ChangedFile) -> bool:
    is_readable = file.is_linted or not file.failure
    return is_readable and any(edit.new_count for edit in file.change.edits)


def static_findings(
    file: ChangedFile, version: Version, sources: Sources, rules: RuleSet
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
    is_linted = file.is_linted or not file.skip
    inner = embedded_in(file.path, version.text) if is_linted else None
    # Of a notebook's own text, which holds its outputs, only the secrets are of interest.
    reads_all = is_linted and (not inner or inner.is_in_place)
    own = [p for p in rules.static_rules(file.path, file.language) if p.rule.secret or reads_all]
    found = list(_hits(subject, own, file.path))
    if inner:
        candidates = (p for p in rules.static_rules(file.path, inner.language) if not p.rule.secret)
        applicable = [p for p in candidates if p.rule.pattern is not None or p not in own]
        for rule, hits in _hits(_subject_of(inner), applicable, file.path):
            found.append((rule, _in_the_file(hits, inner, version)))
    return [one for rule, hits in found for one in _findings(rule, hits, file, sources)]


def _subject_of(inner: Embedded) -> Subject:
    # A notebook's `%magic` and `!command` would derail the parser.
    lines = (
        inner.lines
        if inner.is_in_place
        else [re.sub(r"^(\s*)[%!](?=[%\w./])", r"\1#", x) for x in inner.lines]
    )
    return Subject("\n".join(lines), inner.language)


def _in_the_file(hits: list[Hit], inner: Embedded, version: Version) -> list[Hit]:
    placed = []
    for span, message, _, fixed in hits:
        start, end = inner.origins[span.start_line - 1], inner.origins[span.end_line - 1]
        own = [line.removesuffix("\r") for line in inner.lines[span.start_line - 1 : span.end_line]]
        is_alone = inner.is_in_place and own == version.lines[start - 1 : end]
        columns = (span.start_column, span.end_column) if inner.is_in_place else (0, 0)
        placed.append(
            Hit(
                Span(start, columns[0], end, columns[1]), message, None, fixed if is_alone else None
            )
        )
    return placed


def _hits(
    subject: Subject, applicable: Sequence[LayeredRule], path: str
) -> Iterator[tuple[Rule, list[Hit]]]:
    present = words_in(subject.text, tuple(word for p in applicable for word in p.rule.telltales))
    for layered in applicable:
        rule = layered.rule
        if not rule.may_match(subject.text, present):
            continue
        try:
            # Few rules match, so globs that would spare no work are tested last.
            if rule.path and not rule.secret and not layered.covers(path):
                continue
            if (matches := subject.matches(rule)) and layered.covers(path):
                yield rule, matches
        except PatternError:
            continue  # a rule without `language` met one in which its pattern is not code
        except TimeoutError:
            if not layered.covers(path):
                continue
            raise StaticFailure(
                f"the regex of rule `{rule.id}` took over {REGEX_SECONDS:g} s; simplify it"
            ) from None


def _findings(
    rule: Rule, hits: list[Hit], file: ChangedFile, sources: Sources
) -> Iterator[Finding]:
    for span, message, secret, fixed in hits:
        if not (added := file.change.added_within(span.start_line, span.end_line)):
            continue
        added = added[:1] if secret else added  # the rest of a key is only more masks
        source = sources(file.path)
        assert source
        if not secret and is_notebook(file.path) and _was_there(source, added):
            continue
        finding = Finding(
            rule_id=rule.id,
            placement="line",
            severity=rule.severity or "medium",
            category=rule.category or ("security" if rule.secret else "other"),
            content=message,
            source="secret" if rule.secret else "pattern",
            start_column=(added[0] == span.start_line and span.start_column) or None,
            end_column=(added[-1] == span.end_line and span.end_column) or None,
        )
        finding = on_lines(finding, source, added[0], added[-1])
        if secret and not secret.is_guessable:
            fingerprint = digest(finding.fingerprint, secret.digest)
            finding = replace(finding, fingerprint=fingerprint, value_digests=(secret.digest,))
        yield _with_fix(finding, span, fixed, source) if fixed else finding


def _with_fix(finding: Finding, span: Span, fixed: str, source: SourceFile) -> Finding:
    """A finding holds only the match's added lines, so the fix must leave the others alone."""
    before = "".join(
        f"{line}\n" for line in source.lines[span.start_line - 1 : finding.start_line - 1]
    )
    after = "".join(f"\n{line}" for line in source.lines[finding.end_line : span.end_line])
    if not (fixed.startswith(before) and fixed[len(before) :].endswith(after)):
        return finding
    code = fixed.removeprefix(before).removesuffix(after)
    if loss := display_loss(f"{finding.existing_code}\n{mask(code)}"):
        return replace(finding, suggestion_withheld=loss)
    return replace(finding, suggestion_code=code if code != finding.existing_code else None)


def _was_there(source: SourceFile, lines: range) -> bool:
    """To add a line to a cell rewrites the one above it, for the sake of a comma."""
    edit = next(edit for edit in source.change.edits if lines.start in edit.added)
    removed = [source.old_lines[n - 1] for n in edit.removed]
    added = [source.lines[n - 1] for n in edit.added]
    return all(
        added.count(source.lines[n - 1]) <= removed.count(source.lines[n - 1]) for n in lines
    )


def notes_on_suppressions(file: ChangedFile, version: Version, names: RuleNames) -> Iterator[str]:
    if file.skip or file.path.endswith(_DOCUMENTS) or not file.may_have_suppressions:
        return
    for directive in directives_in(version.lines):
        where = f"{file.path}:{directive.line}: this suppression"
        if not directive.names and not directive.whole_file:
            yield f"{where} names nothing. Put a rule's id in brackets after `ignore`."
        for name in sorted(directive.names):
            if problem := names.problem_in_suppression(mask(name[:100]), file.path):
                yield f"{where} {problem}"


def may_be_misread(file: ChangedFile, version: Version) -> bool:
    """In Shift JIS and its like, half of a character can pass for a backslash or a bracket."""
    if file.skip or not version.has_undecodable_bytes:
        return False
    added = (version.lines[n - 1] for edit in file.change.edits for n in edit.added)
    return file.language is not None or any("\ufffd" in line for line in added)
