"""Decide what a review will do, before any model is asked."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from reviewlint import __version__
from reviewlint.changeset.filter import ChangedFile
from reviewlint.changeset.groups import Group, paths_of, shard_of_each_file
from reviewlint.config.settings import Settings
from reviewlint.core.report import Finding, Manifest, RuleInfo
from reviewlint.core.text import digest, named_files
from reviewlint.engines.registry import BUILTIN
from reviewlint.policy.policy import Policy
from reviewlint.report.summary import CONVENTIONS_CUT
from reviewlint.review import carryover
from reviewlint.review.materials import Materials
from reviewlint.review.request import ReviewRequest


class Plan(Struct, frozen=True, kw_only=True):
    """What `preview` prints and the pipeline runs."""

    settings: Settings
    manifest: Manifest
    # Those of this shard. A resumed review has no group for a file that is done.
    files: tuple[ChangedFile, ...]
    groups: tuple[Group, ...]
    # Findings that are known already, and earlier ones that verification must look at again.
    settled: tuple[Finding, ...] = ()
    carried: tuple[Finding, ...] = ()
    known_rules: tuple[RuleInfo, ...]
    # The memory that the report of --previous holds.
    inherited: Mapping[str, str]
    # The change's files that this shard leaves to others.
    left_to_others: frozenset[str]
    # Every path that the commits touch, whichever of them the request names.
    touched: tuple[str, ...]

    @property
    def has_model(self) -> bool:
        return self.manifest.engine != BUILTIN

    def reports_on(self, path: str | None) -> bool:
        """The first shard speaks for whatever lies outside the change."""
        if path in self.manifest.content:
            return path not in self.left_to_others
        return self.manifest.shard is None or self.manifest.shard[0] == 1


def make_plan(request: ReviewRequest, materials: Materials, *, previewing: bool = False) -> Plan:
    """A preview has groups even if no model is chosen."""
    manifest, resumed = manifest_of(request, materials), request.resume
    if resumed:
        carryover.check_resumable(resumed, manifest)
    files = list(materials.revision.files.values())
    done = {file.path for file in resumed.files if file.status == "reviewed"} if resumed else ()

    def groups_of(some: list[ChangedFile]) -> list[Group]:
        from reviewlint.review.questions import Questions

        return Questions(materials).groups(file for file in some if file.path not in done)

    groups = groups_of(files) if materials.sends_code else []
    own = _own_paths(request, groups, manifest)
    files = [file for file in files if file.path in own]
    if previewing and not materials.sends_code:
        groups = groups_of(files)
    earlier = list(filter(None, (request.previous, resumed)))
    change = materials.change
    plan = Plan(
        settings=materials.policy.settings,
        manifest=manifest,
        files=tuple(files),
        groups=tuple(group for group in groups if group[0].file.path in own),
        known_rules=(*chain(*(report.rules for report in earlier)), *materials.imported_rules),
        inherited=request.previous.memory if request.previous else {},
        left_to_others=frozenset(manifest.content.keys() - own),
        touched=tuple(p for f in change.all_files for p in (f.path, f.old_path) if p),
    )
    settled = carryover.settled_findings(resumed) if resumed else []
    carried: list[Finding] = []
    for finding in carryover.open_findings(request.previous, resumed, materials):
        # What was said of a file that must not be sent stands unverified.
        is_withheld = finding.path and materials.policy.any_version_excludes(finding.path)
        if plan.reports_on(finding.path):
            (settled if is_withheld else carried).append(finding)
    settled += [f for f in materials.imported_findings if plan.reports_on(f.path)]
    return replace(plan, settled=tuple(settled), carried=tuple(carried))


def _own_paths(request: ReviewRequest, groups: Sequence[Group], manifest: Manifest) -> set[str]:
    if not request.shard:
        return set(manifest.content)
    if request.resume:
        return {file.path for file in request.resume.files}
    index, shards = request.shard
    shard_of = shard_of_each_file(groups, sorted(manifest.content), shards)
    return {path for path, shard in shard_of.items() if shard == index}


def _conventions(materials: Materials) -> object:
    briefing = materials.policy.conventions.briefing
    return sorted({briefing([path]).text for path in materials.revision.files} - {""}) or {}


def notes_on_conventions(policy: Policy, groups: Iterable[Group]) -> list[str]:
    briefings = [policy.conventions.briefing(paths_of(group)) for group in groups]
    if not briefings:
        return []
    notes = list(policy.conventions.notes)
    if cut := sorted({file.path for one in briefings for file in one.files if file.cut}):
        notes.append(
            f"{CONVENTIONS_CUT} {named_files(cut)}. `reviewlint preview` shows which sections, "
            "and `convention_tokens` makes more room."
        )
    return notes


def manifest_of(request: ReviewRequest, materials: Materials) -> Manifest:
    change, policy, settings = materials.change, materials.policy, materials.policy.settings
    has_model = settings.engine.lower() != BUILTIN
    layers = {x.name: x for path in materials.revision.files for x in policy.rules.layers(path)}
    rules = sorted(msgspec.json.encode((x.scope, x.file)) for x in layers.values())
    return Manifest(
        selection=request.selection,
        base=change.base,
        head=change.head,
        policy=change.target,
        exclude=tuple(glob for globs in policy.excludes for glob in globs),
        content={file.path: file.content_hash for file in change.files},
        engine=settings.engine.lower(),
        model=settings.model if has_model else None,
        effort=settings.effort,
        profile=policy.profile[0],
        fail_on=settings.fail_on,
        allow_incomplete=settings.allow_incomplete,
        profile_hash=digest(policy.profile[1]),
        rules_hash=digest(rules, _conventions(materials) if has_model else {}),
        background_hash=digest(policy.background, materials.proposals),
        shard=request.shard,
        outputs=request.outputs if request.selection.reads_disk else (),
        tool_version=__version__,
    )
