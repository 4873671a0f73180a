"""The comments that silence a finding: how they are found."""

import re

# Stands where the reason belongs, and does not count as one.
REASON_PLACEHOLDER = "<reason>"

COMMENT_OPENER = r"(?:#|//|/\*|\*|<!--|--|;|%|'|!|\{-|\(\*|::|\.\.|\brem\b|\bdnl\b)"
_DIRECTIVE = (
    rf"(?i){COMMENT_OPENER}[ \t]*reviewlint:[ \t]*ignore(?P<file>-file)?(?![\w-])"
    r"(?:[ \t]*\[(?P<names>[^\]]*)\])?(?P<reason>.*)"
)


def bare(line: str) -> str:
    """What identifies a line: neither its indentation nor a suppression at its end."""
    directive = find_directive(line)
    return (line[: directive.start()].strip() if directive else "") or line.strip()


def may_hold_directive(text: str) -> bool:
    return "reviewlint:" in text.lower()


def find_directive(line: str) -> re.Match[str] | None:
    return re.search(_DIRECTIVE, line) if may_hold_directive(line) else None


def without_comment(line: str) -> str:
    """A stripped line without a comment of the commonest syntaxes; empty if that is all it is."""
    return re.split(r"(?:^|\s)(?:#(?:\s|$)|//|/\*.*\*/$|-- |<!--)", line, maxsplit=1)[0].rstrip()
