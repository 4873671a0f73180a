"""Other linters' results, from SARIF, narrowed to the changed lines. Each is accounted for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urljoin

import msgspec
from msgspec.structs import replace

from reviewlint.changeset.revision import Revision
from reviewlint.changeset.skips import EXCLUDED
from reviewlint.core.errors import UserError
from reviewlint.core.levels import Severity
from reviewlint.core.report import Finding, RuleInfo
from reviewlint.core.secrets import mask
from reviewlint.core.text import count, decode, one_line, printable
from reviewlint.findings.placing import on_lines, without_lines
from reviewlint.linting.notebooks import code_lines
from reviewlint.linting.sarif_paths import LinterPaths, Mention
from reviewlint.report.store import read_input
from reviewlint.ruleset.layering import RuleSet

Json = dict[str, Any]

_LEVELS: dict[str, Severity] = {"error": "high", "warning": "medium", "note": "low", "none": "low"}
_SCORES: tuple[tuple[float, Severity], ...] = (
    (9.01, "critical"),
    (7, "high"),
    (4, "medium"),
    (0, "low"),
)
_PLACED, _OUTSIDE, _SET_ASIDE = "placed", "outside the change", "suppressed or disabled"
_NO_FILE = "it names no file of this repository"


class _Fate(NamedTuple):
    """What becomes of a result. One that may concern the change is reported, placed or not."""

    is_reported: bool = False
    path: str | None = None
    lines: range = range(0)
    # Why it cannot be placed.
    obstacle: str = ""
    region: Json | None = None

    @property
    def label(self) -> str:
        if self.obstacle:
            outcome = "reported without a line" if self.is_reported else "left out"
            return f"not placeable and {outcome} ({self.obstacle})"
        return _PLACED if self.is_reported else _OUTSIDE


def read_sarif_files(
    files: Sequence[Path], revision: Revision, rules: RuleSet, notes: list[str]
) -> tuple[list[Finding], list[RuleInfo]]:
    findings, infos = [], {}
    here = revision.change.workspace.project.environment.directory
    for file in dict.fromkeys(files):
        tally: Counter[str] = Counter()
        try:
            for run in msgspec.json.decode(decode(read_input(here / file, str(file))))["runs"]:
                for finding, info in _SarifRun(run, str(file), revision, rules).findings(tally):
                    findings.append(finding)
                    infos[info.id] = info
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise UserError(
                f"{file} is not SARIF 2.1.0 ({type(error).__name__}: {error}). "
                "Have the linter write SARIF, as with `ruff check --output-format sarif`."
            ) from None
        if tally:
            shares = ", ".join(f"{number:,} {label}" for label, number in tally.most_common())
            notes.append(f"{file} has {count(tally.total(), 'result')}: {shares}.")
    return findings, list(infos.values())


class _SarifRun:
    def __init__(self, run: Json, name: str, revision: Revision, policy: RuleSet) -> None:
        self._run = run
        self._name = name
        self._revision = revision
        driver = run["tool"]["driver"]
        self._tool = re.sub(r"\W+", "-", driver["name"].split()[0].lower())
        self._rules: list[Json] = driver.get("rules") or []
        self._rules_by_id = {rule["id"]: rule for rule in self._rules}
        self._policy = policy
        self._code_lines = cache(lambda path: code_lines(self._files.lines(path)))
        # ESLint reports a file that it cannot parse this way, too.
        if any(i.get("executionSuccessful") is False for i in run.get("invocations") or ()):
            raise UserError(f"{name} says that {self._tool} failed. Fix that, and run it again.")
        self._places = [list(self._places_of(result)) for result in run["results"]]
        self._files = LinterPaths(
            revision, [mention for some in self._places for mention, _ in some]
        )

    def findings(self, tally: Counter[str]) -> Iterator[tuple[Finding, RuleInfo]]:
        unknown = 0
        for result, places in zip(self._run["results"], self._places, strict=True):
            if _is_set_aside(result):
                tally[_SET_ASIDE] += 1
                continue
            fate = min(
                (self._fate(mention, region) for mention, region in places),
                key=lambda fate: (not fate.is_reported, bool(fate.obstacle)),
                default=_Fate(True, obstacle="it has no location"),
            )
            unknown += fate.obstacle == _NO_FILE
            if not fate.is_reported:
                tally[fate.label] += 1
                continue
            finding, info = self._unplaced(result, fate.region or {}, fate.lines)
            layers = self._policy.layers(fate.path or "")
            if any(fnmatchcase(finding.rule_id, glob) for x in layers for glob in x.file.disable):
                tally[_SET_ASIDE] += 1
                continue
            tally[fate.label] += 1
            if fate.lines and (source := self._revision.source(fate.path or "")):
                yield on_lines(finding, source, fate.lines[0], fate.lines[-1]), info
                continue
            if fate.obstacle and fate.path:
                mention = places[0][0]
                named = one_line(mask(f"{mention.uri.rpartition('/')[2]}:{mention.start}"), 200)
                remark = f"Reported at {named}, but {fate.obstacle}."
                finding = replace(finding, content=f"{finding.content}\n{remark}")
            yield without_lines(finding, fate.path), info
        if unknown and unknown == sum(map(bool, self._places)):
            raise UserError(
                f"no result in {self._name} names a file of this repository. "
                "Run the linter in this checkout."
            )

    def _fate(self, mention: Mention, region: Json) -> _Fate:
        if not (paths := self._files.meant_by(mention)):
            if self._files.is_directory(mention):
                return _Fate(True, obstacle="it names a directory")
            return _Fate(obstacle="" if self._files.is_on_disk(mention) else _NO_FILE)
        fates = (self._fate_in(path, mention, region) for path in paths)
        fate = next((fate for fate in fates if fate.is_reported), _Fate())
        if fate.path and len(paths) > 1 and not self._files.is_usual(mention, fate.path):
            return _Fate(True, fate.path, obstacle="its path fits several files")
        return fate

    def _fate_in(self, path: str, mention: Mention, region: Json) -> _Fate:
        file = self._revision.files.get(path)
        if file is None or file.skip == EXCLUDED:
            return _Fate()
        if not mention.start:
            return _Fate(True, path)
        start, end, lines = mention.start, mention.end, self._files.lines(path)
        is_shown = mention.snippet and mention.snippet in "".join(lines[start - 1 : start])
        if path.endswith(".ipynb") and not is_shown:
            numbers = self._code_lines(path) if self._tool == "ruff" else []
            if start > len(numbers):
                return _Fate(True, path, obstacle="its line in the notebook is not known")
            start, end, region = numbers[start - 1], numbers[min(end, len(numbers)) - 1], {}
        elif start > len(lines) + 1 or (
            mention.snippet and not is_shown and any(mention.snippet in line for line in lines)
        ):
            return _Fate(True, path, obstacle="the linter read another version of the file")
        added = file.change.added_within(min(start, len(lines)), end)
        return _Fate(True, path, added, region=region) if added else _Fate()

    def _unplaced(self, result: Json, region: Json, added: range) -> tuple[Finding, RuleInfo]:
        index = result.get("ruleIndex", -1)
        name = result.get("ruleId") or result.get("rule", {}).get("id")
        rule = self._rules_by_id.get(name) or (
            self._rules[index] if 0 <= index < len(self._rules) else {}
        )
        name = re.sub(r"[^\w./@:-]+", "-", name or rule.get("id") or "unknown")
        message = result["message"]
        text = message.get("text") or rule["messageStrings"][message["id"]]["text"]
        for number, argument in enumerate(message.get("arguments") or ()):
            text = text.replace(f"{{{number}}}", argument)
        properties = rule.get("properties", {})
        title = rule.get("shortDescription", {}).get("text") or name
        about = f"{properties.get('tags')} {properties.get('kind')} {name} {text}"
        is_security = "security-severity" in properties or re.search(
            r"(?i)security|bandit|CWE-", about
        )
        cwe = re.search(r"(?i)cwe-0*(\d+)", about)
        finding = Finding(
            rule_id=f"{self._tool}/{name}",
            placement="line",
            severity=_severity(result, rule),
            category="security" if is_security else "other",
            content=printable(mask(text)).strip() or name,
            source="sarif",
            start_column=_column(region, "start", added[:1]),
            end_column=_column(region, "end", added[-1:]),
        )
        help_text = rule.get("helpUri") or rule.get("fullDescription", {}).get("text") or title
        return finding, RuleInfo(
            id=finding.rule_id,
            title=one_line(mask(title), 120),
            help=one_line(mask(help_text), 1000),
            cwe=f"CWE-{cwe[1]}" if cwe else None,
            category=finding.category,
        )

    def _places_of(self, result: Json) -> Iterator[tuple[Mention, Json]]:
        physical = [one.get("physicalLocation") or {} for one in result.get("locations") or ()]
        for place in physical or [{}]:
            artifact = place.get("artifactLocation") or result.get("analysisTarget") or {}
            if uri := self._uri(artifact):
                region = place.get("region") or {}
                start = max(0, region.get("startLine") or 0)
                snippet = (region.get("snippet") or {}).get("text") or ""
                end = max(start, region.get("endLine") or 0)
                yield Mention(uri, start, end, snippet.partition("\n")[0].strip()), region

    def _uri(self, artifact: Json) -> str:
        if "uri" not in artifact and "index" in artifact:
            artifact = self._run["artifacts"][artifact["index"]]["location"]
        uri: str = artifact.get("uri") or ""
        bases = dict(self._run.get("originalUriBaseIds") or {})
        while uri and (artifact := bases.pop(artifact.get("uriBaseId"), None)):
            uri = urljoin(artifact.get("uri", ""), uri)
        return uri


def _is_set_aside(result: Json) -> bool:
    return (
        result.get("kind", "fail") != "fail"
        or result.get("baselineState") == "absent"
        or any(s.get("status", "accepted") == "accepted" for s in result.get("suppressions") or ())
    )


def _severity(result: Json, rule: Json) -> Severity:
    score = str(rule.get("properties", {}).get("security-severity", ""))
    if re.fullmatch(r"\d+(\.\d+)?", score):
        return next(severity for least, severity in _SCORES if float(score) >= least)
    level = result.get("level") or rule.get("defaultConfiguration", {}).get("level")
    return _LEVELS[level or "warning"]


def _column(region: Json, side: str, line: range) -> int | None:
    """A column holds only if the finding still starts, or ends, on the result's own line."""
    column = region.get(f"{side}Column")
    on_own_line = region.get(f"{side}Line", region.get("startLine")) in line
    return column if on_own_line and isinstance(column, int) and column > 0 else None
