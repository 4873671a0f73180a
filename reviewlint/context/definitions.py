"""Find where a name is defined. A grammar decides; the text says which files to parse first."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from reviewlint.context.corpus import is_prose, is_test
from reviewlint.context.enclosing import definitions_at
from reviewlint.context.sweep import Sweep, compiled
from reviewlint.core.source import SourceFile
from reviewlint.syntax.languages import language_of
from reviewlint.syntax.outline import Definition, outline

_FILES_PARSED = 25
# Past so many files that may declare a name, only those that mention its owner are of interest.
_FILES_RANKED = 300
_KEYWORD = (
    r"\b(?:def|class|fn|func|fun|function\*?|struct|union|interface|enum|type|trait|record|object"
    r"|define|macro_rules!|module|const|let|var|val|static)\s+(?:\([^()\n]*\)\s*|self\.|mut\s+)?"
)
# What may stand before a declared name: modifiers and a type, but no operator or call.
_DECLARATOR = r"^[ \t]*(?:[\w<>\[\],*&:?.~#@ \t]*[ \t*&>:~.#])?"
_AFTER_DECLARED = r"\s*(?:[=:;,{<\[?]|\([^;\n]*$|\(.*(?:\{|\)\s*=>)|$)"


class Name(NamedTuple):
    word: str
    # The class, type or module that the query puts before it.
    owner: str | None

    @classmethod
    def of(cls, query: str) -> "Name | None":
        """From `Ledger.close`, `ledger::Ledger::close()`, `(*Ledger).close` or `def close`."""
        plain = re.sub(r"<[^<>]*>(?!\w)|(?<=\w)\(.*", "", query.strip())
        parts = re.findall(r"[\w$]+(?:-[\w$]+)*", plain.rpartition(" ")[2])
        owner = parts[-2] if len(parts) > 1 and parts[-2] not in ("self", "this", "cls") else None
        return cls(parts[-1], owner) if parts else None

    @property
    def expression(self) -> str:
        start, end = (
            r"\b" * bool(re.match(r"\w", edge, re.ASCII)) for edge in (self.word[0], self.word[-1])
        )
        return f"{start}{re.escape(self.word)}{end}"


class Located(NamedTuple):
    source: SourceFile
    definition: Definition
    is_owned: bool


def find_definitions(sweep: Sweep, name: Name) -> tuple[list[Located], bool]:
    """The likeliest first, and whether every file that might hold one was parsed."""
    word, owner = name.word.encode(), (name.owner or "").encode()
    by_keyword = compiled(_KEYWORD + name.expression)
    by_shape = compiled(_DECLARATOR + name.expression + _AFTER_DECLARED)
    stems = {re.sub(r"\W|_", "", part.lower()) for part in (name.word, name.owner) if part}
    ranked: list[tuple[bool, bool, bool, bool, str]] = []
    for path, data in chain.from_iterable(sweep.raw_hits(lambda data: word in data)):
        if len(ranked) >= _FILES_RANKED and not owner:
            break
        if len(ranked) >= _FILES_RANKED and owner not in data:
            continue
        if (is_declared := by_keyword(data)) or by_shape(data):
            stem = re.sub(r"\W|_", "", path.rpartition("/")[2].partition(".")[0].lower())
            is_home = stem in stems
            ranked.append(
                (not (is_home or owner in data), is_prose(path), not is_home, not is_declared, path)
            )
    ranked.sort(key=lambda entry: entry[:-1])
    sources = sweep.visible([entry[-1] for entry in ranked])
    found = [
        Located(source, definition, _is_owned(source, definition, name.owner))
        for source in islice(sources, _FILES_PARSED)
        for definition in _defined_in(source, name)
    ]
    found.sort(
        key=lambda one: (not one.is_owned, one.definition.is_minor, is_test(one.source.path))
    )
    return found, next(sources, None) is None and len(ranked) < _FILES_RANKED


def _defined_in(source: SourceFile, name: Name) -> list[Definition]:
    found: list[Definition] = []
    for definition in outline(source):
        # A constructor has the name of the class that holds it.
        if definition.name == name.word and not any(
            definition.lines.start in f.lines for f in found
        ):
            found.append(definition)
    return found or list(_by_layout(source, name))


def _by_layout(source: SourceFile, name: Name) -> Iterator[Definition]:
    """Where there is no grammar, or macros defeat it: a declaration and its indented body."""
    opens = rf"(?=\w)[\w *&:<>]*{name.expression}\([^;{{]*\{{"
    if language_of(source.path) is None:
        opens += rf"|\s*(?:export |async |pub )*(?:{_KEYWORD}|sub ){name.expression}"
    for number, line in enumerate(() if is_prose(source.path) else source.lines, 1):
        if name.word not in line or not re.match(opens, source.quote(number, number + 8)):
            continue
        if any(outer.is_callable for outer in definitions_at(source, number)):
            continue  # a local variable
        deeper = re.compile(rf"\s{{{len(line) - len(line.lstrip()) + 1}}}|\s*(?:$|[{{)#]|\w+:$)")
        stop = next(
            (n for n in range(number, len(source.lines)) if not deeper.match(source.lines[n])),
            len(source.lines),
        )
        stop += bool(re.match(r"\s*(?:[}\]]|end\b)", source.quote(stop + 1, stop + 1)))
        yield Definition(name.word, range(number, stop + 1), range(number, number + 1), "(" in line)


def _is_owned(source: SourceFile, definition: Definition, owner: str | None) -> bool:
    if owner is None:
        return True
    outer = [d for d in definitions_at(source, definition.lines.start) if d != definition]
    # Go's receiver, and the `Ledger::` of C++, stand before the name.
    lead = source.quote(definition.signature.start, definition.signature[-1])
    lead = re.split(rf"\b{re.escape(definition.name)}\b", lead)[0]
    names = [d.name for d in outer] or re.findall(r"\w+", f"{lead} {source.path}")
    return _plain(owner) in map(_plain, names)


def _plain(name: str) -> str:
    """A variable is often named after its type."""
    return name.lower().replace("_", "")
