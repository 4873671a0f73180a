"""Where each tool keeps its instructions, and which files they cover by that tool's own rules."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec import Struct

from reviewlint.core.text import one_line, shown_path
from reviewlint.ruleset.yaml_reader import read_yaml

_FRONT_MATTER = r"(?s)\A\s*---[ \t]*\n(.*?\n)?---[ \t]*(?:\n|\Z)"
_FIELD = r"(?m)^([A-Za-z]\w*)[ \t]*:(.*(?:\n(?![A-Za-z]\w*[ \t]*:).*)*)"
_GLOB = r"""(?:\{[^{}\n]*\}|[^\s,"'])+"""


class ConventionFile(Struct, frozen=True):
    """What became of one file's sections, by their headings."""

    path: str
    sent: tuple[str, ...]
    cut: tuple[str, ...]

    @property
    def summary(self) -> str:
        if not self.cut:
            return f"{shown_path(self.path)}: sent whole"
        sent, cut = (
            one_line("; ".join(titles), 300) or "nothing" for titles in (self.sent, self.cut)
        )
        return f"{shown_path(self.path)}: sent {sent} | cut {cut}"


class Instructions(NamedTuple):
    # With blank lines in place of whatever is no instruction, so that line numbers hold.
    text: str
    # From the directory that holds the tool's files. None for all, and empty for none.
    globs: tuple[str, ...] | None = None


def without_front_matter(text: str) -> str:
    return _split(text)[1]


def _plain(text: str) -> Iterator[Instructions]:
    yield Instructions(without_front_matter(text))


def _claude_rule(text: str) -> Iterator[Instructions]:
    fields, body = _split(text)
    yield Instructions(body, _globs_in(fields.get("paths", "")) or None)


def _cursor_rule(text: str) -> Iterator[Instructions]:
    """One that has neither field is for an agent or a person to pick."""
    fields, body = _split(text)
    is_always = re.match(r"""\s*["']?true""", fields.get("alwaysapply", ""), re.IGNORECASE)
    yield Instructions(body, None if is_always else _globs_in(fields.get("globs", "")))


def _copilot_instructions(text: str) -> Iterator[Instructions]:
    fields, body = _split(text)
    is_for_review = "code-review" not in fields.get("excludeagent", "")
    yield Instructions(
        body, tuple(map(_anchored, _globs_in(fields.get("applyto", "")) * is_for_review))
    )


def _coderabbit(text: str) -> Iterator[Instructions]:
    # Folded, the lines would lose their numbers, and a heading would swallow the next one.
    match read_yaml(re.sub(r"(?m)^([ -]*instructions: +)>", r"\1|", text), "it"):
        case {"reviews": {"path_instructions": list(entries)}}:
            position = end = 0
            for entry in (one for one in entries if isinstance(one, dict)):
                glob, words = entry.get("path"), str(entry.get("instructions") or "").strip()
                if isinstance(glob, str) and words:
                    position = max(position, text.find(words.partition("\n")[0][:25], end))
                    end = max(end, position + len(words))
                    globs = ("**", _anchored(glob)) if glob.startswith("!") else (_anchored(glob),)
                    yield Instructions("\n" * text.count("\n", 0, position) + words, globs)


class Format(NamedTuple):
    # A file, or a directory that ends in "/", in lower case.
    place: str
    read: Callable[[str], Iterator[Instructions]] = _plain
    # Of the files in a directory.
    ending: str = ""
    is_nested: bool = True
    # It was written for a reviewer, and not for whoever writes the code.
    is_for_review: bool = False


FORMATS = (
    Format("review.md", is_for_review=True),
    Format(".cursor/bugbot.md", is_for_review=True),
    Format(".gemini/styleguide.md", is_nested=False, is_for_review=True),
    Format(".coderabbit.yaml", _coderabbit, is_nested=False, is_for_review=True),
    Format(".coderabbit.yml", _coderabbit, is_nested=False, is_for_review=True),
    Format(".coderabbit/instructions/", ending=".md", is_nested=False, is_for_review=True),
    Format("agents.override.md"),
    Format("agents.md"),
    Format("claude.md"),
    Format(".claude/claude.md"),
    Format(".claude/rules/", _claude_rule, ".md"),
    Format(".cursor/rules/", _cursor_rule, ".mdc"),
    Format(".cursorrules", is_nested=False),
    Format(".github/copilot-instructions.md", is_nested=False),
    Format(".github/instructions/", _copilot_instructions, ".instructions.md", is_nested=False),
)


def is_convention_file(path: str) -> bool:
    path = f"/{path.lower()}"
    return any(
        f"/{one.place}" in path and path.endswith(one.ending)
        if one.ending
        else path.endswith(f"/{one.place}")
        for one in FORMATS
    )


def _split(text: str) -> tuple[dict[str, str], str]:
    """Front matter is read by its look, since most of what the tools accept is no valid YAML."""
    found = re.match(_FRONT_MATTER, text)
    if not found or not (fields := re.findall(_FIELD, found[1] or "")):
        return {}, text
    body = "\n" * found[0].count("\n") + text[found.end() :]
    return {key.lower(): value for key, value in fields}, body


def _globs_in(value: str) -> tuple[str, ...]:
    value = re.sub(r"(?m)(?:^|\s)#.*|^\s*-\s|\A\s*[|>][-+]?$", " ", value).strip()
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    globs = (re.sub(r"\s", "", glob) for glob in re.findall(_GLOB, value))
    return tuple(glob for glob in globs if glob not in ("null", "~"))


def _anchored(glob: str) -> str:
    """For a tool in which `*.py` stays in one directory."""
    return re.sub(r"^(!?)(?:\.?/)?", r"\1/", glob.strip())
