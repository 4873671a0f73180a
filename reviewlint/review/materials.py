"""Everything that a review reads. It can be read for as long as its workspace is open."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager

from msgspec import Struct

from reviewlint.changeset.filter import Filter, Withholding
from reviewlint.changeset.revision import Revision, masked_source
from reviewlint.changeset.uncommitted import (
    listing_uncommitted,
    notes_on_branch,
    notes_on_uncommitted,
)
from reviewlint.config.layers import user_settings
from reviewlint.config.settings import Settings
from reviewlint.context.corpus import Corpus
from reviewlint.core.change import FileChange
from reviewlint.core.errors import UserError
from reviewlint.core.limits import FILE_BYTES
from reviewlint.core.report import Finding, Report, RuleInfo
from reviewlint.core.text import decode
from reviewlint.core.tree import DiskTree
from reviewlint.engines.registry import BUILTIN, ENGINES, check_engine_name, takes_schema
from reviewlint.git.selection import Change
from reviewlint.git.workspace import open_workspace
from reviewlint.linting.sarif_input import read_sarif_files
from reviewlint.policy.dismissals import Dismissals
from reviewlint.policy.policy import Policy, Versions
from reviewlint.policy.rule_names import RuleNames
from reviewlint.policy.trust import LoadedPolicy, policy_for
from reviewlint.report.baseline_file import Baseline
from reviewlint.review.request import ReviewRequest


class Materials(Struct, frozen=True, kw_only=True):
    change: Change
    policy: Policy
    revision: Revision
    corpus: Corpus
    baseline: Baseline | None
    dismissals: Dismissals
    # The approved text of each document that the change should carry out.
    proposals: Mapping[str, str]
    # Other linters' findings on the changed lines, and their rules.
    imported_findings: Sequence[Finding]
    imported_rules: Sequence[RuleInfo]
    routes_design: bool
    # Whether any model, if only one for the design, may get to see code.
    sends_code: bool
    notes: tuple[str, ...]


@contextmanager
def open_materials(request: ReviewRequest, *, previewing: bool = False) -> Iterator[Materials]:
    """A preview needs the hunks even if no model is chosen."""
    with open_workspace(request.project) as workspace, ExitStack() as stack:
        change = Change(workspace, request.selection, request.outputs)
        uncommitted = stack.enter_context(listing_uncommitted(change))
        policy, baseline, broken = _load_policy(request, change)
        settings, design = policy.settings, policy.settings.auto_design_review
        _check_engines(settings, previewing)
        routes_design = design.enabled and not settings.profile and change.selection.mode != "scan"
        routers = (design.design_engine, design.classify_engine, design.classify_backup_engine)
        engines = {settings.engine.lower(), *(routers if routes_design else ())}
        sends_code = bool(engines - {None, BUILTIN})
        withholding = Withholding(policy.any_version_excludes, bool(policy.versions.untrusted))
        file_filter = Filter(
            policy.rules,
            policy.attributes,
            change.tree if change.trusted_tree else policy.tree,
            withholding if sends_code else None,
        )
        files = file_filter.apply(change, broken, with_hunks=sends_code or previewing)
        revision = Revision(change, file_filter, files)
        own_files = (*request.outputs, *map(request.project.path_of, request.sarif_in))
        proposals = _proposals(request.approval)
        dismissals = Dismissals(policy, change, request.replies)
        notes = [
            *request.notes,
            *policy.notes,
            *notes_on_branch(change),
            *RuleNames(policy.rules).notes_on_disabled(revision.files),
            *notes_on_uncommitted(change, uncommitted(), policy.rules, own_files),
            *_notes_on_edited_proposals(request.approval, revision),
        ]
        findings, rules = read_sarif_files(request.sarif_in, revision, policy.rules, notes)
        yield Materials(
            change=change,
            policy=policy,
            revision=revision,
            corpus=Corpus(revision),
            baseline=baseline,
            dismissals=dismissals,
            proposals=proposals,
            imported_findings=findings,
            imported_rules=rules,
            routes_design=routes_design,
            sends_code=sends_code,
            notes=tuple(notes),
        )


def _load_policy(request: ReviewRequest, change: Change) -> LoadedPolicy:
    project, flags = request.project, request.settings

    def make(versions: Versions, *more: Callable[[str], bool]) -> Policy:
        left_out = (*request.left_out, *more)
        return Policy(project, versions, flags, request.defaults, left_out, request.description)

    trusts_head = (
        change.trusted_tree and user_settings(flags, project.environment).config_from == "head"
    )
    return policy_for(change, make, request.store, bool(trusts_head))


def _check_engines(settings: Settings, previewing: bool) -> None:
    engine, design = settings.engine.lower(), settings.auto_design_review
    for name in filter(None, (engine, design.design_engine)):
        check_engine_name(name)
    for name in filter(None, (design.classify_engine, design.classify_backup_engine)):
        check_engine_name(name)
        if not takes_schema(name):
            raise UserError(
                f"`{name}` cannot classify commits, since it takes no schema. "
                f"In [auto_design_review], name one of {', '.join(filter(takes_schema, ENGINES))}."
            )
    if engine == BUILTIN and settings.require_model and not previewing:
        raise UserError(
            "this repository sets `require_model`, and no model is chosen. "
            "Pass --engine, or run `reviewlint init`."
        )


def _proposals(approval: Report | None) -> Mapping[str, str]:
    if approval and not approval.proposals:
        raise UserError(
            "the report of --plan holds no approved plan. "
            "Name one in which `reviewlint scan --profile plan` passed."
        )
    return (approval and approval.proposals) or {}


def _notes_on_edited_proposals(approval: Report | None, revision: Revision) -> Iterator[str]:
    """A proposal may be ignored by git or lie outside the repository. It is read, never sent."""
    outside = approval.manifest.selection.outside if approval else {}
    for path, text in _proposals(approval).items():
        if not (source := revision.source(place := outside.get(path, path))):
            file = revision.change.workspace.project.root / place
            data = DiskTree(file.parent, follow_links=True).read(file.name, FILE_BYTES)
            source = masked_source(FileChange(place, None, None), decode(data or b""))
        if "\n".join(source.lines) != text:
            yield f"{path} has been edited since it was approved. The approved text is used."
