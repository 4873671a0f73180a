"""The JSON report: the one stored format, from which every other is rendered."""

from operator import add
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import astuple, replace

from reviewlint.core.levels import Category, Confidence, Effort, FailOn, Severity

SCHEMA_VERSION = 1
HANDLE_LENGTH = 8

Mode = Literal["worktree", "staged", "commit", "range", "scan"]
Source = Literal["pattern", "secret", "model", "sarif"]
Reuse = Literal["whole", "part"]


class Surroundings(Struct, frozen=True):
    """Lines are given as short digests of their masked text."""

    # The lines that open the blocks around the code, from the inside out.
    scope: tuple[str, ...]
    # The nearest line with words on each side; empty at the edge of the file.
    above: str
    below: str
    # How often the code occurs in that scope.
    twins: int
    crlf: bool = False


class Evidence(Struct, frozen=True):
    """Another place that helps to prove a finding."""

    path: str
    start_line: int
    end_line: int
    # Whole source lines, masked.
    code: str
    note: str
    # The change removed `code`, and the lines are the nearest that survive.
    removed: bool = False


class Finding(Struct, frozen=True, kw_only=True):
    rule_id: str
    path: str | None = None
    start_line: int = 0
    end_line: int = 0
    # In code points from 1, the end exclusive. None stands for the whole line.
    start_column: int | None = None
    end_column: int | None = None
    placement: Literal["line", "file", "general"]
    severity: Severity
    priority: str = ""
    category: Category
    confidence: Confidence = "high"
    # A model's finding may have one short line that sums it up, and evidence.
    title: str | None = None
    content: str
    evidence: tuple[Evidence, ...] = ()
    # Whole source lines, masked; the suggestion replaces exactly these.
    existing_code: str | None = None
    suggestion_code: str | None = None
    fingerprint: str = ""
    source: Source
    pre_existing: bool = False
    gates: bool = False
    # `existing_code` was removed by the change, and the lines are the nearest that survive.
    removed: bool = False
    # For removed code, the nearest surviving line that has words, which marks its place.
    next_to: str | None = None
    # Every line lies within one hunk of the diff, so a pull request can show a comment there.
    in_diff: bool = False
    # How often `existing_code` occurs in its file, which tells a second copy from a moved one.
    copies: int = 0
    # Which lines of `existing_code`, from 0, also occur elsewhere in the file.
    repeated_lines: tuple[int, ...] = ()
    # By these, `fix` finds the reviewed place in a file that was edited since.
    surroundings: Surroundings | None = None
    # Why a model's suggestion is not given: applying it could damage the file.
    suggestion_withheld: str | None = None
    baseline_state: Literal["new", "unchanged", "absent"] | None = None
    # Set on dismissed findings only. `new_suppression` is one that the change itself adds.
    dismissal: (
        Literal["low_confidence", "refuted", "addressed", "suppression", "new_suppression"] | None
    ) = None
    reason: str | None = None
    # For a blocking finding, what to do if it is wrong: "add: COMMENT", say.
    advice: str | None = None
    # It is suppressed by the very change under review.
    waived: bool = False
    # Tells apart the secrets behind a mask. Stored only for those that nobody could guess.
    value_digests: tuple[str, ...] = ()
    # For a secret that is gone again, the commit that added it.
    commit: str | None = None

    @property
    def handle(self) -> str:
        """Enough of the fingerprint to name the finding to `ask`, `fix` and `dismiss`."""
        base, dash, ordinal = self.fingerprint.partition("-")
        return f"{base[:HANDLE_LENGTH]}{dash}{ordinal}"

    @property
    def is_suppressed(self) -> bool:
        return self.dismissal in ("suppression", "new_suppression")


class FileResult(Struct, frozen=True, kw_only=True):
    path: str
    status: Literal["reviewed", "skipped", "failed"]
    reason: str | None = None
    # The failure is one that --allow-incomplete forgives.
    outage: bool = False
    old_path: str | None = None
    deleted: bool = False
    first_changed_line: int = 1
    # How much of the model's review of this file comes from an earlier run.
    reused: Reuse | None = None


class RuleInfo(Struct, frozen=True, kw_only=True):
    id: str
    title: str
    help: str
    cwe: str | None = None
    category: Category = "other"
    severity: Severity | None = None


class Selection(Struct, frozen=True, kw_only=True):
    """What to review, as the user named it."""

    mode: Mode = "worktree"
    from_rev: str | None = None
    to_rev: str | None = None
    # A range that ends in the working tree rather than in a commit.
    worktree: bool = False
    # `from_rev` is a snapshot of the working tree, and so is itself the base.
    from_snapshot: bool = False
    # Further commits whose lines are not new, as the other side of a merge is not.
    known: tuple[str, ...] = ()
    # Relative to the repository root; empty for everything.
    paths: tuple[str, ...] = ()
    # For a scan of somewhere else than where it was started: the directory that paths start at.
    root: str | None = None
    # Plans that lie outside the repository: the path that stands for each, and its real one.
    outside: dict[str, str] = {}

    @property
    def reads_disk(self) -> bool:
        return self.mode in ("worktree", "scan") or self.worktree

    def covers(self, path: str) -> bool:
        return not self.paths or any(f"{path}/".startswith(f"{named}/") for named in self.paths)


class Manifest(Struct, frozen=True, kw_only=True):
    selection: Selection = Selection()
    base: str | None = None
    head: str | None = None
    # The commit that the policy came from, and the globs of every layer's `exclude` setting.
    policy: str | None = None
    exclude: tuple[str, ...] = ()
    # The git object id of each file's content; for a deleted file, "deleted:" and its last id.
    content: dict[str, str] = {}
    engine: str = "builtin"
    model: str | None = None
    host: str | None = None
    # Those of an automatic design review that were asked too, each with its model and host.
    other_engines: tuple[str, ...] = ()
    effort: Effort = "medium"
    profile: str = "default"
    fail_on: FailOn = "high"
    allow_incomplete: bool = False
    profile_hash: str = ""
    rules_hash: str = ""
    background_hash: str = ""
    shard: tuple[int, int] | None = None
    # Untracked files that this run wrote its results to, and so left out of the change.
    outputs: tuple[str, ...] = ()
    tool_version: str = ""


class Usage(Struct, frozen=True):
    requests: int = 0
    cache_hits: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    # The part of `input_tokens` that the provider read from its prompt cache.
    cached_input_tokens: int = 0
    # In US dollars. None unless the price of every token is known.
    cost: float | None = None

    def __add__(self, other: "Usage") -> "Usage":
        *counts, _ = map(add, astuple(replace(self, cost=0)), astuple(replace(other, cost=0)))
        costs = [one.cost for one in (self, other) if one.input_tokens or one.cost]
        known = [cost for cost in costs if cost is not None]
        return replace(Usage(*counts), cost=sum(known) if costs and known == costs else None)


class PendingRequest(Struct, frozen=True):
    """A request of the handoff engine that awaits `reviewlint submit`."""

    id: str
    file: str
    paths: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()


class DesignDecision(Struct, frozen=True):
    commit: str | None
    # None while the classifier has yet to answer.
    triggered: bool | None
    by: Literal["heuristic", "classifier"]
    reason: str
    classifier_failed: bool = False


class DesignReview(Struct, frozen=True):
    decisions: tuple[DesignDecision, ...]
    counts: dict[str, int]


class Report(Struct, frozen=True, kw_only=True, omit_defaults=True):
    schema_version: int
    status: Literal["complete", "incomplete"]
    manifest: Manifest
    rules: tuple[RuleInfo, ...]
    files: tuple[FileResult, ...]
    findings: tuple[Finding, ...]
    dismissed: tuple[Finding, ...]
    usage: Usage
    notes: tuple[str, ...] = ()
    # Why the run is incomplete, when no file's failure says so: a missing shard, an interrupt.
    errors: tuple[str, ...] = ()
    pending: tuple[PendingRequest, ...] = ()
    design_review: DesignReview | None = None
    # The text of each plan, kept by a passing review with the `plan` profile.
    proposals: dict[str, str] | None = field(default=None, name="plan")
    # Why the run is not at its end, beside the words in `errors`.
    halted: Literal["interrupted", "running"] | None = None
    # The failed files that only wait for a pending request.
    waiting: tuple[str, ...] = ()
    # What --previous needs in order to ask only about what is new. Its form is private.
    memory: dict[str, str] = {}

    @property
    def failed_files(self) -> list[FileResult]:
        return [file for file in self.files if file.status == "failed"]

    @property
    def renames(self) -> dict[str, str]:
        return {file.old_path: file.path for file in self.files if file.old_path}

    @property
    def verdict(self) -> Literal["passed", "findings", "incomplete"]:
        forgiven = (
            self.manifest.allow_incomplete
            and not self.errors
            and all(file.outage for file in self.failed_files)
        )
        if self.status == "incomplete" and not forgiven:
            return "incomplete"
        return "findings" if any(finding.gates for finding in self.findings) else "passed"


class Comparison(Struct, frozen=True):
    new: tuple[Finding, ...]
    persisting: tuple[Finding, ...]
    resolved: tuple[Finding, ...]
    not_reviewed: tuple[Finding, ...]
