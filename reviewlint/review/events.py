"""What a running review tells its subscriber. Findings in events are provisional."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from reviewlint.core.report import Finding, Report
from reviewlint.review.planning import Plan


class Started(Struct, frozen=True):
    """All that could refuse the review has passed, and nothing is sent yet."""

    plan: Plan
    # Gives a report that can stand in while the review runs.
    unfinished: Callable[[], Report]


class FileChecked(Struct, frozen=True):
    """The static rules have read one more file."""

    done: int
    total: int


class GroupFinished(Struct, frozen=True):
    # Worked out only if the subscriber iterates, since that matches the whole baseline.
    blocking: Iterator[Finding]
    done: int
    total: int


class Waiting(Struct, frozen=True):
    """Comes a few times a second while groups are open."""

    done: int
    total: int
    # What each open conversation is doing.
    activities: Sequence[str]
    lookups: int
    # In seconds, for a rate limit.
    pause: float
    cost: float | None


Event = Started | FileChecked | GroupFinished | Waiting
Subscriber = Callable[[Event], None]
