"""Cursor, against a stand-in that follows its documentation."""

import json


def test_runs_in_ask_mode_with_every_permission_denied(desk):
    desk.stand_in("cursor-agent")
    assert desk.check("cursor", "--model", "auto").code == 1
    [call] = desk.calls
    assert call["arguments"] == [
        *("--print", "--output-format", "json", "--mode", "ask", "--sandbox", "enabled"),
        *("--trust", "--workspace", call["cwd"], "--model", "auto"),
    ]
    permissions = json.loads(call["files"][".cursor/cli.json"])["permissions"]
    assert permissions["allow"] == []
    assert {"Shell(*)", "Read(**)", "Write(**)"} <= set(permissions["deny"])


def test_another_vendors_agent_is_not_taken_for_it(desk):
    desk.stand_in("agent")
    assert (desk.check("cursor").code, desk.calls) == (2, [])


def test_exit_0_without_a_result_is_a_failure(desk):
    desk.stand_in("cursor-agent", fail=[0, "Workspace Trust Required"])
    result = desk.check("cursor")
    assert result.code == 3
    assert "Workspace Trust Required" in result.out
