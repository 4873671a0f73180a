"""Code inside other files: the scripts of a page or a component, and the cells of a notebook."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from reviewlint.syntax.languages import LANGUAGES

# The usual language inside each kind of file.
HOSTS = {
    "vue": "typescript",
    "svelte": "typescript",
    "astro": "typescript",
    "html": "javascript",
    "htm": "javascript",
    "ipynb": "python",
}
_ATTRIBUTES = r"""(?:"[^"]*+"|'[^']*+'|[^'">])*+"""
_SCRIPT = rf"(?is)<!--.*?(?:-->|\Z)|<script(?=[\s>])({_ATTRIBUTES})(?<!/)>(.*?)(?:</script|\Z)"
_SCRIPT_TYPES = r"(?i)module|(?:text|application)/(?:javascript|typescript|babel|jsx)"
_DIALECTS = {"ts": "typescript", "typescript": "typescript", "tsx": "tsx"}
_JSON_TOKEN = r'"(?:[^"\\]++|\\.)*+"|[][{}]'


class Embedded(NamedTuple):
    language: str | None
    lines: list[str]
    # The file's own line for each of them.
    origins: list[int]
    # Whether its columns are the file's too.
    is_in_place: bool

    def on_the_files_lines(self, line_count: int) -> list[str]:
        lines = [""] * line_count
        for origin, line in zip(self.origins, self.lines, strict=True):
            lines[origin - 1] += f" {line}" if lines[origin - 1] else line
        return lines


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def embedded_in(path: str, text: str) -> Embedded | None:
    ending = path.rpartition(".")[2].lower()
    if ending not in HOSTS:
        return None
    return _cells(text) if ending == "ipynb" else _scripts(text, is_astro=ending == "astro")


def readable(path: str, text: str) -> str:
    """A notebook as its cells' source, each line in its place. Any other file as it is."""
    if not is_notebook(path) or not (cells := _cells(text)):
        return text
    line_count = text.count("\n") + (not text.endswith("\n"))
    return "".join(f"{line}\n" for line in cells.on_the_files_lines(line_count))


def _scripts(text: str, *, is_astro: bool) -> Embedded | None:
    front = re.match(r"(?s)\s*---[ \t\r]*\n(.*?)\n---", text) if is_astro else None
    spans = [front.span(1)] if front else []
    languages = {"typescript" if is_astro else "javascript"}
    for script in re.compile(_SCRIPT).finditer(text, front.end() if front else 0):
        attributes = dict(
            re.findall(
                r"""(?<![\w:-])(type|lang)\s*=\s*["']?([\w/+.-]+)""", (script[1] or "").lower()
            )
        )
        if script[2] and re.fullmatch(_SCRIPT_TYPES, attributes.get("type", "module")):
            spans.append(script.span(2))
            languages.add(_DIALECTS.get(attributes.get("lang", ""), "javascript"))
    if not spans:
        return None
    pieces, position = [], 0
    for start, stop in spans:
        gap = text[position:start]
        pieces += ["\n" * gap.count("\n"), " " * len(gap.rpartition("\n")[2]), text[start:stop]]
        position = stop
    lines = "".join(pieces).split("\n")
    language = next(one for one in ("tsx", "typescript", "javascript") if one in languages)
    return Embedded(language, lines, [*range(1, len(lines) + 1)], True)


@lru_cache(2)
def _cells(text: str) -> Embedded | None:
    """Cells of prose become comments. None unless the text is a notebook."""
    try:
        notebook = json.loads(text)
        metadata = notebook.get("metadata") or {}
        named = metadata.get("language_info", {}).get("name") or metadata.get("kernelspec", {}).get(
            "language"
        )
        cells = zip(notebook["cells"], _sources(text), strict=True)
        rows = [row for cell, (line, pieces) in cells for row in _rows(cell, line, pieces)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    language = str(named or "python").lower()
    origins, lines = [origin for origin, _ in rows], [line for _, line in rows]
    return Embedded(language if language in LANGUAGES else None, lines, origins, False)


def _rows(cell: Any, start: int, pieces: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    rows: list[tuple[int, str]] = []
    is_open = False
    for origin, piece in pieces:
        for line in re.findall(r"[^\n]*\n|[^\n]+", piece):
            row = rows.pop() if is_open else (origin, "")
            rows.append((row[0], row[1] + line.rstrip("\r\n")))
            is_open = not line.endswith("\n")
    is_code = cell["cell_type"] == "code"
    if pieces and pieces[0][0] > start:
        yield start, "# %%" if is_code else "# %% [markdown]"
    for origin, line in rows:
        line = re.sub(r"(?<=;base64,)[\w+/=]{200,}", "...", line)
        yield origin, line if is_code else f"# {line}".rstrip()


def _sources(text: str) -> list[tuple[int, list[tuple[int, str]]]]:
    """For each cell, the line of its `source`, and that one's strings with their lines."""
    sources: list[tuple[int, list[tuple[int, str]]]] = []
    keys: list[str] = []
    line, position = 1, 0
    for token in re.finditer(rf"({_JSON_TOKEN})(\s*:)?", text):
        line, position = line + text.count("\n", position, token.start()), token.start()
        if token[1] in "[{":
            keys.append("")
        elif token[1] in "]}":
            keys.pop()
        elif token[2]:
            keys[-1] = json.loads(token[1])
            if keys == ["cells", "", "source"]:
                sources.append((line, []))
        elif keys[:3] == ["cells", "", "source"]:
            sources[-1][1].append((line, json.loads(token[1])))
    return sources
