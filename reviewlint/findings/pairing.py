"""Pair the findings of two runs. Baselines, `compare` and `publish` all use this."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import islice

from reviewlint.core.directives import bare, without_comment
from reviewlint.core.report import Finding
from reviewlint.findings.duplicates import worded_alike
from reviewlint.findings.placing import family
from reviewlint.findings.unmasking import may_hide_the_same

# Shorter lines, such as a closing bracket, say nothing about which finding this is.
_TELLING_LENGTH = 8
_CANDIDATES = 50


def match_findings(
    before: Sequence[Finding],
    after: Sequence[Finding],
    renames: Mapping[str, str] | None = None,
    is_gone: Callable[[str], bool] = lambda path: False,
) -> dict[int, int]:
    """The index in `before` of each finding of `after` that is not new. One to one.

    `renames` maps old paths to new ones. A finding in a file that `is_gone` may be anywhere now.
    Both sides should have been through `with_values`.
    """
    renames = renames or {}
    paths = {old.path: renames.get(old.path or "", old.path) for old in before}
    lost = {path for path in paths.values() if path and is_gone(path)}
    matcher = _Matcher(before, after)
    matcher.pair(lambda old: [old.fingerprint], lambda new: [new.fingerprint], _identical)
    matcher.pair(
        lambda old: [(paths[old.path], old.value_digests)] if _is_known_secret(old) else [],
        lambda new: [(new.path, new.value_digests)] if _is_known_secret(new) else [],
        lambda old, new: True,
    )
    matcher.pair(
        lambda old: [(paths[old.path], family(old), _code(old))] if _code(old) else [],
        lambda new: [(new.path, family(new), _code(new))],
        same_concern,
    )
    matcher.pair(lambda old: [old.fingerprint], lambda new: [new.fingerprint], _same_place)
    matcher.pair(
        lambda old: [(paths[old.path], line) for line in _telling_lines(old)],
        lambda new: [(new.path, line) for line in _telling_lines(new)],
        lambda old, new: same_concern(old, new) and _same_place(old, new),
    )
    matcher.pair(
        lambda old: [(family(old), _code(old))] if old.path in lost and _code(old) else [],
        lambda new: [(family(new), _code(new))],
        same_concern,
    )
    matcher.pair(
        lambda old: [] if _code(old) else [paths[old.path]],
        lambda new: [] if _code(new) else [new.path],
        lambda old, new: worded_alike(old, new, loosely=old.category == new.category),
    )
    return _without_extra_copies(matcher.pairs, before, after)


class _Matcher:
    def __init__(self, before: Sequence[Finding], after: Sequence[Finding]) -> None:
        self._before = before
        self._after = after
        self.pairs: dict[int, int] = {}

    def pair(
        self,
        old_keys: Callable[[Finding], Iterable[Hashable]],
        new_keys: Callable[[Finding], Iterable[Hashable]],
        agree: Callable[[Finding, Finding], bool],
    ) -> None:
        """Pair what is still single, if it shares a key and `agree` holds."""
        taken = set(self.pairs.values())
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index, old in enumerate(self._before):
            for key in () if index in taken else old_keys(old):
                waiting[key].append(index)
        for index, new in enumerate(self._after):
            for key in () if index in self.pairs or not waiting else new_keys(new):
                queue = waiting.get(key, deque())
                free = (
                    old
                    for old in islice(queue, _CANDIDATES)
                    if old not in taken and may_hide_the_same(self._before[old], new)
                )
                found = next((old for old in free if agree(self._before[old], new)), None)
                if found is not None:
                    queue.remove(found)
                    taken.add(found)
                    self.pairs[index] = found
                    break


def _without_extra_copies(
    pairs: dict[int, int], before: Sequence[Finding], after: Sequence[Finding]
) -> dict[int, int]:
    """If code occurs more often than it did, that many of the findings on it are new."""

    def key(finding: Finding) -> Hashable:
        return finding.path, family(finding), _code(finding), finding.value_digests

    known_new = Counter(key(new) for index, new in enumerate(after) if index not in pairs)
    kept = {}
    for index, old_index in pairs.items():
        old, new = before[old_index], after[index]
        if (
            old.copies
            and _code(old) == _code(new)
            and known_new[key(new)] < new.copies - old.copies
        ):
            known_new[key(new)] += 1
        else:
            kept[index] = old_index
    return kept


def _is_known_secret(finding: Finding) -> bool:
    return finding.source == "secret" and bool(finding.value_digests)


def _identical(old: Finding, new: Finding) -> bool:
    return old.content == new.content and _code(old) == _code(new)


def _same_place(old: Finding, new: Finding) -> bool:
    if _code(old) == _code(new):
        return True
    if "model" not in (old.source, new.source):
        # A rule's match differs only by how much of it a diff shows. Other lines are other code.
        smaller, larger = sorted((set(_lines(old)), set(_lines(new))), key=len)
        if not smaller <= larger:
            return False
    return not set(_telling_lines(old)).isdisjoint(_telling_lines(new))


def same_concern(old: Finding, new: Finding) -> bool:
    if "model" not in (old.source, new.source):
        return old.rule_id == new.rule_id
    same_kind = family(old) == family(new) and old.category == new.category
    return same_kind or worded_alike(old, new, loosely=True)


def _code(finding: Finding) -> str:
    return " ".join(_lines(finding)).strip()


def _telling_lines(finding: Finding) -> list[str]:
    """The lines that can only be this place in the file."""
    lines = (line for at, line in enumerate(_lines(finding)) if at not in finding.repeated_lines)
    telling = {line for line in lines if len(line) >= _TELLING_LENGTH}
    return sorted(telling, key=lambda line: (-len(line), line))


def _lines(finding: Finding) -> list[str]:
    lines = map(bare, (finding.existing_code or "").split("\n"))
    return [" ".join((without_comment(line) or line).split()) for line in lines]
