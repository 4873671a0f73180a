"""What is remembered. None of it is a stored format: an entry that does not fit is a miss."""

from msgspec import Struct

from reviewlint.core.levels import Effort
from reviewlint.core.report import Finding
from reviewlint.memory.passages import Passage


class ReviewedEdit(Struct, frozen=True, array_like=True):
    # Its function in the old version, and where in that the edit starts.
    around: Passage
    offset: int
    removed: Passage
    added: Passage
    # The added lines, masked. A report leaves them out.
    text: tuple[str, ...] | None = None


class HeldFinding(Struct, frozen=True, omit_defaults=True):
    finding: Finding
    # A digest of its function and of those that hold its evidence.
    context: str
    is_verified: bool = False
    # It stood until an edit made verification refute it, and that edit may be taken back.
    was_cleared: bool = False


class FileReview(Struct, frozen=True, kw_only=True):
    """One version of a file's change, with all that is known about it."""

    path: str
    # Digests: of the change itself, and of all else that shaped its review.
    state: str
    shape: str
    # None if the review failed, so that only its findings count.
    effort: Effort | None
    old: str
    new: str
    content: str
    edits: tuple[ReviewedEdit, ...]
    sittings: tuple[str, ...]
    findings: tuple[HeldFinding, ...]


class Reliance(Struct, frozen=True, array_like=True):
    """Code that was looked up, and the names that it was looked up by."""

    path: str
    content: str
    passage: Passage
    names: tuple[str, ...]


class Sitting(Struct, frozen=True):
    """What the model saw when it reviewed one group."""

    content: dict[str, str]
    reliances: tuple[Reliance, ...]
    # Digests of the commit messages.
    messages: tuple[str, ...]
