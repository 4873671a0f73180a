"""Code from other places in the revision: definitions, callers, and files that a reply names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from reviewlint.changeset.revision import Revision
from reviewlint.context.enclosing import Found, enclosing_definition
from reviewlint.core.source import SourceFile, per_source
from reviewlint.git.repository import with_parents
from reviewlint.syntax.languages import extensions_of, language_of
from reviewlint.syntax.outline import outline

_NAMES_SEARCHED = 30
_FILES_PARSED_PER_NAME = 4
_DEFINITIONS_PER_NAME = 2
_CALLERS_PER_NAME = 4
_DEFINITION_LINES = 60
_FILE_LINES = (300, 150, 50)
_RELATED = [("javascript", "typescript", "tsx"), ("c", "cpp"), ("java", "kotlin", "scala")]
_CALL = re.compile(r"\b([A-Za-z_]\w{2,})(?=[!?]?(?:<[\w, ]*>)?\()")
_NOT_CALLS = frozenset(
    """
    for while switch catch return sizeof typeof func function def and not new super self this
    len str int print range list dict set get append push map assert expect require
    """.split()
)
_DEFINING = r"\b(?:def|func|function|fn|fun|class|struct|interface|enum|type|trait|const|define)\b"


def called_names(code: Iterable[str]) -> list[str]:
    """Most used first, then longest, since a long name is more likely the project's own."""
    calls = Counter(name for line in code for name in _CALL.findall(line) if name not in _NOT_CALLS)
    return sorted(calls, key=lambda name: (-calls[name], -len(name), name))[:_NAMES_SEARCHED]


@per_source
def changed_signatures(source: SourceFile) -> list[str]:
    """Names whose definition the change removed, renamed or gave another signature."""
    if not any(edit.old_count for edit in source.change.edits):
        return []
    removed = {line for edit in source.change.edits for line in edit.removed}
    before = outline(SourceFile(source.change, source.old_lines)).definitions
    names_before = {old.name for old in before}
    edited = [old.name for old in before if not removed.isdisjoint(old.signature)]
    edited += [
        new.name
        for new in outline(source).definitions
        if len(new.signature) > 1
        and new.name in names_before
        and source.change.added_within(new.signature.start, new.signature.stop - 1)
    ]
    telling = [name for name in dict.fromkeys(edited) if len(name) > 2 and name not in _NOT_CALLS]
    return telling[:_NAMES_SEARCHED]


class Lookup:
    """One search of the revision for a set of names, ranked by nearness to `origins`."""

    def __init__(self, revision: Revision, names: Sequence[str], origins: Sequence[str]) -> None:
        self._revision = revision
        self._origins = origins
        self._directories = {parent for path in origins for parent in with_parents(path)}
        self._hits: dict[str, list[tuple[str, int, str]]] = defaultdict(list)
        extensions = _related_extensions(origins)
        wanted = set(names)
        for hit in revision.change.tree.grep(names, extensions) if names and extensions else ():
            for name in wanted.intersection(re.findall(r"\w+", hit[2])):
                self._hits[name].append(hit)

    def definitions(self, name: str) -> list[Found]:
        def likely_first(hit: tuple[str, int, str]) -> tuple[object, ...]:
            before = hit[2].partition(name)[0]
            typed = re.search(r"^\s*[\w:<>\[\],*& ]*$", before) and "return" not in before
            return not re.search(_DEFINING, before), not typed, self._distance(hit[0])

        paths = dict.fromkeys(path for path, _, _ in sorted(self._hits[name], key=likely_first))
        sources = map(self._revision.visible, list(paths)[:_FILES_PARSED_PER_NAME])
        found = [
            (source, [definition.lines[:_DEFINITION_LINES]])
            for source in filter(None, sources)
            for definition in outline(source).definitions
            if definition.name == name
        ]
        return sorted(found, key=lambda one: self._distance(one[0].path))[:_DEFINITIONS_PER_NAME]

    def callers(self, name: str) -> list[Found]:
        found: list[Found] = []
        for path, number, _ in sorted(self._hits[name], key=lambda hit: self._distance(hit[0])):
            source = self._revision.visible(path)
            if source is None or source.hunk_at(number, number):
                continue
            shape = outline(source)
            declared = [*shape.imports, *(d.signature for d in shape.definitions if d.name == name)]
            if any(number in lines for lines in declared):
                continue
            caller = enclosing_definition(source, range(number, number + 1))
            near = range(number - 3, number + 5)
            found.append((source, [caller.signature, near] if caller else [near]))
            if len(found) == _CALLERS_PER_NAME:
                break
        return found

    def _distance(self, path: str) -> tuple[bool, bool, int, str]:
        shared = len(self._directories.intersection(with_parents(path)))
        return path not in self._origins, "test" in path.lower(), -shared, path


def requested(revision: Revision, needs: Sequence[str], origins: Sequence[str]) -> Iterator[Found]:
    """What a reply asked for: a path, a symbol, or `callers of` a symbol."""
    symbols: dict[tuple[str, bool], None] = {}
    for need in needs:
        if source := named_file(revision, need):
            yield from start_of(source)
        elif "/" not in need and (words := re.findall(r"[A-Za-z_]\w+", need)):
            symbols[words[-1], words[0].lower() == "callers"] = None
    lookup = Lookup(revision, [name for name, _ in symbols], origins)
    for name, wants_callers in symbols:
        yield from ([] if wants_callers else lookup.definitions(name)) or lookup.callers(name)


def start_of(source: SourceFile) -> list[Found]:
    """Offers of less and less of a file, so that a budget takes as much as it can."""
    return [(source, [range(1, lines + 1)]) for lines in _FILE_LINES]


def named_file(revision: Revision, name: str) -> SourceFile | None:
    """A tracked file, by its path or by the end of it if only one ends so."""
    name = name.strip().removeprefix("./")
    tree = revision.change.tree
    if tree.blob(name) or "." not in name:
        return revision.visible(name)
    paths = [path for path in tree.paths() if path.endswith(f"/{name}")]
    return revision.visible(paths[0]) if len(paths) == 1 else None


def _related_extensions(paths: Iterable[str]) -> list[str]:
    languages = set(filter(None, map(language_of, paths))) - {"json", "yaml"}
    for family in _RELATED:
        languages.update(family if languages.intersection(family) else ())
    return sorted(extension for language in languages for extension in extensions_of(language))
