"""Dismissal by a reply in a finding's thread."""

import pytest

from tests.github import events
from tests.github.hub import NUMBER, TOKEN, Refusal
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
def test_who_may_dismiss(repo, run, hub, push, writer, body, mode, code):
    push({"run.py": flawed("run", 9)})
    hub.threads[0].replies.append((writer, body))
    repo.commit({"run.py": flawed("run", 12)})
    args = ("check", "--from", "main", "--pr", NUMBER, "--new-suppressions", mode)
    result = run(*args, env=hub.env | {"GITHUB_TOKEN": TOKEN})
    assert result.code == code
    assert (f"dismissed by @{writer} in its thread" in result.out) == (code == 0)


def test_the_action_honours_a_reply_from_its_next_run_and_says_whose(action, hub, repo):
    repo.commit({"run.py": flawed("run", 9)})
    assert action(events.pull_request(repo), comments="true").code == 1
    hub.threads[0].replies.append(("maintainer", REPLY))
    assert action(events.pull_request(repo), comments="true").code == 0
    assert "maintainer" in hub.comments[0].body and "is a constant" in hub.comments[0].body
    hub.instead["query"] = [Refusal(502, "Bad gateway")]
    blind = action(events.pull_request(repo), comments="true")
    assert blind.code == 1 and "No dismissal by reply counts" in blind.summary
