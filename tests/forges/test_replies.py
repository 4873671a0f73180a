"""Dismissal by a reply in a finding's thread."""

import pytest

from tests.forges.stand_in import NUMBER, TOKEN
from tests.support.repos import flawed

REPLY = "/reviewlint dismiss the name is a constant"


@pytest.mark.parametrize(
    ("writer", "body", "mode", "code"),
    [
        ("maintainer", REPLY, "gate", 0),
        ("author", REPLY, "show", 0),
        ("author", REPLY, "gate", 1),
        ("outsider", REPLY, "show", 1),
        ("stranger", REPLY, "show", 1),
        (None, REPLY, "show", 1),
        ("maintainer", "/reviewlint dismiss", "show", 1),
        ("maintainer", f"> {REPLY}\n\nDo not do that.", "show", 1),
    ],
)
def test_who_may_dismiss(repo, run, forge, push, writer, body, mode, code):
    push({"run.py": flawed("run", 9)})
    forge.threads[0].replies.append((writer, body))
    repo.commit({"run.py": flawed("run", 12)})
    args = ("check", "--from", "main", "--pr", NUMBER, "--new-suppressions", mode)
    result = run(*args, env=forge.env | {forge.token_variable: TOKEN})
    assert result.code == code
    assert (f"dismissed by @{writer} in its thread" in result.out) == (code == 0)
