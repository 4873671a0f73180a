"""Secrets that one commit of a range adds and a later one removes. History still publishes them."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property

from msgspec.structs import replace

from reviewlint.changeset.filter import ChangedFile
from reviewlint.changeset.past_versions import secrets_in
from reviewlint.changeset.revision import masked_source
from reviewlint.changeset.skips import is_binary
from reviewlint.core.change import Blob, Edit, FileChange
from reviewlint.core.directives import REASON_PLACEHOLDER
from reviewlint.core.errors import PolicyError
from reviewlint.core.report import Finding
from reviewlint.core.secret_values import SecretValue
from reviewlint.core.text import split_lines
from reviewlint.findings.suppression import directives_in
from reviewlint.findings.unmasking import digests_at
from reviewlint.git.commits import FileVersion, commits_beyond, file_versions
from reviewlint.git.selection import Change
from reviewlint.git.trees import GitTree
from reviewlint.git.versions import Version, read_ahead
from reviewlint.linting.static import StaticFailure, static_findings
from reviewlint.policy.policy import Policy
from reviewlint.policy.trust import suppressions_in


class PastSecrets:
    def __init__(self, policy: Policy, change: Change, covers: Callable[[str], bool]) -> None:
        self._policy = policy
        self._change = change
        self._workspace = change.workspace
        self.notes: list[str] = []
        assert change.last_commit
        self._commits = commits_beyond(
            self._workspace, change.last_commit, change.target, *change.selection.known
        )
        versions = (
            file_versions(self._workspace, self._commits)
            if self._commits[bool(change.head) :]
            else ()
        )
        self._versions = [v for v in versions if self._is_read(v.blob.path)]
        self._covers = covers
        self._values = cache(self._read_values)

    def findings(self) -> Iterator[Finding]:
        # A file's last version is the change itself, which the static rules read.
        passing = [
            version
            for version in self._versions
            if self._covers(version.blob.path)
            and version.blob != self._change.tree.blob(version.blob.path)
        ]
        seen = set()
        contents = read_ahead(self._workspace, [version.blob for version in passing])
        for version, content in zip(passing, contents, strict=True):
            for finding, value in self._added_in(version, content):
                if (finding.rule_id, value) not in seen and value not in self._at_either_end:
                    seen.add((finding.rule_id, value))
                    yield self._in_history(finding, version)

    def _is_read(self, path: str) -> bool:
        try:
            return self._change.selection.covers(path) and not self._policy.rules.excluded_by(path)
        except PolicyError as error:
            self.notes.append(f"Earlier versions of {path} were not searched for secrets: {error}")
            return False

    def _added_in(self, version: FileVersion, content: Version) -> Iterator[tuple[Finding, str]]:
        blob = version.blob
        if is_binary(blob.path, content) or not self._digests([blob]):
            return
        known = self._digests(Blob(blob.path, oid) for oid in version.earlier)
        known |= self._digests([self._change.tree.blob(blob.path)])
        if self._digests([blob]) <= known and not content.is_oversize:
            return
        whole = FileChange(blob.path, None, blob, (Edit(1, 0, 1, content.line_count),))
        source = masked_source(whole, content.text)
        suppressions = suppressions_in(self._policy, self._change, lambda _: source)
        try:
            found = static_findings(
                ChangedFile(whole, "history"), content, lambda _: source, self._policy.rules
            )
        except StaticFailure as failure:
            self.notes.append(f"{blob.path} in commit {version.commit[:12]} is {failure}.")
            return
        for finding in found:
            for value in set(digests_at(finding, self._values(blob))) - known:
                yield suppressions.apply(finding), value

    @cached_property
    def _at_either_end(self) -> set[str]:
        """What the base holds is not this change's, and what the head holds is reported there."""
        base = GitTree(self._workspace, self._change.base or self._workspace.empty_tree)
        paths = {version.blob.path for version in self._versions}
        paths |= {file.old.path for file in self._change.files if file.old}
        return self._digests(
            tree.blob(path) for tree in (base, self._change.tree) for path in paths
        )

    def _digests(self, blobs: Iterable[Blob | None]) -> set[str]:
        return {value.digest for blob in blobs if blob for value in self._values(blob)}

    def _read_values(self, blob: Blob) -> list[SecretValue]:
        values = secrets_in(self._workspace, blob.path, blob.oid) if blob.kind == "file" else None
        return [value for value in values or () if value.kind != "possible"]

    def _in_history(self, finding: Finding, version: FileVersion) -> Finding:
        handle = finding.handle
        waiver = f"reviewlint: ignore[{finding.rule_id}] {handle} {REASON_PLACEHOLDER}"
        refuses_waivers = self._policy.settings.new_suppressions == "gate"
        finding = replace(
            finding,
            placement="file",
            start_line=0,
            end_line=0,
            start_column=None,
            end_column=None,
            existing_code=None,
            in_diff=False,
            commit=version.commit,
            content=f"{finding.content} Commit {version.commit[:12]} added it on line "
            f"{finding.start_line}. It is gone again, but whoever gets these commits can read it.",
            advice="merge first: a baseline that holds this finding"
            if refuses_waivers
            else f"or once it is revoked, run: git commit --allow-empty -m '{waiver}'",
        )
        return finding if finding.dismissal else self._unless_waived(finding, handle)

    def _unless_waived(self, finding: Finding, handle: str) -> Finding:
        """By a line in the message of a later commit, so that no history has to be rewritten."""
        later = set(self._commits[self._commits.index(finding.commit or "") + 1 :])
        suppressions = suppressions_in(self._policy, self._change, lambda _: None)
        for commit in (commit for commit in self._change.commits if commit.oid in later):
            for directive in directives_in([f"# {line}" for line in split_lines(commit.message)]):
                named, _, reason = directive.reason.partition(" ")
                if named == handle and not finding.dismissal:
                    waiver = directive._replace(reason=reason.removesuffix(REASON_PLACEHOLDER))
                    finding = suppressions.judged(finding, waiver, commit.oid[:12], is_new=True)
        self.notes += suppressions.notes
        return finding
