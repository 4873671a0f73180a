"""`reviewlint compare`."""

from pathlib import Path

import click
from msgspec.structs import asdict, replace

from reviewlint.cli.exit_codes import FINDINGS, INCOMPLETE, PASSED
from reviewlint.cli.options import choice, fail_on_option, output_option
from reviewlint.cli.output import write_output
from reviewlint.cli.running import here
from reviewlint.cli.terminal import warn
from reviewlint.config.layers import environment_layer
from reviewlint.core.levels import FailOn
from reviewlint.core.report import Comparison, Report
from reviewlint.history.reviewed_files import compare_reports, project_of
from reviewlint.report.formats import render
from reviewlint.report.frames import finding_line
from reviewlint.report.json_format import as_json
from reviewlint.report.store import ReportStore


@click.command("compare")
@click.argument("before")
@click.argument("after")
@fail_on_option
@click.option("-f", "--format", "format_name", type=choice("text", "json", "sarif"), default="text")
@output_option
def command(
    before: str, after: str, fail_on: FailOn | None, format_name: str, output: Path | None
) -> int:
    """Sort findings into new, persisting, resolved and not reviewed.

    Exits 1 if a new one reaches --fail-on (by default that of AFTER), and 3 if AFTER is incomplete.
    """
    earlier, later = map(ReportStore(project := here()).load, (before, after))
    gate = fail_on or environment_layer(project.environment).values.get("fail_on")
    gate = gate or later.manifest.fail_on
    comparison = compare_reports(earlier, later, gate, project_of(later, project))
    if format_name == "json":
        content = as_json(comparison)
    elif format_name == "sarif":
        content = render(_as_report(comparison, earlier, later), "sarif")
    else:
        content = _as_text(comparison)
    write_output(content, output)
    if later.verdict == "incomplete":
        warn(f"incomplete: the review in {after} did not finish, so it may lack new findings.")
        return INCOMPLETE
    return FINDINGS if any(finding.gates for finding in comparison.new) else PASSED


def _as_text(comparison: Comparison) -> str:
    fates = {name.replace("_", " "): findings for name, findings in asdict(comparison).items()}
    lines = [f"{fate}: {finding_line(f)}" for fate, findings in fates.items() for f in findings]
    totals = ", ".join(f"{len(findings):,} {fate}" for fate, findings in fates.items())
    return "\n".join([*lines, f"{totals}.", ""])


def _as_report(comparison: Comparison, before: Report, after: Report) -> Report:
    findings = (*comparison.new, *comparison.persisting, *comparison.not_reviewed)
    shown = (*(finding for finding in findings if not finding.dismissal), *comparison.resolved)
    rules = {rule.id: rule for rule in (*before.rules, *after.rules)}
    return replace(
        after, findings=shown, rules=tuple(rules.values()), files=after.files or before.files
    )
