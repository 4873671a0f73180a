"""Turn findings and verdicts into the figures of a variant."""

import random
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from benchmarks.quality.cases import Case
from benchmarks.quality.matching import count_matches, unjudged_pairs
from benchmarks.quality.validity import count_problems, unjudged_findings
from benchmarks.quality.verdicts import Verdicts, finding_key
from reviewlint.core.errors import UserError
from reviewlint.core.report import Finding

_RESAMPLES = 2000
_SEED = 0


class Tally(NamedTuple):
    """The counts of one pull request, or their sums."""

    findings: int
    labels: int
    matched: int
    defect_labels: int
    defects_matched: int
    human_labels: int
    human_matched: int
    rejected: int
    rejected_matched: int
    real: int
    real_problems: int
    severe: int
    severe_real: int
    input_tokens: int

    @property
    def f1(self) -> float:
        return 200 * self.matched / (self.findings + self.labels) if self.matched else 0.0


def tally(case: Case, findings: Sequence[Finding], verdicts: Verdicts, input_tokens: int) -> Tally:
    if unjudged_pairs(case, findings, verdicts) or unjudged_findings(findings, verdicts):
        raise UserError(f"{case.name} has findings that are not judged yet. Run `judge`.")
    defects = [label for label in case.labels if label.is_defect_or_security]
    human = [label for label in case.labels if not label.is_ai_comment]
    real = [finding for finding in findings if verdicts.validity[finding_key(finding)].real]
    return Tally(
        findings=len(findings),
        labels=len(case.labels),
        matched=count_matches(findings, case.labels, verdicts),
        defect_labels=len(defects),
        defects_matched=count_matches(findings, defects, verdicts),
        human_labels=len(human),
        human_matched=count_matches(findings, human, verdicts),
        rejected=len(case.negatives),
        rejected_matched=count_matches(findings, case.negatives, verdicts),
        real=len(real),
        real_problems=count_problems(real, verdicts),
        severe=sum(map(_is_severe, findings)),
        severe_real=sum(map(_is_severe, real)),
        input_tokens=input_tokens,
    )


def figures(tallies: Sequence[Tally]) -> dict[str, str]:
    total, (low, high) = _total(tallies), f1_interval(tallies)
    return {
        "Findings per pull request": f"{total.findings / len(tallies):.1f}",
        "Precision": _share(total.matched, total.findings),
        "Recall, all labels": _share(total.matched, total.labels),
        "Recall, defect and security": _share(total.defects_matched, total.defect_labels),
        "Recall, human-written": _share(total.human_matched, total.human_labels),
        "F1": f"{total.f1:.1f}",
        "F1, 95% interval": f"{low:.1f} to {high:.1f}",
        "Rejected comments reproduced": _share(total.rejected_matched, total.rejected),
        "Judged real": _share(total.real, total.findings),
        "Distinct real problems": str(total.real_problems),
        "Judged real, high and critical": _share(total.severe_real, total.severe),
        "Input tokens per pull request": f"{total.input_tokens / len(tallies):,.0f}",
    }


def f1_interval(tallies: Sequence[Tally]) -> tuple[float, float]:
    """Resamples whole pull requests, since the findings of one are not independent."""
    generator = random.Random(_SEED)
    scores = [_total(generator.choices(tallies, k=len(tallies))).f1 for _ in range(_RESAMPLES)]
    cuts = statistics.quantiles(scores, n=40)
    return cuts[0], cuts[-1]


def markdown_table(columns: dict[str, dict[str, str]]) -> str:
    titles = next(iter(columns.values()))
    rows = [["", *columns], ["---"] * (len(columns) + 1)]
    rows += [[title, *(column[title] for column in columns.values())] for title in titles]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _total(tallies: Sequence[Tally]) -> Tally:
    return Tally(*map(sum, zip(*tallies, strict=True)))


def _is_severe(finding: Finding) -> bool:
    return finding.severity in ("high", "critical")


def _share(part: int, whole: int) -> str:
    return f"{100 * part / whole:.1f}% ({part}/{whole})" if whole else "n/a"
