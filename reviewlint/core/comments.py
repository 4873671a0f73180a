"""The comments that silence a finding: how they are written, and how found."""

import re

from reviewlint.core.report import Finding

# Stands where the reason belongs, and does not count as one.
REASON_PLACEHOLDER = "<reason>"

COMMENT_OPENER = r"(?:#|//|/\*|\*|<!--|--|;|%|'|!|\{-|\(\*|::|\.\.|\brem\b|\bdnl\b)"
_DIRECTIVE = (
    rf"(?i){COMMENT_OPENER}[ \t]*reviewlint:[ \t]*ignore(?P<file>-file)?(?![\w-])"
    r"(?:[ \t]*\[(?P<names>[^\]]*)\])?(?P<reason>.*)"
)
_SYNTAX = {
    "// {}": "c h cc cpp cxx hh hpp cs dart go java js jsx mjs cjs ts tsx mts cts kt kts php proto "
    "rs scala scss sol swift zig groovy gradle",
    "-- {}": "sql lua hs elm",
    "/* {} */": "css",
    "<!-- {} -->": "html htm xml md vue svelte svg",
    "; {}": "ini clj lisp el",
    "% {}": "tex erl",
}
_BY_EXTENSION = {
    ext: syntax for syntax, extensions in _SYNTAX.items() for ext in extensions.split()
}


def silencing_comment(finding: Finding) -> str | None:
    """None for a finding that has no file to put a comment in."""
    if finding.path is None or (finding.removed and finding.placement == "file"):
        return None
    directive = "ignore" if finding.placement == "line" else "ignore-file"
    syntax = _BY_EXTENSION.get(finding.path.rpartition(".")[2].lower(), "# {}")
    return syntax.format(f"reviewlint: {directive}[{finding.rule_id}] {REASON_PLACEHOLDER}")


def bare(line: str) -> str:
    """What identifies a line: neither its indentation nor a suppression at its end."""
    directive = find_directive(line)
    return (line[: directive.start()].strip() if directive else "") or line.strip()


def find_directive(line: str) -> re.Match[str] | None:
    return re.search(_DIRECTIVE, line) if "reviewlint:" in line.lower() else None


def without_comment(line: str) -> str:
    """A stripped line without a comment of the commonest syntaxes; empty if that is all it is."""
    return re.split(r"(?:^|\s)(?:#(?:\s|$)|//|/\*.*\*/$|-- |<!--)", line, maxsplit=1)[0].rstrip()
