"""How to overrule a blocking finding."""

import re

from reviewlint.core.directives import REASON_PLACEHOLDER, find_directive
from reviewlint.core.limits import OUTLINE_LINES
from reviewlint.core.report import Finding
from reviewlint.core.secrets import MASK
from reviewlint.core.source import SourceFile, per_source
from reviewlint.findings.whereabouts import indent_of, layout_of
from reviewlint.syntax.commenting import Comments, Spot, comments_in

_HASH = "# {}"
# A comment that speaks about the next line must stay directly above it.
_ABOUT_NEXT_LINE = re.compile(r"(?i)next-?line|@ts-(?:ignore|expect-error)|prettier-ignore")


def advice_for(finding: Finding, source: SourceFile | None) -> str:
    command = f"run: reviewlint dismiss {finding.handle} --reason {REASON_PLACEHOLDER}"
    return comment_for(finding, source) or command


def comment_for(finding: Finding, source: SourceFile | None) -> str | None:
    """None where no comment is known to be safe."""
    comments = _comments(source) if source and 0 < len(source.lines) <= OUTLINE_LINES else None
    if not source or not comments:
        return None
    if finding.placement == "line" and 0 < finding.start_line <= len(source.lines):
        scope, (action, form) = "ignore", _for_line(source, comments, finding.start_line)
    else:
        scope, action = "ignore-file", "add as the last line of the file"
        form = comments.after_line(len(source.lines))
    directive = f"reviewlint: {scope}[{finding.rule_id}] {REASON_PLACEHOLDER}"
    is_readable = form == _HASH or not _shows_only_names(source)
    if not form or not is_readable or (form.startswith("<!--") and "--" in directive):
        return None
    return f"{action}: {form.format(directive)}"


def _for_line(source: SourceFile, comments: Comments, number: int) -> tuple[str, str | None]:
    line, previous = source.lines[number - 1], source.lines[number - 2] if number > 1 else ""
    names_only = _shows_only_names(source)
    if names_only:
        above, after = Spot(comments.dialect.comment if _starts_setting(source, number) else None)
    else:
        above, after = comments.at(number)
    if find_directive(line):
        after = None  # only the first on a line is read
    earlier = find_directive(previous)
    stands_alone = earlier and not re.search(r"\w", previous[: earlier.start()])
    if (stands_alone and earlier and not earlier["file"]) or _ABOUT_NEXT_LINE.search(previous):
        above = None
    if after:
        return "add" if after == above else "add at the end of the line", after
    # In line-based formats an indented `#` may be a value, or a command of a recipe.
    flush = indent_of(line) and (names_only or not comments.dialect.trails)
    return f"add on the line above{', unindented' if flush else ''}", above


def _starts_setting(source: SourceFile, number: int) -> bool:
    """In a file whose values are hidden: the line has a name, and lies in no other's value."""
    outer = (source.lines[n - 1] for n in layout_of(source).headers(number))
    return source.lines[number - 1] != MASK and all(line == MASK for line in outer)


@per_source
def _shows_only_names(source: SourceFile) -> bool:
    """As a secret file does, in which only a `#` comment at the start of a line is read."""
    return all(line.endswith(MASK) or find_directive(line) for line in source.lines if line)


@per_source
def _comments(source: SourceFile) -> Comments | None:
    # A mask's brackets would be syntax where the value was none.
    return comments_in(source.path, [line.replace(MASK, "masked") for line in source.lines])
