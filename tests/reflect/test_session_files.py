"""Claude Code's and Codex's transcripts, from trimmed captures of real sessions."""

import json
import os

import pytest

from tests.reflect.recording import CAPTURES, TOKEN
from tests.reflect.session_recording import PLACES, RECORDS, record_in
from tests.support.repos import start

TITLES = {"claude": "Fix login", "codex": "Fix the login. The token is [MASKED]"}
each_agent = pytest.mark.parametrize("name", PLACES)


@pytest.fixture
def session(repo, run):
    # An OpenCode that this machine happens to have is never run.
    places = run.env["PATH"].split(os.pathsep)
    run.env["PATH"] = os.pathsep.join(x for x in places if not os.path.exists(f"{x}/opencode"))

    def session(name, directory=repo.root):
        text = (CAPTURES / f"{name}.jsonl").read_text().replace("{token}", TOKEN)
        (file := run.home / PLACES[name]).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text.replace("{scratch}/repo", str(directory)))
        return file

    return session


def append(file, *rows):
    file.write_text(file.read_text() + "".join(f"{json.dumps(row)}\n" for row in rows))


def titles(run, *arguments, **options):
    result = run.json("reflect", *(arguments or ("--transcripts", 9)), **options)
    return list(result.json["titles"].values()) if result.out else []


@each_agent
def test_the_model_sees_masked_words_and_calls_and_nothing_injected(
    repo, run, model, session, name
):
    assert "blocking problem" in session(name).read_text()
    assert run("reflect").code == 2 and not model.requests
    assert titles(run) == [TITLES[name]]
    assert record_in(model.requests[0].prompt, repo.root) == RECORDS[name]
    assert TOKEN not in model.everything_sent


def test_the_latest_are_taken_from_all_agents(run, session, opencode):
    os.utime(session("claude"), (1, 1))
    os.utime(session("codex"), (2**32, 2**32))
    assert titles(run) == [TITLES["claude"], "Fix login", "Fix logout", TITLES["codex"]]
    assert titles(run, "--transcripts", 1) == [TITLES["codex"]]
    assert titles(run, "--transcript", "5e551011") == [TITLES["claude"]]


def test_a_broken_opencode_leaves_the_others_readable(run, session, opencode):
    (opencode.directory / "db.json").write_text("[")
    assert "`opencode db` failed" in run("reflect", "--transcripts", 1).err
    session("claude")
    result = run.json("reflect", "--transcripts", 1)
    assert (result.code, len(result.json["titles"])) == (3, 1)


@each_agent
def test_which_directories_are_this_project(repo, run, session, name):
    linked = repo.root.with_name("linked")
    repo.git("worktree", "add", "--quiet", str(linked))
    for ours in (linked, repo.root / "since/deleted"):
        session(name, ours)
        assert titles(run) == [TITLES[name]]
    for theirs in (start(repo.root / "nested", {}).root, run.home):
        session(name, theirs)
        assert titles(run) == titles(run, env={"GIT_DIR": str(repo.root / ".git")}) == []
    assert titles(run, "--transcripts", 1, "--all-projects") == [TITLES[name]]


@pytest.mark.parametrize(
    ("name", "variable"), [("claude", "CLAUDE_CONFIG_DIR"), ("codex", "CODEX_HOME")]
)
def test_an_agents_directory_may_be_elsewhere(run, session, name, variable):
    session(name)
    moved = (run.home / f".{name}").rename(run.home / "moved")
    assert (titles(run), titles(run, env={variable: str(moved)})) == ([], [TITLES[name]])


@each_agent
def test_a_line_in_the_writing_is_no_fault_but_a_broken_one_is(run, session, name):
    file = session(name)
    file.with_name("rollout-other.jsonl").write_bytes(b"\0\xff\n[]\n")
    file.write_text(file.read_text() + '{"type": "us')
    assert run("reflect", "--transcripts", 5).code == 0
    append(file, {})
    result = run("reflect", "--transcripts", 5)
    assert result.code == 3 and "not readable as a transcript" in result.err


def test_what_else_claude_code_puts_in_the_developers_mouth(repo, run, model, session):
    def user(text, **fields):
        return {"type": "user", "message": {"content": [{"type": "text", "text": text}]}, **fields}

    append(
        session("claude"),
        user("A subagent has finished.", origin={"kind": "task-notification"}),
        user("A subagent's task.", isSidechain=True),
        user("<bash-stdout>output</bash-stdout>"),
        user("[Request interrupted by user]"),
        user("<ide_selection>code</ide_selection>Half \ud83d<system-reminder>x</system-reminder>"),
    )
    run("reflect", "--transcripts", 1)
    record = record_in(model.requests[0].prompt, repo.root)
    assert record == [*RECORDS["claude"], 'developer: "Half ?"']


def test_a_session_that_codex_started_itself_is_not_among_the_latest(run, session):
    file = session("codex")
    file.write_text(file.read_text().replace('"exec"', '{"subagent": "review"}', 1))
    assert titles(run) == []
