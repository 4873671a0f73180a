"""`reviewlint fix`."""

from collections import defaultdict
from difflib import unified_diff

import click

from reviewlint.cli.exit_codes import FINDINGS, PASSED
from reviewlint.cli.running import here, report_and_handles
from reviewlint.cli.terminal import say, show_patch, warn
from reviewlint.core.files import write_atomically
from reviewlint.core.report import Finding
from reviewlint.core.secrets import mask_versions
from reviewlint.core.text import count, shown_path
from reviewlint.findings.fixing import FileFix, prepare_fix
from reviewlint.findings.handles import chosen_findings
from reviewlint.history.reviewed_files import project_of
from reviewlint.report.summary import place_of


@click.command("fix")
@click.argument("words", nargs=-1, metavar="[REPORT] [FINDING]...")
@click.option("--only", multiple=True, metavar="FINDING", help="The same as an argument.")
@click.option("--diff", is_flag=True, help="Show the fixes, and change nothing.")
def command(words: tuple[str, ...], only: tuple[str, ...], diff: bool) -> int:
    """Apply a report's suggested fixes to the files on disk.

    A FINDING is a handle or PATH:LINE, in the last report unless you name another. `fix last`
    applies all. Exits 1 if a fix had to be skipped.
    """
    if not words:
        raise click.UsageError("Name a finding, or run `reviewlint fix last` to apply every fix.")
    loaded, handles = report_and_handles(project := here(), words)
    root = project_of(loaded, project, must_be_here=True).root
    named = (*handles, *only)
    by_path: dict[str, list[Finding]] = defaultdict(list)
    skipped, applied = [], 0
    for finding in (
        chosen_findings(loaded.findings, named, project.path_of) if named else loaded.findings
    ):
        if finding.path and finding.suggestion_code:
            by_path[finding.path].append(finding)
        elif named or finding.suggestion_withheld:
            skipped.append((finding, finding.suggestion_withheld or "it has no suggestion"))
    known: dict[str | None, list[Finding]] = defaultdict(list)
    for finding in loaded.findings:
        if finding.suggestion_code:
            known[finding.path].append(finding)
    for path, findings in sorted(by_path.items()):
        fix = prepare_fix(root, path, loaded.manifest.content.get(path, ""), findings, known[path])
        skipped += fix.skipped
        applied += len(fix.applied)
        if fix.applied and diff:
            show_patch(_patch(path, fix))
        elif fix.applied:
            write_atomically(root / path, fix.content)
            say(*(f"fixed {place_of(finding)} [{finding.rule_id}]" for finding in fix.applied))
    warn(*(f"skipped {place_of(finding)} [{finding.rule_id}]: {why}" for finding, why in skipped))
    verb = "Would apply" if diff else "Applied"
    warn(f"{verb} {count(applied, 'suggestion')}, skipped {len(skipped):,}.")
    return FINDINGS if skipped else PASSED


def _patch(path: str, fix: FileFix) -> str:
    before, after = map(_rows, mask_versions(fix.before, fix.after))
    return "".join(unified_diff(before, after, f"a/{shown_path(path)}", f"b/{shown_path(path)}"))


def _rows(text: str) -> list[str]:
    *rows, last = text.split("\n")
    unended = [f"{last}\n\\ No newline at end of file\n"] if last else []
    return [f"{row}\n" for row in rows] + unended
