"""The figures of each run, from its reports and one judge's verdicts."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import mean, median

from click import ClickException

from benchmarks.regressions.cases import Case
from benchmarks.regressions.judging import Verdict, verdicts_of
from benchmarks.regressions.reviews import Finding, Review
from benchmarks.regressions.turns import longest_shared
from benchmarks.regressions.work import Run, Work

Judged = list[tuple[Finding, Verdict]]


@dataclass(frozen=True)
class Outcome:
    case: Case
    kept: Judged
    dismissed: Judged
    tokens: int
    requests: list[tuple[str, str]]

    @property
    def caught(self) -> bool:
        return any(verdict.caught for _, verdict in self.kept)

    @property
    def blocking(self) -> Judged:
        return [(finding, verdict) for finding, verdict in self.kept if finding.gates]

    @property
    def needless(self) -> bool:
        return bool(self.blocking) and not any(verdict.holds for _, verdict in self.blocking)

    @property
    def distinct_tokens(self) -> int:
        repeated = sum(
            len(longest_shared(text, self.requests[:index])[1].encode()) // 4
            for index, (_, text) in enumerate(self.requests)
        )
        return self.tokens - repeated


def outcomes_of(
    work: Work, run: Run, judge: str, cases: list[Case]
) -> tuple[list[Outcome], list[str]]:
    """The cases that can be scored, and a line for each that cannot."""
    outcomes, gaps = [], []
    for case in cases:
        review, verdicts = Review(work, run, case), verdicts_of(work, judge, case)
        if not (report := review.finished()):
            gaps.append(f"{run.name}: {case.name} is unfinished")
        elif any(f.id not in verdicts for f in (*report.findings, *report.dismissed)):
            gaps.append(f"{run.name}: {case.name} is unjudged")
        else:
            kept = [(finding, verdicts[finding.id]) for finding in report.findings]
            dismissed = [(finding, verdicts[finding.id]) for finding in report.dismissed]
            pushes = review.pushes()
            requests = [request for push in pushes for request in push.answered().items()]
            tokens = sum(one.usage.input_tokens for push in pushes if (one := push.finished()))
            outcomes.append(Outcome(case, kept, dismissed, tokens, requests))
    return outcomes, gaps


def figures(outcomes: list[Outcome]) -> dict[str, str]:
    if not outcomes:
        raise ClickException("a run has no case that is both finished and judged.")
    bugs = [outcome for outcome in outcomes if outcome.case.kind == "buggy"]
    controls = [outcome for outcome in outcomes if outcome.case.kind == "control"]
    real = [verdict.real for outcome in outcomes for _, verdict in outcome.kept]
    # An agent's usage is unknown.
    metered = any(outcome.requests for outcome in outcomes)
    costs = {
        "Median input tokens": f"{median(o.tokens for o in outcomes):,.0f}",
        "Median distinct tokens": f"{median(o.distinct_tokens for o in outcomes):,.0f}",
        "Mean requests": f"{mean(len(o.requests) for o in outcomes):.1f}",
    }
    return {
        "Caught": _share([o.caught for o in bugs]),
        "Blocked on it": _share([any(v.caught for _, v in o.blocking) for o in bugs]),
        "Findings real": f"{mean(real):.0%} ({_share(real)})" if real else "-",
        "Controls blocked": _share([bool(o.blocking) for o in controls]),
        "Needless blocks": _share([o.needless for o in outcomes]),
        **(costs if metered else dict.fromkeys(costs, "-")),
    }


def dismissal_figures(outcomes: list[Outcome]) -> dict[str, str]:
    verdicts = [verdict for outcome in outcomes for _, verdict in outcome.dismissed]
    lost = sum(not o.caught and any(v.caught for _, v in o.dismissed) for o in outcomes)
    return {
        "Dismissed, yet real": _share([verdict.real for verdict in verdicts]),
        "Dismissed, yet holds": _share([verdict.holds for verdict in verdicts]),
        "Bugs lost by dismissal": str(lost),
    }


def table(rows: dict[str, dict[str, str]]) -> str:
    columns = list(next(iter(rows.values())))
    lines = [["Run", *columns], ["---", *["--:"] * len(columns)]]
    lines += [[name, *row.values()] for name, row in rows.items()]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def misses(run: str, outcomes: list[Outcome]) -> Iterator[str]:
    for outcome in outcomes:
        case = outcome.case
        if case.kind == "buggy" and not outcome.caught:
            yield f"\n{run} missed {case.name} ({case.id}, needs {case.needs}): {case.bug}"
            yield from (_line("kept", f, v.caught_reason) for f, v in outcome.kept)
            for finding, verdict in outcome.dismissed:
                state = "dismissed, yet the bug" if verdict.caught else "dismissed"
                yield _line(state, finding, verdict.caught_reason)
        if outcome.needless:
            yield f"\n{run} needlessly blocked {case.name} ({case.id})"
            for finding, verdict in outcome.blocking:
                yield _line("blocking", finding, f"{verdict.real_reason} {verdict.holds_reason}")


def _line(state: str, finding: Finding, reason: str) -> str:
    return f"- [{state}] {finding.place}: {finding.text}\n  Judge: {reason}"


def _share(answers: list[bool]) -> str:
    return f"{sum(answers)}/{len(answers)}"
