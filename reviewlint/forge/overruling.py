"""Dismissals that people give by replying in a finding's thread."""

import re
from collections.abc import Callable
from functools import cache

from msgspec import Struct

from reviewlint.core.errors import UserError
from reviewlint.core.known import KnownFinding
from reviewlint.core.text import one_line
from reviewlint.forge.bodies import any_marker_in
from reviewlint.forge.protocol import Forge
from reviewlint.policy.dismissals import ThreadReply

_COMMAND = re.compile(r"\s*`?/reviewlint\s+dismiss\b[`:]?(.*)", re.IGNORECASE | re.DOTALL)


class Overrulings(Struct):
    replies: list[ThreadReply] = []
    notes: list[str] = []


def read_overrulings(connect: Callable[[], Forge]) -> Overrulings:
    """If they cannot be read, the findings stand."""
    try:
        return _overrulings(connect())
    except UserError as error:
        return Overrulings(
            notes=[f"No dismissal by reply counts, since none could be read: {error}"]
        )


def _overrulings(pull: Forge) -> Overrulings:
    found, may_write, author = Overrulings(), cache(pull.may_write), cache(pull.author)
    for thread in pull.own_threads():
        if not (marker := any_marker_in(thread.opening.body)):
            continue
        content = {marker.finding.path or "": marker.content} if marker.content else {}
        for writer, body in thread.answers:
            if not writer or not (command := _COMMAND.match(body)):
                continue
            if may_write(writer):
                known = KnownFinding.of(marker.finding, content, one_line(command[1]), f"@{writer}")
                found.replies.append(ThreadReply(known, writer == author()))
            else:
                found.notes.append(
                    f"A dismissal by @{writer} does not count: it takes write access."
                )
    return found
