"""Apply the suggestions for one file, if its code is still what was reviewed."""

import ast
import json
import stat
import tomllib
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import webencodings

from reviewlint.core.change import FileChange
from reviewlint.core.errors import UserError
from reviewlint.core.fixes import objection_to
from reviewlint.core.limits import FILE_BYTES
from reviewlint.core.report import Finding
from reviewlint.core.secrets import mask_versions
from reviewlint.core.source import SourceFile
from reviewlint.core.text import decode, split_lines
from reviewlint.core.tree import DiskTree, path_inside
from reviewlint.findings.suggestions import refit_suggestion
from reviewlint.findings.whereabouts import present_start, rewrites_by
from reviewlint.git.objects import is_content_of
from reviewlint.syntax.languages import language_of
from reviewlint.syntax.search import syntax_errors

_BOM = "\ufeff"
# These know what a forgiving grammar lets through, such as wrong indentation.
_STRICT_PARSERS: dict[str, Callable[[str], object]] = {
    ".py": ast.parse,
    ".pyi": ast.parse,
    ".json": json.loads,
    ".toml": tomllib.loads,
}


class FileFix(NamedTuple):
    applied: list[Finding]
    skipped: list[tuple[Finding, str]]
    before: str = ""
    after: str = ""
    content: bytes = b""


class _Replacement(NamedTuple):
    lines: range
    code: str
    finding: Finding


def prepare_fix(
    root: Path, path: str, reviewed_oid: str, findings: Sequence[Finding], known: Sequence[Finding]
) -> FileFix:
    """Writes nothing. Of overlapping suggestions, the earliest in `findings` wins.

    `known` are all of the report's suggestions for the file, which may be applied already.
    """
    try:
        data = _read(root, path)
        codec = webencodings.decode(data[:4], "utf-8")[1].codec_info.name
        text = data.decode(codec, "surrogateescape")
    except (UserError, OSError, UnicodeError) as error:
        return FileFix([], [(finding, str(error)) for finding in findings])
    bom, text = (_BOM, text[1:]) if text.startswith(_BOM) else ("", text)
    change = FileChange(path, None, None)
    source = SourceFile(change, split_lines(text))
    # A finding's surroundings were recorded from the masked text.
    shown = SourceFile(change, split_lines(mask_versions(decode(data))[0]))
    is_as_reviewed = is_content_of(reviewed_oid, data)
    rewrites = rewrites_by(known)
    skipped, replacements, taken = [], [], set[int]()
    for finding in findings:
        start = finding.start_line if is_as_reviewed else present_start(finding, shown, rewrites)
        lines = _lines_at(start, finding.existing_code, source)
        if objection := objection_to(finding):
            skipped.append((finding, objection))
        elif not lines:
            skipped.append(
                (finding, "the code is no longer what was reviewed, or not in its place")
            )
        elif not is_as_reviewed and _is_applied(finding.suggestion_code or "", lines, source):
            skipped.append((finding, "it is applied already"))
        elif not taken.isdisjoint(lines):
            skipped.append((finding, "it overlaps another fix"))
        elif not (fit := refit_suggestion(finding, shown, start)).code:
            skipped.append((finding, fit.withheld or "it is applied already"))
        else:
            taken.update(lines)
            replacements.append(_Replacement(lines, fit.code, finding))
    faults = _syntax_faults(path, text)

    def harmless(accepted: list[_Replacement], tried: list[_Replacement]) -> list[_Replacement]:
        """Halving finds a few bad fixes among many without parsing once for each."""
        now = _syntax_faults(path, _applied(text, accepted + tried))
        if all(count <= before for count, before in zip(now, faults, strict=True)):
            return accepted + tried
        if len(tried) == 1:
            skipped.append((tried[0].finding, "the file would no longer parse"))
            return accepted
        return harmless(harmless(accepted, tried[: len(tried) // 2]), tried[len(tried) // 2 :])

    accepted = harmless([], replacements)
    fixed = _applied(text, accepted)
    content = (bom + fixed).encode(codec, "surrogateescape")
    return FileFix([one.finding for one in accepted], skipped, text, fixed, content)


def _read(root: Path, path: str) -> bytes:
    if path_inside("", path, "the report") != path:
        raise UserError(f"{path} is not a plain path inside the repository")
    if (data := DiskTree(root).read(path, FILE_BYTES)) is None:
        raise UserError("the file is gone")
    if not (root / path).stat().st_mode & stat.S_IWUSR:
        raise UserError("the file is read-only")
    return data


def _lines_at(start: int, code: str | None, source: SourceFile) -> range:
    """Empty unless exactly that code is there."""
    rows = code.split("\n") if code else []
    is_there = start > 0 and source.lines[start - 1 : start - 1 + len(rows)] == rows
    return range(start, start + len(rows)) if is_there else range(0)


def _is_applied(suggestion: str, lines: range, source: SourceFile) -> bool:
    """A fix that only adds lines leaves the reviewed code in place."""
    length = suggestion.count("\n") + 1
    around = range(lines.stop - length, lines.start + 1) if length > len(lines) else ()
    return any(
        start > 0 and source.quote(start, start + length - 1) == suggestion for start in around
    )


def _applied(text: str, replacements: Sequence[_Replacement]) -> str:
    rows = text.split("\n")
    result: list[str] = []
    position = 0
    for lines, code, _ in sorted(replacements, key=lambda one: one.lines.start):
        # A last line without an ending says nothing about the file's line endings.
        model = rows[min(lines.start - 1, max(0, len(rows) - 2))]
        *new, last = code.split("\n")
        result += rows[position : lines.start - 1]
        result += [line + "\r" * model.endswith("\r") for line in new]
        result.append(last + "\r" * rows[lines[-1] - 1].endswith("\r"))
        position = lines[-1]
    return "\n".join(result + rows[position:])


def _syntax_faults(path: str, text: str) -> tuple[int, int]:
    text = _readable(text)
    language = language_of(path, text)
    loose = syntax_errors(text, language) if language else 0
    try:
        with warnings.catch_warnings(action="ignore"):
            _STRICT_PARSERS.get(Path(path).suffix.lower(), str)(text)
    except (SyntaxError, ValueError, RecursionError):
        return loose, 1
    return loose, 0


def _readable(text: str) -> str:
    return text.encode(errors="replace").decode()
