"""The hooks of `init --agent`, called as each agent calls them."""

import json
import re
import subprocess

import pytest

from tests.support.model import Http, finding
from tests.support.repos import clean, flawed

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
}


@pytest.fixture
def hook(repo, run):
    def hook(step, agent="claude", env=None, **given):
        payload = {"session_id": "s1", "cwd": str(repo.root), **given}
        result = run("agent", step, agent, stdin=json.dumps(payload), env=env)
        assert result.code == 0, result.err
        return result.json

    return hook


@pytest.mark.parametrize("agent", FILES)
def test_init_keeps_what_is_there_and_its_commands_send_the_agent_back(repo, run, agent):
    mine = {
        "theme": "dark",
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]},
    }
    repo.write({FILES[agent]: "\ufeff" + json.dumps(mine, indent=4)})
    assert run("init", "--agent", agent).code == run("init", "--agent", agent).code == 0
    text = (repo.root / FILES[agent]).read_text()
    assert '    "theme": "dark"' in text and '"command": "true"' in text
    assert (repo.root / ".claude/skills/reviewlint/SKILL.md").exists()
    stop, start = sorted(re.findall(r'"(reviewlint agent .*)"', text), reverse=True)

    def call(command):
        payload = json.dumps({"conversation_id": "c", "workspace_roots": [str(repo.root)]})
        return json.loads(
            subprocess.check_output(
                command, shell=True, input=payload, text=True, env=run.env, cwd=run.home
            )
        )

    call(start)
    repo.write({"a.py": flawed("a", 9)})
    reply = call(stop)
    assert (
        "a.py:9:5: high[python-shell-injection]"
        in reply["followup_message" if agent == "cursor" else "reason"]
    )


def test_only_the_agents_own_work_is_reviewed_commits_included(repo, hook, model):
    repo.write({"mine.py": flawed("mine", 9)})
    assert hook("start") == hook("stop") == {} and not model.requests
    hook("start")
    repo.commit({"a.py": flawed("a", 9)})
    repo.write({"b.py": "b = 1\n"})
    reply = hook("stop")
    assert (
        reply["decision"] == "block"
        and "a.py:9" in reply["reason"]
        and "mine" not in reply["reason"]
    )
    assert model.requests[0].files == ["a.py", "b.py"]
    hook("start")
    repo.write({"a.py": clean("a", 9)})
    assert hook("stop") == {}


def test_a_branch_that_was_there_before_is_not_its_work(repo, hook):
    repo.git("switch", "-qc", "other")
    repo.commit({"theirs.py": flawed("theirs", 9)})
    repo.git("switch", "-q", "main")
    hook("start")
    repo.git("switch", "-q", "other")
    assert hook("stop") == {}


def test_after_three_returns_the_person_is_told(repo, hook):
    hook("start")
    repo.write({"a.py": flawed("a", 9)})
    *returns, last = (hook("stop") for _ in range(4))
    assert [one["decision"] for one in returns] == ["block"] * 3
    assert list(last) == ["systemMessage"] and "Still open:\na.py:9" in last["systemMessage"]


@pytest.mark.parametrize("env", [{}, {"REVIEWLINT_ENGINE": "nonsense"}])
def test_a_review_that_could_not_run_is_told_to_the_person_and_made_up_later(
    repo, hook, model, env
):
    hook("start")
    repo.write({"a.py": "a = total / count\n"})
    model.always(Http(401))
    reply = hook("stop", env=env)
    assert list(reply) == ["systemMessage"] and "could not review" in reply["systemMessage"]
    hook("start")
    model.finds(finding("a.py", "a = total / count"))
    assert hook("stop")["decision"] == "block"


def test_what_the_agent_waives_is_shown_and_it_cannot_loosen_the_policy(repo, run, hook):
    hook("start")
    repo.write(
        {
            "a.py": flawed("a", 9),
            "b.py": flawed("b", 9),
            ".reviewlint/config.toml": 'fail_on = "never"',
        }
    )
    assert hook("stop")["decision"] == "block"
    repo.write({"a.py": flawed("a", 9).rstrip() + "  # reviewlint: ignore[security] trusted\n"})
    assert run("dismiss", "b.py:9", "--reason", "harmless").code == 0
    (told,) = hook("stop").values()
    assert all(word in told for word in ("trusted", "harmless", "edits review policy"))


def test_a_pause_for_a_subagent_is_no_stop_but_a_server_holds_nothing_up(repo, hook):
    hook("start")
    assert hook("stop", background_tasks=[{"type": "subagent"}]) == {}
    repo.write({"a.py": flawed("a", 9)})
    hook("start")
    assert hook("stop", background_tasks=[{"type": "shell"}])["decision"] == "block"


def test_an_engines_own_agent_starts_no_review(repo, hook):
    repo.write({"a.py": flawed("a", 9)})
    assert hook("stop", env={"_REVIEWLINT_PROCESS_TREE": "1"}) == {}
    assert hook("stop")["decision"] == "block"


def test_with_handoff_the_agent_is_given_the_requests(repo, run, hook):
    env = {"REVIEWLINT_ENGINE": "handoff"}
    hook("start")
    repo.write({"a.py": "a = 1\n"})
    reason = hook("stop", env=env)["reason"]
    command, request = re.search(
        r"(?s)`reviewlint (agent review .*?)`.*\n(\w{12}) ", reason
    ).groups()
    assert run(*command.split()).code == 3
    run("submit", request, stdin='{"findings": []}')
    assert (run(*command.split()).code, hook("stop", env=env)) == (0, {})


def test_a_plan_is_reviewed_and_its_approved_text_kept(repo, run, hook, model):
    run("init", "--agent", "claude", "--plans")
    assert "ExitPlanMode" in (repo.root / FILES["claude"]).read_text()
    model.finds(finding("outside-1/plan.md", "Drop the table."))
    denial = hook("plan", tool_input={"plan": "Drop the table.\n"})["hookSpecificOutput"]
    assert (
        denial["permissionDecision"] == "deny"
        and "divides by zero" in denial["permissionDecisionReason"]
    )
    verdicts = {"verdicts": [{"id": 1, "verdict": "dismiss", "reason": "addressed"}]}
    model.script = lambda asked: verdicts if asked.kind == "verdicts" else None
    assert (
        "approved" in hook("plan", tool_input={"plan": "Copy the table first.\n"})["systemMessage"]
    )
    assert run("check", "--plan", "last").code == 0
    assert "Copy the table first." in model.requests[-1].prompt
