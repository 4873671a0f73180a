"""Cut the selected files into groups whose boundaries hold still when one file changes."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise
from zlib import crc32

from msgspec import Struct

from reviewlint.changeset.filter import ChangedFile
from reviewlint.changeset.rows import Hunks, rendered, split_hunks
from reviewlint.core.errors import UserError
from reviewlint.core.text import estimate_tokens

GROUP_TOKENS = 12_000
_SMALLEST_SIDE = 0.3
_SMALLEST_PART_TOKENS = 100
_HEADER_TOKENS = 10


class Part(Struct, frozen=True):
    """A file's hunks, or some of them if the file is too large for one request."""

    file: ChangedFile
    hunks: Hunks
    tokens: int
    is_whole: bool = True


Group = tuple[Part, ...]


def make_groups(
    files: Iterable[ChangedFile], room: Callable[[Sequence[ChangedFile]], int]
) -> list[Group]:
    """`room` says how many tokens of code fit into a request about some files."""
    parts = [part for file in files for part in _parts(file, min(GROUP_TOKENS, room([file])))]
    ranks = [(0, 0), *(_boundary_rank(a.file.path, b.file.path) for a, b in pairwise(parts))]
    before = [0, *accumulate(part.tokens for part in parts)]
    groups = []
    runs = [(0, len(parts))] if parts else []
    while runs:
        start, stop = runs.pop()
        size = before[stop] - before[start]
        if stop - start == 1 or (
            size <= GROUP_TOKENS and size <= room([part.file for part in parts[start:stop]])
        ):
            groups.append(tuple(parts[start:stop]))
            continue
        least = _SMALLEST_SIDE * min(size, GROUP_TOKENS)
        cut = min(
            range(start + 1, stop),
            key=lambda at: (
                max(0, least - min(before[at] - before[start], before[stop] - before[at])),
                ranks[at],
                abs(2 * at - start - stop),
            ),
        )
        runs += [(cut, stop), (start, cut)]
    return groups


def halves(group: Group) -> list[Group]:
    """Smaller groups for a request that did not fit; empty if there is no sense in any."""
    if len(group) > 1:
        return [group[: len(group) // 2], group[len(group) // 2 :]]
    part = group[0]
    if part.tokens < 2 * _SMALLEST_PART_TOKENS:
        return []
    pieces = split_hunks(part.hunks, (part.tokens - _header_tokens(part.file)) * 2 // 3)
    return [(_part(part.file, piece, False),) for piece in pieces] if len(pieces) > 1 else []


def paths_of(group: Group) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part.file.path for part in group))


def shard_of_each_file(
    groups: Sequence[Group], other_paths: Iterable[str], shards: int
) -> dict[str, int]:
    """Shards from 1, filled evenly. Groups that share a split file stay together."""
    shard_of: dict[str, int] = {}
    load = dict.fromkeys(range(1, shards + 1), 0)
    for group in groups:
        shard = shard_of.get(group[0].file.path) or min(load, key=load.__getitem__)
        load[shard] += sum(part.tokens for part in group)
        shard_of |= dict.fromkeys(paths_of(group), shard)
    for number, path in enumerate(other_paths):
        shard_of.setdefault(path, number % shards + 1)
    return shard_of


def _parts(file: ChangedFile, room: int) -> list[Part]:
    whole = _part(file, file.hunks, True)
    if whole.tokens <= room:
        return [whole]
    room -= _header_tokens(file)
    if room < _SMALLEST_PART_TOKENS:
        raise UserError(
            f"the instructions and rules for {file.path} leave no room for its code. "
            f"Raise --max-tokens by {_SMALLEST_PART_TOKENS - room + 1000:,} or more."
        )
    return [_part(file, hunks, False) for hunks in split_hunks(file.hunks, room)]


def _part(file: ChangedFile, hunks: Hunks, is_whole: bool) -> Part:
    return Part(file, hunks, estimate_tokens(rendered(hunks)) + _header_tokens(file), is_whole)


def _header_tokens(file: ChangedFile) -> int:
    return _HEADER_TOKENS + estimate_tokens(file.path + (file.change.old_path or ""))


def _boundary_rank(left: str, right: str) -> tuple[int, int]:
    """Best where the paths share least. A hash breaks ties, since it ignores the files' sizes."""
    for depth, (one, other) in enumerate(zip(left.split("/"), right.split("/"), strict=False)):
        if one != other:
            return depth, crc32(other.encode())
    return len(left), 0
