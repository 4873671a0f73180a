"""What a user asks to have reviewed, however they ask."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError
from reviewlint.core.report import Report, Selection
from reviewlint.git.repository import Project, find_project
from reviewlint.policy.dismissals import ThreadReply
from reviewlint.report.store import LAST, ReportStore


class ReviewRequest(Struct, frozen=True, kw_only=True):
    project: Project
    selection: Selection
    # Where the report is kept, and those that the request names.
    store: ReportStore
    # Settings above all layers, and below all.
    settings: Mapping[str, object] = {}
    defaults: Mapping[str, object] = {}
    resume: Report | None = None
    previous: Report | None = None
    # The report of --plan.
    approval: Report | None = None
    # A pull request's title and text.
    description: str = ""
    replies: Sequence[ThreadReply] = ()
    # For the report, from whoever made the request.
    notes: tuple[str, ...] = ()
    sarif_in: tuple[Path, ...] = ()
    shard: tuple[int, int] | None = None
    # Files in the project that the results will be written to.
    outputs: tuple[str, ...] = ()
    # Tests for paths that no glob excludes, as a hook runner's filters do.
    left_out: tuple[Callable[[str], bool], ...] = ()
    started: float = field(default_factory=time.monotonic)


def make_request(
    project: Project,
    selection: Selection,
    *,
    resume: str | None = None,
    previous: str | None = None,
    plan: str | None = None,
    sarif_in: Sequence[str | Path] = (),
    shard: tuple[int, int] | None = None,
    outputs: Sequence[Path] = (),
    **settings: object,
) -> ReviewRequest:
    """Reports are named as on the command line. A setting that is None is not given."""
    if shard and not 1 <= shard[0] <= shard[1] <= 1000:
        raise UserError("write a shard like 2/3, with 1 <= I <= N <= 1000.")
    store = ReportStore(find_project(project.environment) if selection.root else project)
    plan = store.last_plan() if plan == LAST else plan
    resumed, earlier, approval = (store.load(n) if n else None for n in (resume, previous, plan))
    if earlier and previous and project.repository:
        file = store.path_of(previous)
        # A change could plant such a report, and say in it that its code was reviewed.
        if any(map(project.repository.tracks_anything_at, (file, file.resolve()))):
            earlier = replace(earlier, memory={})
    if resumed and selection == Selection() and resumed.manifest.selection.mode != "scan":
        selection = resumed.manifest.selection
    return ReviewRequest(
        project=project,
        selection=selection,
        store=store,
        settings=settings,
        resume=resumed,
        previous=earlier,
        approval=approval,
        sarif_in=tuple(map(Path, [sarif_in] if isinstance(sarif_in, str) else sarif_in)),
        shard=shard,
        outputs=tuple(filter(None, map(project.path_of, outputs))),
    )


def change_target(
    environment: Environment,
    paths: Sequence[str],
    staged: bool = False,
    commit: str | None = None,
    from_rev: str | None = None,
    to_rev: str | None = None,
    worktree: bool = False,
) -> tuple[Project, Selection]:
    (project := find_project(environment)).require_repository()
    if "" in (commit, from_rev, to_rev):
        raise UserError("a revision is empty. Check the variable that should hold it.")
    if sum(map(bool, (staged, commit, from_rev))) > 1:
        raise UserError("choose one of --staged, --commit and --from.")
    if worktree and (staged or commit or to_rev):
        raise UserError("--worktree ends in the working tree. Drop --staged, --commit and --to.")
    if to_rev and not from_rev:
        raise UserError("--to needs --from.")
    return project, Selection(
        mode="staged" if staged else "commit" if commit else "range" if from_rev else "worktree",
        from_rev=from_rev,
        to_rev=commit or to_rev,
        worktree=worktree and bool(from_rev),
        paths=project.paths_of(paths),
    )


def scan_target(
    environment: Environment, typed: Sequence[str], profile: object
) -> tuple[Project, Selection]:
    """With no path, the working directory. Paths may lie in another repository, or in none."""
    paths = {path: environment.path(path) for path in typed or ["."]}
    for path, file in paths.items():
        if not path or not os.path.lexists(file):
            raise UserError(f"{path} does not exist. Check its spelling.")
    project = find_project(environment)
    elsewhere = {path: file for path, file in paths.items() if project.path_of(path) is None}
    if not elsewhere:
        return project, Selection(mode="scan", paths=project.paths_of(paths))
    if str(profile).lower() == "plan" and all(map(os.path.isfile, elsewhere.values())):
        # Agents keep their plans at home, but the plans are about the code that is here.
        outside = {f"outside-{n}/{f.name}": str(f) for n, f in enumerate(elsewhere.values(), 1)}
        inside = project.paths_of(paths.keys() - elsewhere)
        return project, Selection(mode="scan", paths=(*inside, *outside), outside=outside)
    common = Path(os.path.commonpath(list(paths.values())))
    project = find_project(environment, (common if common.is_dir() else common.parent).resolve())
    return project, Selection(mode="scan", paths=project.paths_of(paths), root=str(project.root))
