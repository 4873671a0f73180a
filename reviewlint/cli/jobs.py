"""Turn the options of a reviewing command into a job."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from reviewlint.cli.options import settings_among
from reviewlint.cli.output import output_files
from reviewlint.core.errors import UserError
from reviewlint.core.report import Finding, Report, Selection
from reviewlint.git.repository import Repository, find_repository, path_within, paths_within
from reviewlint.report.store import ReportStore
from reviewlint.review.planning import Job


def here() -> Repository | Path:
    """The repository that the working directory is in, or else that directory."""
    return find_repository() or Path.cwd()


def root_of(source: Repository | Path) -> Path:
    return source.root if isinstance(source, Repository) else source


def store_of(source: Repository | Path) -> ReportStore:
    return ReportStore(source.state_dir if isinstance(source, Repository) else None)


def change_selection(root: Path, paths: Sequence[str], options: Mapping[str, Any]) -> Selection:
    staged, commit, start, end = (options[n] for n in ("staged", "commit", "from_rev", "to_rev"))
    if "" in (commit, start, end):
        raise click.UsageError("A revision is empty. Check the variable that should hold it.")
    if sum(map(bool, (staged, commit, start))) > 1:
        raise click.UsageError("Choose one of --staged, --commit and --from.")
    if end and not start:
        raise click.UsageError("--to needs --from.")
    return Selection(
        mode="staged" if staged else "commit" if commit else "range" if start else "worktree",
        from_rev=start,
        to_rev=commit or end,
        paths=paths_within(root, paths),
    )


def scan_target(paths: Sequence[str], profile: str | None) -> tuple[Repository | Path, Selection]:
    """With no path, the working directory. Paths may lie in another repository, or in none."""
    for path in paths:
        if not os.path.lexists(path):
            raise UserError(f"{path} does not exist. Check its spelling.")
    paths = paths or ["."]
    source = here()
    root = root_of(source)
    elsewhere = [path for path in paths if path_within(root, path) is None]
    if not elsewhere:
        return source, Selection(mode="scan", paths=paths_within(root, paths))
    if (profile or "").lower() == "plan" and all(map(os.path.isfile, elsewhere)):
        # Agents keep plans in their home, but the plans are about the code that is here.
        outside = {
            f"outside-{n}/{Path(p).name}": os.path.abspath(p) for n, p in enumerate(elsewhere, 1)
        }
        inside = paths_within(root, (path for path in paths if path not in elsewhere))
        return source, Selection(mode="scan", paths=(*inside, *outside), outside=outside)
    common = Path(os.path.commonpath([os.path.abspath(path) for path in paths]))
    source = _source_at((common if common.is_dir() else common.parent).resolve())
    root = root_of(source)
    return source, Selection(mode="scan", paths=paths_within(root, paths), root=str(root))


def source_of(report: Report, *, must_be_here: bool = False) -> Repository | Path:
    """Where a report's files are. A report alone never decides what is written or sent."""
    source, root = here(), report.manifest.selection.root
    if root is None or Path(root) == root_of(source):
        return source
    if must_be_here or not os.path.isdir(root):
        raise UserError(f"this report is about {root}. Run this there, with the report's path.")
    return _source_at(Path(root))


def _source_at(directory: Path) -> Repository | Path:
    return find_repository(directory) or directory


def make_job(
    source: Repository | Path,
    selection: Selection,
    options: dict[str, Any],
    defaults: Mapping[str, object] | None = None,
) -> Job:
    store = store_of(here() if selection.root else source)
    resume, previous, plan = (
        store.load(options[name]) if options.get(name) else None
        for name in ("resume", "previous", "plan")
    )
    if resume and selection == Selection() and resume.manifest.selection.mode != "scan":
        selection = resume.manifest.selection
    outputs = (path_within(root_of(source), file) for file in output_files(options))
    return Job(
        source=source,
        selection=selection,
        flags=settings_among(options),
        defaults=defaults or {},
        resume=resume,
        previous=previous,
        approved_plan=plan,
        sarif_in=tuple(options.get("sarif_in", ())),
        shard=options.get("shard"),
        outputs=tuple(filter(None, outputs)),
        store=store,
        preview=options.get("preview", False),
    )


def chosen_findings(findings: Sequence[Finding], fingerprints: Sequence[str]) -> list[Finding]:
    """By fingerprint, or by its first few characters."""
    chosen: dict[str, Finding] = {}
    for typed in map(str.lower, fingerprints):
        found = [finding for finding in findings if finding.fingerprint.startswith(typed)]
        # A second finding on a line has the first one's fingerprint, and a number after a dash.
        found = [f for f in found if "-" not in f.fingerprint[len(typed) :]] or found
        found = [finding for finding in found if finding.fingerprint == typed] or found
        if len(found) != 1:
            problem = "more than one finding has" if found else "no finding has"
            raise UserError(f"{problem} the fingerprint `{typed}`. Copy one from the report.")
        chosen[found[0].fingerprint] = found[0]
    return list(chosen.values())
