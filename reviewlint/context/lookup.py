"""Answer a model's look-ups. Every answer says whether it is all there is."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, chain, groupby, islice
from typing import Literal, NamedTuple

from msgspec import Struct

from reviewlint.changeset.rows import Hunks, lines_shown, rendered, widened
from reviewlint.context.corpus import Corpus
from reviewlint.context.definitions import Name, find_definitions
from reviewlint.context.enclosing import definitions_at, surroundings
from reviewlint.context.mentions import Use, find_lines, find_references
from reviewlint.context.sweep import Sweep, compiled
from reviewlint.core.errors import UserError
from reviewlint.core.globs import matches
from reviewlint.core.secrets.shapes import MASK
from reviewlint.core.source import QUOTED_LINE_LENGTH, SourceFile
from reviewlint.core.text import as_data, count, estimate_tokens, one_line, shown_path
from reviewlint.syntax.outline import outline

LookupKind = Literal["definition", "references", "search", "read"]

LOOKUPS_ANSWERED = 16
_SECONDS = 10.0
_LEAST_TOKENS = 150
# A list of lines needs less room than a function does.
_LIST_TOKENS = 800
_DEFINITIONS_SHOWN = 3
_LINE_LENGTH = 160
_LONGEST_FUNCTION = 400
_WORTH_OMITTING = 8
_WITHHELD = "Excluded, secret, generated and vendored files are withheld."


class Lookup(Struct, frozen=True, omit_defaults=True):
    kind: LookupKind
    query: str | None = None
    path: str | None = None
    lines: str | None = None
    old: bool = False


class Sight(NamedTuple):
    """Lines that a look-up showed, and the name that it asked for, if any."""

    source: SourceFile
    lines: range
    name: str


class Finder:
    """The look-ups of one conversation. It leaves out what the conversation has shown already."""

    def __init__(self, corpus: Corpus, origins: Sequence[str]) -> None:
        self._corpus = corpus
        self._revision = corpus.revision
        self._paths = cache(lambda old: corpus.nearest_first(origins, old=old))
        self._shown: dict[tuple[str, bool], set[int]] = defaultdict(set)
        self._name = ""
        self.sights: list[Sight] = []

    def mark_shown(self, path: str, hunks: Hunks) -> None:
        self._shown[path, False].update(*map(lines_shown, hunks))

    def answers(self, lookups: Sequence[Lookup], tokens: int, until: float) -> str:
        """Within about `tokens`. What one answer leaves of its share goes to the next."""
        blocks = []
        for at, lookup in enumerate(lookups):
            later = len(lookups) - at - 1
            room = max(tokens // (later + 1), tokens - later * _LIST_TOKENS // 2)
            asked = " ".join(filter(None, (lookup.query, lookup.path, lookup.lines)))
            title = f"# {lookup.kind} {as_data(asked)}{' (old version)' * lookup.old}"
            answer = "No room is left for this. Ask again."
            if at >= LOOKUPS_ANSWERED:
                answer = "Too much was asked at once. Ask again for this and the rest."
            elif tokens >= _LEAST_TOKENS:
                answer = self._answer(lookup, room, min(until, time.monotonic() + _SECONDS))
            blocks.append(f"{title}\n{answer}")
            tokens -= estimate_tokens(blocks[-1])
        return "\n\n".join(blocks)

    def _answer(self, lookup: Lookup, tokens: int, until: float) -> str:
        if lookup.old and not self._revision.change.base:
            return "There is no old version."
        if MASK in (lookup.query or ""):
            return "Not searched, since the query looks like a secret. Ask for a shorter part."
        try:
            paths = self._narrowed(lookup)
        except UserError:
            return "That path is no valid glob."
        if not paths:
            return f"No file has that path{' in the old version' * lookup.old}."
        name = Name.of(lookup.query or "") if lookup.kind in ("definition", "references") else None
        self._name = name.word if name else ""
        sweep = Sweep(self._corpus, paths, old=lookup.old, until=until)
        if lookup.kind == "read":
            return self._read(lookup, sweep, paths, tokens)
        if len(paths) == 1 and not any(sweep.visible(paths)):
            return f"That file is withheld. {_WITHHELD}"
        if lookup.kind == "search":
            try:
                holds = compiled(lookup.query or "\\z.")
            except ValueError as error:
                return f"That is no valid RE2 expression: {as_data(str(error))}"
            return self._listed(*find_lines(sweep, holds), tokens, lookup) + sweep.caveat
        if name is None:
            return "Give a name as the query."
        lead = ""
        if lookup.kind == "definition":
            if answer := self._defined(sweep, name, tokens, lookup.old):
                return answer + sweep.caveat
            lead = "No definition was found, so these are its mentions.\n"
        return lead + self._listed(*find_references(sweep, name), tokens, lookup) + sweep.caveat

    def _narrowed(self, lookup: Lookup) -> list[str]:
        """By a path, the end of one, a directory or a glob."""
        typed = (lookup.path or (lookup.kind == "read" and lookup.query) or "").strip()
        typed = typed.removeprefix("./").rstrip("/")
        if self._revision.tree(old=lookup.old).blob(typed):
            return [typed]
        paths = self._paths(lookup.old)
        if re.search(r"[*?{]", typed):
            globs = [typed.replace("/*.", "/**/*.")]
            return [path for path in paths if matches(globs, path)]
        return [p for p in paths if f"/{typed}/" in f"/{p}/"] if typed.strip(".") else paths

    def _read(self, lookup: Lookup, sweep: Sweep, paths: Sequence[str], tokens: int) -> str:
        sources = list(islice(sweep.visible(paths), 30))
        if not sources:
            return f"That file is withheld. {_WITHHELD}"
        if len(sources) > 1:
            names = ", ".join(shown_path(one.path) for one in sources)
            return f"That names several files, among them: {names}"
        (source,) = sources
        numbers = [int(number) for number in re.findall(r"\d{1,9}", lookup.lines or "")]
        first, last = (max(1, min(numbers)), max(numbers)) if numbers else (1, len(source.lines))
        if first > len(source.lines):
            return f"That file has {count(len(source.lines), 'line')}."
        wanted = [range(first, min(last, len(source.lines)) + 1)]
        if len(numbers) == 1:
            wanted = surroundings(source, wanted[0], _LONGEST_FUNCTION)
        text, _ = self._excerpt(source, wanted, tokens, lookup.old)
        return f"{text}\nThe file has {count(len(source.lines), 'line')}."

    def _defined(self, sweep: Sweep, name: Name, tokens: int, old: bool) -> str:
        found, is_all = find_definitions(sweep, name)
        if not found:
            return ""
        blocks = []
        if found[0].is_owned:
            found = [one for one in found if one.is_owned]
        else:
            blocks.append(f"None was found in {as_data(name.owner)}. These have the same name.")
        shown = 0
        for source, definition, _ in found[:_DEFINITIONS_SHOWN]:
            size = estimate_tokens(source.quote(definition.lines.start, definition.lines[-1]))
            if shown and size > min(tokens, _LIST_TOKENS) // 2:
                break
            wanted = [_with_preamble(source, definition.lines)]
            if size > min(tokens, 2 * _LIST_TOKENS) and not definition.is_callable:
                members = [d for d in outline(source) if d.lines.start in definition.lines]
                if len(members) > 1:
                    wanted = [member.signature[:2] for member in members]
                    blocks.append(
                        f"It spans lines {_span(definition.lines)}; only its outline follows."
                    )
            text, used = self._excerpt(source, wanted, tokens, old)
            blocks.append(text)
            tokens, shown = tokens - used, shown + 1
        places = [f"{shown_path(s.path)}:{_span(d.lines)}" for s, d, _ in found[shown:]]
        ending = f"Also defined at {', '.join(places[:12])}." if places else ""
        if not is_all or places[12:]:
            ending += " There may be more: qualify the name, or give a path."
        return "\n".join([*blocks, ending.strip() or "There is no other definition."])

    def _excerpt(
        self, source: SourceFile, wanted: Sequence[range], tokens: int, old: bool
    ) -> tuple[str, int]:
        """With the tokens that it takes."""
        shown, numbers = self._shown[source.path, old], sorted(set(chain(*wanted)))
        remarks, fresh = [], []
        for is_shown, group in groupby(numbers, shown.__contains__):
            run = list(group)
            if is_shown and (len(run) >= _WORTH_OMITTING or len(run) == len(numbers)):
                remarks.append(f"Lines {run[0]}-{run[-1]} are shown above.")
            else:
                fresh += run
        sizes = accumulate(estimate_tokens(f"{n} {source.quote(n, n)}") for n in fresh)
        fitting = max(1, sum(size <= tokens - 40 for size in sizes))
        if fresh[fitting:]:
            remarks.append(f"Cut for room: read lines {fresh[fitting]}-{fresh[-1]} for the rest.")
        shown.update(fresh := fresh[:fitting])
        seen = (range(one.start, min(one.stop, max(shown, default=0) + 1)) for one in wanted)
        self.sights += [Sight(source, lines, self._name) for lines in seen if lines and not old]
        if any(len(source.lines[n - 1]) > QUOTED_LINE_LENGTH for n in fresh):
            remarks.append(f"Lines are cut at {QUOTED_LINE_LENGTH} characters.")
        rows = rendered(widened((), source, [range(n, n + 1) for n in fresh]))
        text = "\n".join(filter(None, (f"## {shown_path(source.path)}", rows, *remarks)))
        return text, estimate_tokens(text)

    def _listed(self, uses: Sequence[Use], is_all: bool, tokens: int, lookup: Lookup) -> str:
        if not uses:
            return f"No match {'in those files' if lookup.path else 'anywhere'}. {_WITHHELD}"
        room = min(tokens, _LIST_TOKENS * (2 if lookup.path else 1)) - 60
        chosen: dict[SourceFile, dict[int, tuple[str, str]]] = {}
        taken = 0
        for source, line in uses:
            functions = [d for d in definitions_at(source, line) if not d.is_minor]
            sign = "+" if source.change.added_within(line, line) else " "
            row = f"{line}{sign}{one_line(source.lines[line - 1], _LINE_LENGTH)}"
            scope = functions[-1].name if functions else ""
            room -= estimate_tokens(f"{row}{scope}{'' if source in chosen else source.path}") + 1
            if room < 0 and taken:
                break
            chosen.setdefault(source, {})[line] = scope, row
            self.sights += [] if lookup.old else [Sight(source, range(line, line + 1), self._name)]
            taken += 1
        lines = []
        for source, rows in chosen.items():
            lines.append(f"## {shown_path(source.path)}")
            for scope, group in groupby((rows[n] for n in sorted(rows)), lambda pair: pair[0]):
                lines += [f"@@ {scope}".rstrip(), *(row for _, row in group)]
        if is_all and taken == len(uses):
            return "\n".join([*lines, "That is all."])
        rest = Counter(use.source.path for use in uses[taken:])
        files = ", ".join(f"{shown_path(path)} ({n})" for path, n in islice(rest.items(), 5))
        more = f"{'' if is_all else 'Over '}{len(uses) - taken} more, in {files or 'other files'}"
        return "\n".join([*lines, f"{more}{', ...' * (len(rest) > 5)}. Give a path for those."])


def _with_preamble(source: SourceFile, lines: range) -> range:
    """Decorators, and the last lines of the comment above."""
    start = lines.start
    while (
        lines.start - start < 6
        and re.match(r"\s*(?:@|#|//|/?\*|\[)", source.quote(start - 1, start - 1))
        and start > 1
    ):
        start -= 1
    return range(start, lines.stop)


def _span(lines: range) -> str:
    return f"{lines.start}-{lines[-1]}"
