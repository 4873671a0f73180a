"""GitLab runs a line such as `/approve` in any note, with the rights of the token that wrote it."""

import re

from reviewlint.report.markup import ZERO_WIDTH_SPACE

# Code blocks are no exception, since GitLab's versions differ in where they see one end.
# GitLab drops carriage returns before it looks.
_COMMAND = re.compile(r"^(?=\r*/\r*\w)", re.MULTILINE)


def could_run(text: str) -> bool:
    return bool(_COMMAND.search(text))


def disarmed(body: str) -> str:
    return _COMMAND.sub(ZERO_WIDTH_SPACE, body)
