"""What an answerer is shown on each turn."""

from collections.abc import Iterable
from os.path import commonprefix
from pathlib import Path

from click import ClickException

from benchmarks.regressions.reviews import Review
from reviewlint.review.prompts import SECOND_LOOK

PAGE_CHARACTERS = 25_000
# A hosted model starts each conversation afresh, so each needs an answerer of its own.
ROLES = ("first", "second", "verifier")

_AGENT_TASK = """\
Repository: {repository}
Range: {case.base}..{case.head}

Review that change, and report the problems that it introduces. Read the repository and its history
freely, but change nothing, and read nothing outside it. Give a JSON list, possibly empty, to
`record {run} {case.name}`. Each finding has `path`, `start_line`, `content` (the problem, its
trigger and its effect) and `severity`: critical, high, medium or low. The first two block the
commit.
"""


def next_turn(review: Review, role: str | None, *, full: bool = False) -> str:
    """One request at a time, so that none is printed twice."""
    run, case = review.run, review.case
    if review.finished():
        return "done\n"
    if run.command is None:
        return _AGENT_TASK.format(repository=review.work.repository(case), case=case, run=run.name)
    for push in review.pushes():
        if pending := push.advance().pending:
            break
    else:
        return "done\n"
    texts = {one: Path(one.file).read_text(encoding="utf-8") for one in pending}
    pending = tuple(one for one, text in texts.items() if role in (None, _role_of(text)))
    if not pending:
        return "done, for your role\n"
    request, text = pending[0], texts[pending[0]]
    heading = f"Request {request.id} (1 of {len(pending)} waiting)."
    own = (pair for pair in push.answered().items() if _role_of(pair[1]) == _role_of(text))
    earlier_id, shared = longest_shared(text, own)
    shared = shared[: shared.rfind("\n") + 1]
    # Instructions name no changed file.
    if not full and any(path in shared for path in request.paths):
        text = text.removeprefix(shared)
        heading += (
            f" Its first {shared.count(chr(10))} lines are those of request {earlier_id}, and still"
            " apply (`next --full` prints them). Only the rest follows."
        )
    submit = f"reviewlint submit {request.id}"
    text = text.replace(submit, f"answer {run.name} {case.name} {request.id}")
    return f"{heading}\n\n{review.without_paths(text)}"


def _role_of(request: str) -> str:
    if request.startswith("<!-- reply: verdicts"):
        return "verifier"
    return "second" if SECOND_LOOK[:60] in request else "first"


def longest_shared(text: str, earlier: Iterable[tuple[str, str]]) -> tuple[str, str]:
    """The id of the earlier request that starts most like `text`, and what they share."""
    prefixes = ((name, commonprefix([text, other])) for name, other in earlier)  # noqa: RUF071
    return max(prefixes, key=lambda pair: len(pair[1]), default=("", ""))


def page_of(text: str, number: int, command: str) -> str:
    """Agents' shell tools cut long output."""
    pages = []
    while len(text) > PAGE_CHARACTERS:
        end = text.rfind("\n", 0, PAGE_CHARACTERS) + 1 or PAGE_CHARACTERS
        pages.append(text[:end])
        text = text[end:]
    pages.append(text)
    if number > len(pages):
        raise ClickException(f"the last page is {len(pages)}.")
    if number == len(pages):
        return text
    more = f"Before you answer, read on: `{command} --page {number + 1}`"
    return f"{pages[number - 1]}\n[Page {number} of {len(pages)}. {more}]\n"
