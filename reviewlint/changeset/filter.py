"""Decide for each changed file whether it is reviewed, and if not, why."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from reviewlint.changeset.hunks import cell_hunks, changed_hunks
from reviewlint.changeset.linguist import Attributes
from reviewlint.changeset.rows import Hunks
from reviewlint.changeset.skips import (
    BINARY,
    EXCLUDED,
    GENERATED,
    LFS_POINTER,
    SECRET_FILE,
    is_binary,
    is_secret_file,
    skip_by_content,
    skip_by_name,
)
from reviewlint.core.change import Blob, FileChange
from reviewlint.core.directives import may_hold_directive
from reviewlint.core.limits import FILE_BYTES, MIB
from reviewlint.core.parallel import on_all_cores
from reviewlint.core.source import SourceFile
from reviewlint.core.tree import Tree
from reviewlint.git.selection import Change
from reviewlint.git.versions import FileDiff, Version, has_binary_name, read_diffs
from reviewlint.ruleset.layering import RuleSet
from reviewlint.syntax.embedded import embedded_in, is_notebook
from reviewlint.syntax.languages import language_of

_OVERSIZE = f"over the limit of {FILE_BYTES // MIB} MiB a file; exclude it, or split it up"
_EXCLUDED_BY_CHANGE = (
    "only the change's own policy excludes it, so no model may read it and it cannot pass unread; "
    "merge the policy first, or pass --config-from head"
)
_EXCLUDED_ELSEWHERE = "excluded by another version of the policy"
_NO_MARK = "it is UTF-16 or UTF-32 text that reviewlint cannot read; save it as UTF-8"
_FALSE_MARK = "it starts with a UTF-16 byte order mark but is not UTF-16; save it as UTF-8"


class ChangedFile(Struct, frozen=True):
    """A file of the change, with what the filter has decided about it."""

    change: FileChange
    skip: str | None = None
    # Why a file that should be read cannot be.
    failure: str | None = None
    language: str | None = None
    # Empty if the file is skipped, or if no model is asked.
    hunks: Hunks = ()
    # The pattern rules read it although no model does.
    is_linted: bool = False
    may_have_suppressions: bool = True
    # That of its scripts or cells.
    inner_language: str | None = None
    # If `hunks` hold only what is new since an earlier review: the file with just those edits.
    since: SourceFile | None = None

    @property
    def path(self) -> str:
        return self.change.path

    @property
    def is_selected(self) -> bool:
        return not self.skip and not self.failure


class Withholding(NamedTuple):
    """What the judging policy would have a model read, but another version of it excludes."""

    covers: Callable[[str], bool] = lambda path: False
    # An author who is not trusted could otherwise pass any code unread.
    fails: bool = False


class Filter:
    def __init__(
        self,
        rules: RuleSet,
        attributes: Attributes,
        tree: Tree,
        withholding: Withholding | None = None,
    ) -> None:
        """`tree` is the version under review."""
        self._rules = rules
        self.attributes = attributes
        self._tree = tree
        self._withholding = withholding or Withholding()

    def apply(
        self, change: Change, broken: Mapping[str, str], *, with_hunks: bool
    ) -> list[ChangedFile]:
        """`broken` are files that fail, with the reason, whatever else is true of them."""
        excluded = {file.path for file in change.files if self._rules.excluded_by(file.path)}
        decided = [ChangedFile(file, EXCLUDED) for file in change.files if file.path in excluded]
        others = [file for file in change.files if file.path not in excluded]
        self.attributes.prepare(path for f in others for path in (f.path, f.old_path) if path)
        with on_all_cores(partial(self._read, change, with_hunks), others) as read:
            decided += read
        for at, file in enumerate(decided):
            if failure := broken.get(file.path):
                decided[at] = ChangedFile(
                    file.change, None, failure, file.language, (), not file.skip
                )
        return sorted(decided, key=lambda file: file.path)

    def _read(
        self, change: Change, with_hunks: bool, files: Sequence[FileChange]
    ) -> Iterator[ChangedFile]:
        for diff in read_diffs(change, files):
            file = self._decided(diff, with_hunks, bool(change.against_incoming))
            if file.skip == GENERATED and self._is_new_claim(file.change, change):
                file = replace(file, is_linted=True, language=language_of(file.path, diff.new.text))
            elif file.is_selected and self._withholding.covers(file.path):
                fails = self._withholding.fails
                skip, failure = (
                    (None, _EXCLUDED_BY_CHANGE) if fails else (_EXCLUDED_ELSEWHERE, None)
                )
                file = replace(file, skip=skip, failure=failure, hunks=(), is_linted=True)
            yield file

    def withholds(self, blob: Blob, version: Version) -> bool:
        """Whether a file must not be shown to a model even as context."""
        is_skipped = self.skip_of(blob, version) or version.is_oversize
        return bool(is_skipped) or self._withholding.covers(blob.path)

    def _is_new_claim(self, file: FileChange, change: Change) -> bool:
        """Only the file itself says that it is generated, and nobody has accepted that yet."""
        is_scan = change.selection.mode == "scan"
        is_new = file.path in change.snapshot.untracked if is_scan else file.old is None
        return is_new and GENERATED not in self.attributes.of(file.path)

    def skip_of(self, blob: Blob, version: Version) -> str | None:
        """Why one version of a file would be withheld from a model."""
        not_a_file = blob.kind if blob.kind != "file" else None
        return (
            not_a_file or self.skip_by_path(blob.path) or self._skip_by_content(blob.path, version)
        )

    def _decided(self, diff: FileDiff, with_hunks: bool, merging: bool) -> ChangedFile:
        skip = self._skip(diff)
        if self._was_unseen(diff, skip):
            diff = diff.as_added()
        old, new = diff.old, diff.new
        is_text = skip in (None, SECRET_FILE) or not is_binary(diff.file.path, new)
        file = replace(diff.file, edits=tuple(diff.edits) if is_text else ())
        if skip:
            return ChangedFile(file, skip)
        if new.is_falsely_utf16:
            return ChangedFile(file, failure=_FALSE_MARK)
        if new.is_wide_text and diff.edits:
            return ChangedFile(file, failure=_NO_MARK)
        if diff.edits and (new.is_oversize or (not diff.patch_suffices and old.is_oversize)):
            return ChangedFile(file, failure=_OVERSIZE)
        if skip := _nothing_to_read(diff, merging):
            return ChangedFile(file, skip)
        text = (new if file.new else old).text
        inner = embedded_in(file.path, text)
        read = ChangedFile(
            file,
            language=language_of(file.path, text),
            may_have_suppressions=may_hold_directive(text),
            inner_language=inner.language if inner else None,
        )
        if inner and is_notebook(file.path):
            hunks = cell_hunks(embedded_in(file.path, old.text), inner if file.new else None)
            return (
                replace(read, hunks=hunks) if hunks else ChangedFile(file, "notebook outputs only")
            )
        return replace(read, hunks=changed_hunks(diff)) if with_hunks else read

    def _skip(self, diff: FileDiff) -> str | None:
        file, old = diff.file, diff.old
        if file.new is None:
            return self.skip_of(file.old, old) if file.old else None
        skip = self.skip_of(file.new, diff.new)
        # What was reviewable stays so, whatever the change does to its content or its name.
        is_asset = skip == BINARY and (has_binary_name(file.old_path or file.path) or not old.data)
        escapable = skip not in (None, SECRET_FILE, LFS_POINTER) and not is_asset
        if escapable and file.old and not self.skip_of(file.old, old):
            return None
        return skip

    def _was_unseen(self, diff: FileDiff, skip: str | None) -> bool:
        """Such a file counts as added, and its old content is never shown."""
        file, old = diff.file, diff.old
        if not file.old or not file.new:
            return False
        if file.old_path:
            if self._withholding.covers(file.old_path):
                return True
            old_skip = self.skip_of(file.old, old)
            # For a secret file, where it lies decides how grave a credential in it is.
            return skip == SECRET_FILE or (old_skip is not None and old_skip != skip)
        if skip or diff.patch_suffices:
            return False
        return file.old.kind != "file" or is_binary(file.path, old) or old.is_oversize

    def skip_by_path(self, path: str) -> str | None:
        if self._rules.excluded_by(path):
            return EXCLUDED
        if is_secret_file(path):
            return SECRET_FILE
        declared = self.attributes.of(path)
        skip = next((reason for reason, value in declared.items() if value), None)
        skip = skip or skip_by_name(path, self._tree)
        return self._unless_overruled(path, skip)

    def _skip_by_content(self, path: str, version: Version) -> str | None:
        skip = skip_by_content(path, version)
        return skip if skip in (BINARY, LFS_POINTER) else self._unless_overruled(path, skip)

    def _unless_overruled(self, path: str, skip: str | None) -> str | None:
        if skip and self.attributes.of(path).get(skip, True) and not self._rules.included_by(path):
            return skip
        return None


def _nothing_to_read(diff: FileDiff, merging: bool) -> str | None:
    file = diff.file
    if diff.edits:
        if not file.old:
            has_text = bool(diff.new.text.strip())
        else:
            added = (diff.new.lines[line - 1] for edit in diff.edits for line in edit.added)
            has_text = any(map(str.strip, chain(diff.removed, added)))
        return None if has_text else "blank lines only"
    if merging and file.old and file.new and file.old.oid != file.new.oid:
        return "merged without new lines"
    if not file.old or not file.new:
        return "empty"
    if file.old.oid != file.new.oid:
        return "line endings only"
    return "pure rename" if file.old_path else "mode change only"
