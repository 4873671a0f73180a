"""`reviewlint dismiss`."""

import click

from reviewlint.cli.exit_codes import PASSED
from reviewlint.cli.running import here, report_and_handles
from reviewlint.cli.terminal import say
from reviewlint.core.directives import REASON_PLACEHOLDER
from reviewlint.core.known import DISMISSALS_FILE, KnownFinding
from reviewlint.core.secrets import mask
from reviewlint.core.text import decode, one_line
from reviewlint.core.tree import DiskTree
from reviewlint.findings.handles import chosen_findings
from reviewlint.git.repository import Project
from reviewlint.history.reviewed_files import project_of
from reviewlint.onboarding.dismissing import record_dismissals
from reviewlint.policy.dismissals import dismissals_in
from reviewlint.report.summary import place_of


@click.command("dismiss")
@click.argument("words", nargs=-1, metavar="[REPORT] FINDING...")
@click.option("--reason", default="", metavar="TEXT", help="Why it is wrong, or acceptable.")
@click.option("--undo", is_flag=True, help="Take these dismissals back.")
@click.option("--list", "listing", is_flag=True, help="Show all dismissals.")
def command(words: tuple[str, ...], reason: str, undo: bool, listing: bool) -> int:
    """Overrule a finding, for as long as its code stays the same.

    FINDING is a handle or PATH:LINE, in the last report unless you name another. The decision goes
    into .reviewlint/dismissed.toml, which you commit.
    """
    project = here()
    known = dismissals_in(DiskTree(project.root, here=project.environment.directory))
    if listing:
        say(*map(_line, known), *([] if known else ["No finding is dismissed."]))
    elif not words:
        raise click.UsageError("Name a finding, or pass --list.")
    elif undo:
        chosen = chosen_findings([one.as_finding for one in known], words, project.path_of)
        record_dismissals(project.root, (), ids := {one.fingerprint for one in chosen})
        say(*(f"no longer dismissed: {_line(one)}" for one in known if one.id in ids))
    else:
        _dismiss(project, words, one_line(mask(reason)))
    return PASSED


def _dismiss(project: Project, words: tuple[str, ...], reason: str) -> None:
    if reason in ("", REASON_PLACEHOLDER):
        raise click.UsageError("Say why, with --reason. Reviewers read it, and so does the model.")
    report, handles = report_and_handles(project, words)
    if not handles:
        raise click.UsageError("Name a finding of that report.")
    project = project_of(report, project, must_be_here=True)
    chosen = chosen_findings((*report.findings, *report.dismissed), handles, project.path_of)
    git = project.repository.git if project.repository else None
    name = decode(git.run("config", "user.name", allow=(0, 1))).strip() if git else ""
    added = [KnownFinding.of(one, report.manifest.content, reason, name) for one in chosen]
    record_dismissals(project.root, added, ())
    say(*(f"dismissed: {_line(one)}" for one in added))
    say(f"Stage {DISMISSALS_FILE}, and commit it with your change.")


def _line(known: KnownFinding) -> str:
    finding, who = known.as_finding, f" ({known.by})" if known.by else ""
    return one_line(f"{finding.handle} {place_of(finding)} [{known.rule}] {known.reason}{who}")
