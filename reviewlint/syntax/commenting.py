"""Where a comment can be added to a file without changing its meaning, and how it is written."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from reviewlint.syntax.breaks import TOKEN, Breaks
from reviewlint.syntax.dialects import CSS, HTML, PHP, XML, Dialect, dialect_of

_JSX_COMMENT = "{{/* {} */}}"
_LITERAL_KINDS = re.compile(
    r"(?<!concatenated_)string|heredoc|nowdoc|comment|scalar|regex|sigil|charlist|quasiquote"
    rf"|quoted|template_literal|symbol_array|expansion|ERROR|{TOKEN}"
)
# The last line of these is still part of them, up to its end.
_WHOLE_LINE_KINDS = re.compile("heredoc|nowdoc|block_scalar")
# Lines that count only at the top of a file, and only as they are.
_HEADER = re.compile(r"#!|<\?xml|@charset|# *(?:syntax|escape) *=|#cloud-config")
_TAG = r"""<[!/]?[A-Za-z](?:"[^"]*+"|'[^']*+'|\{[^{}]*+\}|[^>])*+>?"""
_XML = rf"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<\?.*?(?:\?>|\Z)|{_TAG}"
_HTML = (
    r"(?P<tag><(?P<name>script|style|pre|textarea|title|i18n|template(?=[^>]*\blang=))\b"
    r"""(?:"[^"]*+"|[^>])*+>)(?P<body>.*?)(?:</(?P=name)|\Z)"""
    rf"|\A---\n.*?\n---\n|<%.*?(?:%>|\Z)|\{{(?:[^{{}}]|\{{[^{{}}]*+\}})*+\}}?|{_XML}"
)
_PHP_BLOCK = r"(?s)<\?(?!xml).*?(?:\?>|\Z)"


class Spot(NamedTuple):
    """Each is a format string, or None where no comment is known to be harmless."""

    above: str | None = None
    after: str | None = None


class Comments:
    """For one file. Nothing is parsed until a line is asked about."""

    def __init__(self, lines: list[str], dialect: Dialect) -> None:
        self.dialect = dialect
        self._lines = lines
        self._text = "\n".join([*lines, ""])
        self._embedded: dict[int, Comments | None] = {}

    def at(self, line: int) -> Spot:
        text = self._lines[line - 1]
        if line <= 2 and _HEADER.match(text):
            return Spot()
        above, after = self.after_line(line - 1), self.after_line(line)
        ends_literal = self._breaks and _WHOLE_LINE_KINDS.search(self._kinds(line - 1))
        # In JSX, the space before a trailing comment would be rendered.
        trails = self.dialect.trails and not ends_literal and after != _JSX_COMMENT
        return Spot(above if self.dialect.leads else None, after if trails else None)

    def after_line(self, line: int) -> str | None:
        """The comment that fits at the break after a line; 0 is the start of the file."""
        if line and self._lines[line - 1].rstrip().endswith(self.dialect.continuation):
            return None
        at = self._starts[line] - 1
        if self.dialect in (HTML, XML):
            return self._in_markup(line, at)
        if self.dialect == PHP and not _around(self._php_blocks, at):
            has_markup = "<" in re.sub(_PHP_BLOCK, "", self._text[: max(0, at)][:10_000])
            return self._as_html.after_line(line) if has_markup else None
        if not self._breaks:
            return None if _around(self._literals, at) else self.dialect.comment
        kinds = self._kinds(line)
        if re.search(rf"jsx_(?:element|text(?: {TOKEN})?)$", kinds) and "ERROR" not in kinds:
            # Two lines of text are joined by a space, which a comment between them would remove.
            return _JSX_COMMENT if any(self._between(at, ">}", "<{")) else None
        return None if _LITERAL_KINDS.search(kinds) else self.dialect.comment

    def _in_markup(self, line: int, at: int) -> str | None:
        if not (found := _around(self._literals, at)):
            # In XML, the space around a comment would become part of an element's text.
            is_harmless = self.dialect == HTML or all(self._between(at, ">", "<"))
            return self.dialect.comment if is_harmless else None
        if self.dialect == XML or not found.start("body") <= at < found.end("body"):
            return None
        if found.start() not in self._embedded:
            self._embedded[found.start()] = _embedded(found["name"], found["tag"], found["body"])
        inner = self._embedded[found.start()]
        first = bisect_right(self._starts, found.start("body"))
        return inner.after_line(line - first + 1) if inner else None

    def _between(self, at: int, closers: str, openers: str) -> tuple[bool, bool]:
        """Whether the text before a position ends, and the text after it starts, with markup."""
        before, after = self._text[max(0, at - 500) : at + 1], self._text[at + 1 : at + 500]
        return before.rstrip()[-1:] in closers, after.lstrip()[:1] in openers

    def _kinds(self, line: int) -> str:
        return " ".join(self._breaks.kinds_around(line)) if self._breaks and line else ""

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self._lines)]

    @cached_property
    def _breaks(self) -> Breaks | None:
        return Breaks(self._text, self.dialect.grammar) if self.dialect.grammar else None

    @cached_property
    def _literals(self) -> list[re.Match[str]]:
        markup = {HTML: f"(?si){_HTML}", XML: f"(?s){_XML}"}.get(self.dialect)
        pattern = markup or self.dialect.literals
        return list(re.finditer(pattern, self._text, re.MULTILINE)) if pattern else []

    @cached_property
    def _php_blocks(self) -> list[re.Match[str]]:
        return list(re.finditer(_PHP_BLOCK, self._text))

    @cached_property
    def _as_html(self) -> "Comments":
        blanked = re.sub(_PHP_BLOCK, lambda block: re.sub(".", "x", block[0]), self._text)
        return Comments(blanked.split("\n")[:-1], HTML)


def comments_in(path: str, lines: list[str]) -> Comments | None:
    dialect = dialect_of(path, "\n".join(lines[:200]))
    return Comments(lines, dialect) if dialect else None


def _around(matches: list[re.Match[str]], at: int) -> re.Match[str] | None:
    index = bisect_right(matches, at, key=lambda match: match.end())
    return matches[index] if index < len(matches) and matches[index].start() <= at else None


def _embedded(name: str, tag: str, body: str) -> Comments | None:
    named = re.search(r"""(?i)\s(?:lang|type)=["']?(?:\w+/)?([\w+-]+)""", tag)
    kind, lines = named[1].lower() if named else "", body.split("\n")
    if name.lower() == "style" and kind in ("", "css", "scss", "less", "postcss"):
        return Comments(lines, CSS)
    if name.lower() == "script" and kind in ("", "module", "javascript", "js", "jsx", "ts", "tsx"):
        return comments_in(f"script.{kind if kind.startswith('ts') else 'js'}", lines)
    return None
