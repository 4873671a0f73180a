"""What only GitLab asks of `publish`: positions, suggestion ranges and quick actions."""

import pytest

from reviewlint.core.environment import Environment
from reviewlint.engines.programs.inheritance import inherit
from reviewlint.forge.gitlab.quick_actions import disarmed
from reviewlint.report.markup import prose
from tests.forges.only import on_gitlab
from tests.forges.stand_in import NUMBER, REPOSITORY, TOKEN, Refusal
from tests.github.samples import AVERAGE, DIVISION, GUARDED, ZERO_DIVISION, start_from
from tests.support.model import finding
from tests.support.repos import flawed, many_lines

FLAWED = {"run.py": flawed("run", 9)}
EDITED = "import math\n\n\n" + AVERAGE.replace("sum(", "math.fsum(")


@on_gitlab
def test_an_unchanged_line_of_a_renamed_file_has_both_numbers_and_paths(push, forge, repo, model):
    start_from(repo, {"old.py": AVERAGE + many_lines("a", 20)})
    repo.git("mv", "old.py", "app.py")
    lines = f"    total = math.fsum(items)\n{DIVISION}"
    model.finds(finding("app.py", lines, suggestion_code="    return mean(items)"))
    push({"app.py": EDITED + many_lines("a", 20)})
    (thread,) = forge.threads
    names = ("old_path", "old_line", "new_path", "new_line")
    assert [*map(thread.place.get, names)] == ["old.py", 3, "app.py", 6]
    assert [end["type"] for end in thread.place["line_range"].values()] == ["new", "old"]
    assert thread.text.endswith("```suggestion:-1+0\n    return mean(items)\n```")


@on_gitlab
def test_text_and_code_run_no_quick_action_when_posted_or_edited(push, forge, model):
    text = "/approve\n\n/merge\n```\n/close\r/lock"
    code = '    return """\n/approve\n"""'
    model.finds(
        ZERO_DIVISION | {"title": "/close", "content": text, "suggestion_code": code},
        finding(None, content=text),
    )
    push({"app.py": AVERAGE})
    assert forge.threads[0].text.endswith('```diff\n+    return """\n+/approve\n+"""\n```')
    model.finds()
    assert "1 resolved" in push({"app.py": GUARDED}).out
    assert forge.quick_actions == []


@pytest.mark.parametrize("body", ["/approve", "```\n/merge\n```", "a\r\n\r/\rclose"])
def test_whatever_a_body_holds_no_line_starts_a_command(body):
    assert not any(line.startswith("/") for line in disarmed(body).replace("\r", "").split("\n"))


def test_text_cannot_refer_to_an_epic_or_a_milestone():
    assert prose("&12 %3") == "&amp;\u200b12 %\u200b3"


def test_no_engine_inherits_the_token(tmp_path):
    environment = Environment(tmp_path, {"GITLAB_TOKEN": TOKEN})
    assert "GITLAB_TOKEN" not in inherit(["*"], environment)


def test_comments_in_code_are_no_commands():
    assert disarmed("// a\n/* b */") == "// a\n/* b */"


@on_gitlab
def test_one_refused_discussion_does_not_stop_the_rest(push, forge):
    forge.instead["thread"] = [Refusal(400, "400 Bad request")]
    result = push({**FLAWED, "a.py": flawed("a", 8)})
    assert forge.places == [("run.py", 9)]
    assert "Some findings are in the summary comment only" in result.err
    assert "`a.py:8:5`" in forge.comments[0].text.partition("### In review comments")[0]


@on_gitlab
def test_a_summary_that_got_a_reply_is_still_the_one(push, forge):
    push(FLAWED)
    forge.comments[0].replies.append(("author", "Thanks."))
    assert "summary updated" in push({"README.md": "Edited.\n"}).out
    assert len(forge.comments) == 1


@on_gitlab
def test_outside_a_pipeline_options_name_the_merge_request(run, forge, repo):
    repo.commit(FLAWED)
    env = {"CI_API_V4_URL": forge.env["CI_API_V4_URL"], "GITLAB_TOKEN": TOKEN}
    named = ("--forge", "gitlab", "--repo", REPOSITORY, "--pr", NUMBER)
    assert run("check", "--from", "main", *named, env=env).code == 1
    assert run("publish", "last", *named, env=env).code == 0
    forge.threads[0].replies.append(("maintainer", "/reviewlint dismiss it is a constant"))
    assert run("check", "--from", "main", *named, env=env).code == 0


@on_gitlab
def test_an_answer_that_is_not_gitlabs_is_explained(push, forge):
    forge.instead["query"] = [Refusal(200, "Sign in")]
    result = push(FLAWED)
    assert (result.code, "Check CI_API_V4_URL" in result.err) == (2, True)
