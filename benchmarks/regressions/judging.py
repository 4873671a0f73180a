"""Blind judging: a packet of pooled findings for each case, and the verdicts on them."""

import msgspec
from click import ClickException

from benchmarks.regressions.cases import Case, digest
from benchmarks.regressions.reviews import Finding, Review
from benchmarks.regressions.work import Run, Work, load, save

_INSTRUCTIONS = """\
Judge what some reviewers said of one commit. Any of it may be wrong, however sure it sounds.
Trace each finding in the code: read the lines, what they call, their callers and the old version,
until you can name the trigger and the effect, or what refutes them. Change nothing in the
repository. Judge each finding on its own, and those that say the same thing alike.

- caught: it describes the mechanism that the later fix repairs. The right lines with another
  complaint, or a vague warning, do not count. Always false if no fix is shown.
- real: it is true of the code, this change introduced it, and it is worth fixing. Trifles, taste,
  what-ifs that nothing triggers and older problems are not real. It need not be the known bug.
- holds: a maintainer who knew it would have held the commit until it was fixed. Only what is real
  can hold.

Give `{command}` a JSON list on standard input, with an entry for each finding:
{{"id": "...", "caught": false, "caught_reason": "...", "real": true, "real_reason": "...",
 "holds": false, "holds_reason": "..."}}
A reason is one short sentence; for `real`, cite the code that settles it.

Repository: {repository}
Range: {case.base}..{case.head}
"""


class Verdict(msgspec.Struct, frozen=True):
    id: str
    caught: bool
    caught_reason: str
    real: bool
    real_reason: str
    holds: bool
    holds_reason: str


def verdicts_of(work: Work, judge: str, case: Case) -> dict[str, Verdict]:
    return load(work.verdicts_file(judge, case), dict[str, Verdict]) or {}


def pooled(work: Work, runs: list[Run], case: Case) -> dict[str, Finding]:
    reports = filter(None, (Review(work, run, case).finished() for run in runs))
    return {f.id: f for report in reports for f in (*report.findings, *report.dismissed)}


def packet(work: Work, judge: str, runs: list[Run], case: Case, command: str) -> str:
    judged = verdicts_of(work, judge, case)
    findings = [f for f in pooled(work, runs, case).values() if f.id not in judged]
    if not findings:
        due = (run for run in runs if work.covers(run, case))
        waiting = sum(not Review(work, run, case).finished() for run in due)
        return f"done for now; runs yet to finish this case: {waiting}\n" if waiting else "done\n"
    findings.sort(key=lambda finding: digest(judge, finding.id))
    parts = [
        _INSTRUCTIONS.format(command=command, repository=work.repository(case), case=case),
        "# Findings\n",
        *(f"id: {f.id}\nplace: {f.place}\ntext: {f.text}\n" for f in findings),
    ]
    if case.kind == "buggy":
        fix = work.fix_file(case).read_text(encoding="utf-8")
        parts += [f"# The known bug\n\n{case.bug}\n", f"# The later fix\n\n{fix}"]
    else:
        parts.append("No later fix is known, which does not prove the commit right.\n")
    return "\n".join(parts)


def store_verdicts(work: Work, judge: str, case: Case, verdicts: list[Verdict]) -> None:
    known = pooled(work, work.runs(), case)
    for verdict in verdicts:
        if verdict.id not in known:
            raise ClickException(f"this case has no finding `{verdict.id}`.")
        if verdict.caught and case.kind == "control":
            raise ClickException(f"{verdict.id}: with no known bug, nothing is `caught`.")
        if verdict.holds and not verdict.real:
            raise ClickException(f"{verdict.id}: only what is `real` can hold a commit.")
    stored = verdicts_of(work, judge, case) | {verdict.id: verdict for verdict in verdicts}
    save(work.verdicts_file(judge, case), stored)
