"""Spend a request's room on the conventions that cover its files."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, groupby
from typing import NamedTuple

from reviewlint.conventions.discovery import Discovery, Document
from reviewlint.conventions.excerpts import Excerpt, Kind
from reviewlint.conventions.places import ConventionFile, Format
from reviewlint.core.globs import matches
from reviewlint.core.text import estimate_tokens, one_line, shown_path
from reviewlint.core.tree import directories_above, directory_of

_FRAME_TOKENS = 25
_NOTE_EXCERPTS = 12


class Briefing(NamedTuple):
    text: str = ""
    files: tuple[ConventionFile, ...] = ()


class Conventions:
    """Nothing is read until a model is to be told."""

    def __init__(
        self, discovery: Discovery, chosen: Sequence[str] | None, named: Sequence[str], tokens: int
    ) -> None:
        """`chosen` are globs that narrow the usual files, and `named` further files."""
        self._discovery = discovery
        self._chosen = chosen
        self._named = named
        self._tokens = tokens
        self._documents: list[Document] = []
        self._in_directory = cache(self._load)
        self._above = cache(
            lambda parent: [*chain(*map(self._in_directory, directories_above(parent)))]
        )
        self._covering = cache(self._find_covering)
        self._briefing = cache(self._brief)
        self.notes = discovery.notes

    def briefing(self, paths: Iterable[str]) -> Briefing:
        return self._briefing(frozenset(chain.from_iterable(map(self._covering, paths))))

    def _find_covering(self, path: str) -> list[int]:
        return [n for n in self._above(directory_of(path)) if self._documents[n].covers(path)]

    def _load(self, directory: str) -> range:
        start = len(self._documents)
        files = self._discovery.files_in(directory) if self._chosen != () else []
        files = [one for one in files if self._chosen is None or matches(self._chosen, one[0])]
        usual = {path for path, _ in files}
        named = (path for path in self._named if not directory and path not in usual)
        for path, form in (*files, *((path, Format(path, is_for_review=True)) for path in named)):
            self._documents += self._discovery.documents(path, form, directory)
        return range(start, len(self._documents))

    def _brief(self, numbers: frozenset[int]) -> Briefing:
        documents = [
            self._documents[n] for n in sorted(numbers, key=lambda n: (self._documents[n].path, n))
        ]
        # A link adds nothing to a file that is here by its own right.
        direct = {one.path for one in documents if not one.is_linked}
        documents = [one for one in documents if not (one.is_linked and one.path in direct)]
        offers = sorted(
            (rank, at, excerpt)
            for at, one in enumerate(documents)
            for rank, excerpt in _ranked(one)
        )
        room, seen, opened = self._tokens, set[object](), set[object]()
        fates: dict[tuple[int, Excerpt], bool] = {}
        closed = set[tuple[int, int]]()
        first_cut = max(Kind) + 1
        for _, at, excerpt in offers:
            document = documents[at]
            words = " ".join(excerpt.text.split())
            if (words, "") in seen or (words, _scope(document)) in seen:
                continue
            if (place := (document.path, excerpt.line)) in seen and document.is_linked:
                continue
            seen |= {(words, _scope(document)), place}
            section = at, excerpt.heading_line
            frames = {at, section} - opened
            size = estimate_tokens(excerpt.text) + 2 + len(frames) * _FRAME_TOKENS // 2
            # Once a convention is cut, nothing of a lesser kind takes the room that it left.
            may_enter = _kind(document, excerpt) <= first_cut and section not in closed
            fates[at, excerpt] = fits = may_enter and size <= room
            if fits:
                room, opened = room - size, opened | frames
            else:
                closed.add(section)
                first_cut = min(first_cut, _kind(document, excerpt))
        blocks, files = [], dict[str, tuple[dict[str, None], dict[str, None]]]()
        for at, document in enumerate(documents):
            known = [one for one in document.excerpts if (at, one) in fates]
            if sent := [one for one in known if fates[at, one]]:
                blocks.append("\n".join(_written(document, sent)))
            for one in known:
                sent_headings, cut_headings = files.setdefault(document.path, ({}, {}))
                headings = sent_headings if fates[at, one] else cut_headings
                headings[one.heading or "its start"] = None
        listed = (
            ConventionFile(path, tuple(sent), tuple(cut)) for path, (sent, cut) in files.items()
        )
        return Briefing("\n\n".join(blocks), tuple(listed))


def _kind(document: Document, excerpt: Excerpt) -> Kind:
    if document.is_linked:
        return Kind(excerpt.kind + 1) if excerpt.kind < Kind.DETAIL else excerpt.kind
    is_prose = excerpt.kind in (Kind.ADVICE, Kind.BACKGROUND) and not excerpt.is_example
    if not (document.is_for_review and is_prose):
        return excerpt.kind
    # All of a short note to a reviewer is meant, while a long guide also explains.
    is_aside = excerpt.kind is Kind.BACKGROUND and len(document.excerpts) > _NOTE_EXCERPTS
    return Kind.ADVICE if is_aside else Kind.CONVENTION


def _ranked(document: Document) -> Iterator[tuple[tuple[int, ...], Excerpt]]:
    is_for_all = document.globs is None or not set(document.globs).isdisjoint(
        ("**", "/**", "**/*", "/**/*")
    )
    nearness = -document.directory.count("/")
    standing = document.is_linked, not document.is_for_review, nearness, is_for_all
    # Files of equal standing take turns, so that their names do not decide.
    spent = Counter[tuple[int, ...]]()
    for excerpt in document.excerpts:
        is_announced = excerpt.is_announced or document.is_for_review
        rank = (_kind(document, excerpt), *standing, not is_announced)
        yield (*rank, spent[rank]), excerpt
        spent[rank] += len(excerpt.text)


def _scope(document: Document) -> str:
    globs = [glob.lstrip("/") for glob in document.globs or ("",)]
    return one_line(", ".join(document.directory + glob for glob in globs), 200)


def _written(document: Document, excerpts: Sequence[Excerpt]) -> Iterator[str]:
    only = f", for {scope}" if (scope := _scope(document)) else ""
    yield f"From {shown_path(document.path)}{only}:"
    for (heading, _), run in groupby(excerpts, lambda one: (one.heading, one.heading_line)):
        yield from [f"## {heading}"] if heading else []
        yield from (f"@@ {one.line}\n{one.text}" for one in run)
