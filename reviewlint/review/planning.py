"""Everything that is decided before a model is asked."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from reviewlint import __version__
from reviewlint.core.change import FileChange
from reviewlint.core.errors import UserError
from reviewlint.core.limits import FILE_BYTES
from reviewlint.core.report import Finding, Manifest, Report, RuleInfo, Selection
from reviewlint.core.text import decode, digest
from reviewlint.core.tree import DiskTree
from reviewlint.engines.registry import BUILTIN, SCHEMA_ENGINES, check_engine_name
from reviewlint.git.change import Change
from reviewlint.git.repository import Repository, path_within
from reviewlint.git.workspace import Workspace, open_workspace
from reviewlint.plan.filter import Filter, PlannedFile, Withholding
from reviewlint.plan.revision import Revision, masked_source
from reviewlint.plan.uncommitted import notes_on_uncommitted, start_listing_uncommitted
from reviewlint.policy.rule_names import RuleNames
from reviewlint.policy.trust import policy_for
from reviewlint.report.store import ReportStore


class Job(Struct, frozen=True, kw_only=True):
    """What the user asked for."""

    # A repository, or for `scan` a plain directory.
    source: Repository | Path
    selection: Selection
    # Settings given as flags, and defaults that replace the usual ones.
    flags: Mapping[str, object] = {}
    defaults: Mapping[str, object] = {}
    resume: Report | None = None
    previous: Report | None = None
    approved_plan: Report | None = None
    # A pull request's title and text, which join the background.
    description: str = ""
    sarif_in: tuple[Path, ...] = ()
    shard: tuple[int, int] | None = None
    outputs: tuple[str, ...] = ()
    # Where reports are kept, if not in the source's own git directory.
    store: ReportStore | None = None
    # Whether a hook runner's own filters exclude a path.
    left_out: Callable[[str], bool] | None = None
    # Prepare the prompts even if no model is chosen.
    preview: bool = False
    started: float = field(default_factory=time.monotonic)


class Plan:
    def __init__(self, job: Job, workspace: Workspace) -> None:
        self.job = job
        self.store = job.store or ReportStore(workspace.state_dir)
        self.change = Change(workspace, job.selection, job.outputs)
        uncommitted = start_listing_uncommitted(self.change)
        self.policy, self.baseline, broken = policy_for(
            self.change, job.flags, job.defaults, self.store, [job.left_out] if job.left_out else []
        )
        if job.description:
            self.policy.add_description(job.description)
        self.settings = self.policy.settings
        self.engine = self.settings.engine.lower()
        self._check_engines()
        design = self.settings.auto_design_review
        self.routes_design = (
            design.enabled and not self.settings.profile and job.selection.mode != "scan"
        )
        self.has_model = self.engine != BUILTIN
        routers = (design.design_engine, design.classify_engine, design.classify_backup_engine)
        sends = self.has_model or (self.routes_design and bool({*routers} - {None, BUILTIN}))
        withholding = Withholding(
            self.policy.any_version_excludes, fails=self.policy.versions.untrusted is not None
        )
        file_filter = Filter(
            self.policy.rules,
            self.policy.attributes,
            self.change.tree if self.change.head else self.policy.tree,
            withholding if sends else None,
        )
        with_rows = self.has_model or job.preview or self.routes_design
        self.files: list[PlannedFile] = [
            replace(file, failure=broken[file.path], rows="", is_linted=not file.skip, skip=None)
            if file.path in broken
            else file
            for file in file_filter.plan(self.change, with_rows=with_rows)
        ]
        self.revision = Revision(self.change, file_filter, self.files)
        self.notes = self.policy.notes
        self.rule_names = RuleNames(self.policy.rules)
        self.notes += self.rule_names.notes_on_disabled(self.revision.files)
        own_files = (
            *job.outputs,
            *(path_within(workspace.repository.root, f) for f in job.sarif_in),
        )
        self.notes += notes_on_uncommitted(uncommitted(), self.change, self.policy.rules, own_files)
        self.plan_texts = self._approved_plan()

    @cached_property
    def foreign(self) -> tuple[list[Finding], list[RuleInfo]]:
        """Other linters' findings on the changed lines, and their rules."""
        if not self.job.sarif_in:
            return [], []
        from reviewlint.review.sarif_input import read_sarif_files

        return read_sarif_files(self.job.sarif_in, self.revision, self.policy.rules, self.notes)

    @cached_property
    def manifest(self) -> Manifest:
        policy, settings = self.policy, self.settings
        layers = {x.name: x for file in self.files for x in policy.rules.layers(file.path)}
        rules = sorted(msgspec.json.encode((x.scope, x.file)) for x in layers.values())
        conventions = policy.conventions if self.has_model else {}
        return Manifest(
            selection=self.job.selection,
            base=self.change.base,
            head=self.change.head,
            policy=self.change.target,
            exclude=tuple(glob for globs in policy.excludes for glob in globs),
            content={file.path: file.content_hash for file in self.change.files},
            engine=self.engine,
            model=settings.model if self.has_model else None,
            effort=settings.effort,
            profile=policy.profile[0],
            fail_on=settings.fail_on,
            allow_incomplete=settings.allow_incomplete,
            profile_hash=digest(policy.profile[1]),
            rules_hash=digest(rules, conventions),
            background_hash=digest(policy.background, self.plan_texts),
            shard=self.job.shard,
            outputs=self.job.outputs if self.job.selection.mode in ("worktree", "scan") else (),
            tool_version=__version__,
        )

    def _check_engines(self) -> None:
        design = self.settings.auto_design_review
        for name in filter(None, (self.engine, design.design_engine)):
            check_engine_name(name)
        for name in filter(None, (design.classify_engine, design.classify_backup_engine)):
            check_engine_name(name)
            if name not in SCHEMA_ENGINES:
                raise UserError(
                    f"`{name}` cannot classify commits, since it takes no schema. "
                    f"In [auto_design_review], name one of {', '.join(SCHEMA_ENGINES)}."
                )
        if self.engine == BUILTIN and self.settings.require_model and not self.job.preview:
            raise UserError(
                "this repository sets `require_model`, and no model is chosen. "
                "Pass --engine, or run `reviewlint init`."
            )

    def _approved_plan(self) -> dict[str, str]:
        if (report := self.job.approved_plan) is None:
            return {}
        if not report.plan:
            raise UserError(
                "the report of --plan holds no approved plan. "
                "Name one in which `reviewlint scan --profile plan` passed."
            )
        for path, text in report.plan.items():
            if self._present_text(report.manifest.selection.outside.get(path, path)) != text:
                self.notes.append(
                    f"{path} has been edited since it was approved. The approved text is used."
                )
        return report.plan

    def _present_text(self, path: str) -> str | None:
        """Of a plan, which may be ignored by git or lie outside the repository. Never sent."""
        if not (source := self.revision.source(path)):
            file = self.change.workspace.repository.root / path
            if (
                data := DiskTree(file.parent, follow_links=True).read(file.name, FILE_BYTES)
            ) is None:
                return None
            source = masked_source(FileChange(path, None, None), decode(data))
        return "\n".join(source.lines)


@contextmanager
def open_plan(job: Job) -> Iterator[Plan]:
    with open_workspace(job.source) as workspace:
        yield Plan(job, workspace)
