"""Before findings are paired, learn from git's objects which values their masks hide."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache

from msgspec.structs import replace

from reviewlint.core.report import Finding
from reviewlint.core.secret_values import SecretValue
from reviewlint.core.secrets import MASK, mask
from reviewlint.core.text import digest

# The secrets of a file, by its path and its content's id. None if that version is not at hand.
ValueReader = Callable[[str, str], list[SecretValue] | None]


def with_values(
    findings: Iterable[Finding], content: Mapping[str, str], read: ValueReader
) -> list[Finding]:
    """For pairing only: a digest of a weak password must never be stored or shown.

    A secret whose version is gone gets a digest of its place, so it equals no other value.
    """
    values_in = cache(lambda path: read(path, content[path]) if path in content else None)
    result = []
    for finding in findings:
        # An earlier release may have masked less.
        code = finding.existing_code and mask(finding.existing_code)
        digests = finding.value_digests
        if not digests and MASK in (code or "") and not (finding.removed or finding.commit):
            digests = digests_at(finding, values_in(finding.path) or ())
        if not digests and finding.source == "secret":
            version = finding.commit or content.get(finding.path or "")
            digests = (digest(version, finding.start_line, finding.start_column, finding.content),)
        copies = finding.copies
        if finding.source == "secret":  # it is the value that may have been copied
            copies = sum(value.digest in digests for value in values_in(finding.path) or ())
        result.append(replace(finding, existing_code=code, value_digests=digests, copies=copies))
    return result


def digests_at(finding: Finding, values: Iterable[SecretValue]) -> tuple[str, ...]:
    """A secret rule's finding is about one value, even if its line holds several."""
    is_one = finding.source == "secret"
    start = finding.start_line, (finding.start_column if is_one else None) or 0
    end = finding.end_line, (finding.end_column if is_one else None) or float("inf")
    return tuple(
        value.digest
        for value in values
        if (value.start_line, value.start_column) < end
        and start < (value.end_line, value.end_column)
    )


def may_hide_the_same(old: Finding, new: Finding) -> bool:
    return not old.value_digests or set(new.value_digests) <= set(old.value_digests)
