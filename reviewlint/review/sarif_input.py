"""Other linters' results, from SARIF, narrowed to the changed lines."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

import msgspec

from reviewlint.core.errors import UserError
from reviewlint.core.levels import Severity
from reviewlint.core.report import Finding, RuleInfo
from reviewlint.core.secrets import mask
from reviewlint.core.text import count, decode, one_line, printable
from reviewlint.findings.placing import on_lines, without_lines
from reviewlint.git.repository import path_within
from reviewlint.plan.revision import Revision
from reviewlint.plan.skips import EXCLUDED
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


def read_sarif_files(
    files: Sequence[Path], revision: Revision, rules: RuleSet, notes: list[str]
) -> tuple[list[Finding], list[RuleInfo]]:
    findings, infos = [], {}
    for file in files:
        try:
            for run in msgspec.json.decode(decode(read_input(file)))["runs"]:
                reader = _Run(run, str(file), revision)
                for finding, info in reader.findings():
                    layers = rules.layers(finding.path or "")
                    if not any(finding.rule_id in layer.file.disable for layer in layers):
                        findings.append(finding)
                        infos[info.id] = info
                notes += reader.notes()
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise UserError(
                f"{file} is not SARIF 2.1.0 ({type(error).__name__}: {error}). "
                "Have the linter write SARIF, as with `ruff check --output-format sarif`."
            ) from None
    return findings, list(infos.values())


class _Run:
    def __init__(self, run: Json, name: str, revision: Revision) -> None:
        self._run = run
        self._name = name
        self._revision = revision
        driver = run["tool"]["driver"]
        self._tool = re.sub(r"\W+", "-", driver["name"].split()[0].lower())
        self._rules: list[Json] = driver.get("rules") or []
        self._rules_by_id = {rule["id"]: rule for rule in self._rules}
        self._paths: dict[str, str | None] = {}
        self._unknown = 0
        # ESLint reports a file that it cannot parse this way, too.
        if any(i.get("executionSuccessful") is False for i in run.get("invocations") or ()):
            raise UserError(f"{name} says that {self._tool} failed. Fix that, and run it again.")

    def findings(self) -> Iterator[tuple[Finding, RuleInfo]]:
        for result in self._run["results"]:
            suppressions = result.get("suppressions") or ()
            if (
                result.get("kind", "fail") != "fail"
                or result.get("baselineState") == "absent"
                or any(s.get("status", "accepted") == "accepted" for s in suppressions)
            ):
                continue
            location = (result.get("locations") or [{}])[0].get("physicalLocation", {})
            path = self._path(location.get("artifactLocation", {}))
            self._unknown += path is None
            file = self._revision.files.get(path or "")
            if file is None or file.skip == EXCLUDED:
                continue
            region = location.get("region", {})
            start = region.get("startLine", 0)
            added = file.change.added_within(start, max(start, region.get("endLine", 0)))
            source = self._revision.source(file.path) if added else None
            if start and not source:
                continue
            finding, info = self._unplaced(result, region, added)
            if source:
                yield on_lines(finding, source, added[0], added[-1]), info
            else:
                yield without_lines(finding, path), info

    def notes(self) -> list[str]:
        if self._unknown and self._unknown == len(self._run["results"]):
            raise UserError(
                f"no result in {self._name} names a file of this repository. "
                "Run the linter in this checkout."
            )
        left_out = f"{self._name}: left out {count(self._unknown, 'result')} on no known file."
        return [left_out] if self._unknown else []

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

    def _path(self, artifact: Json) -> str | None:
        if "uri" not in artifact and "index" in artifact:
            artifact = self._run["artifacts"][artifact["index"]]["location"]
        uri, bases = artifact.get("uri", ""), dict(self._run.get("originalUriBaseIds") or {})
        while artifact := bases.pop(artifact.get("uriBaseId"), None):
            uri = urljoin(artifact.get("uri", ""), uri)
        if uri not in self._paths:
            self._paths[uri] = self._find_file(uri) if uri else None
        return self._paths[uri]

    def _find_file(self, uri: str) -> str | None:
        change = self._revision.change
        root = change.workspace.repository.root
        typed = unquote(urlsplit(uri).path) if uri.startswith("file:") else uri
        typed = re.sub(r"^/(?=\w:)", "", typed)
        # Some linters encode their paths and some do not; some start at the root, some here.
        for name in dict.fromkeys([unquote(typed), typed, typed.replace("\\", "/")]):
            for path in (path_within(root, name), path_within(root, root / name)):
                if path and change.tree.blob(path):
                    return path
        # Written in another checkout, such as a container's: the longest ending that is a file.
        parts = typed.replace("\\", "/").split("/")
        is_here = Path(typed).is_absolute() and path_within(root, typed) is not None
        foreign = re.match(r"/|\w:", typed) and not is_here
        endings = ("/".join(parts[start:]) for start in range(1, len(parts)) if foreign)
        return next((path for path in endings if change.tree.blob(path)), None)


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
