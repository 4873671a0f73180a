"""The `command` engine: the user's own program."""

import pytest

from tests.engines.desk import FOUND


def test_a_relative_program_is_found_from_where_reviewlint_starts(desk):
    desk.stand_in("my reviewer", desk.root / "tools")
    desk.env["REVIEWLINT_COMMAND"] = "'../tools/my reviewer' --style 'very strict' $HOME"
    assert desk.check("command", "--model", "m1").places == FOUND
    [call] = desk.calls
    assert call["arguments"] == ["--style", "very strict", "$HOME"]
    assert call["env"]["REVIEWLINT_MODEL"] == "m1"


@pytest.mark.parametrize(
    ("named", "passed"), [("LAB_TOKEN", {"LAB_TOKEN"}), ("GITHUB_TOKEN", set())]
)
def test_api_key_env_names_one_more_secret_but_never_githubs(desk, named, passed):
    desk.stand_in("reviewer")
    desk.env |= {"REVIEWLINT_COMMAND": "reviewer", "REVIEWLINT_API_KEY_ENV": named}
    desk.env |= {"LAB_TOKEN": "dummy", "GITHUB_TOKEN": "dummy", "OLLAMA_HOST": "lab"}
    desk.check("command")
    seen = desk.calls[0]["env"].keys() & {"LAB_TOKEN", "GITHUB_TOKEN", "OLLAMA_HOST"}
    assert seen == {"OLLAMA_HOST", *passed}


@pytest.mark.parametrize(
    ("exit_code", "attempts", "forgiving_exit_code"), [(1, 1, 3), (75, 3, 0), (127, 1, 3)]
)
@pytest.mark.usefixtures("impatient")
def test_only_exit_75_is_an_outage(desk, exit_code, attempts, forgiving_exit_code):
    desk.stand_in("reviewer", fail=[exit_code, "working\nit went wrong"])
    desk.env["REVIEWLINT_COMMAND"] = "reviewer"
    result = desk.check("command", "--allow-incomplete")
    assert (result.code, len(desk.calls)) == (forgiving_exit_code, attempts)
    assert "it went wrong" in result.out


@pytest.mark.parametrize("command", ["cat", "sh -c :"])
def test_an_echo_or_silence_is_no_review(desk, command):
    desk.env["REVIEWLINT_COMMAND"] = command
    assert desk.check("command").code == 3


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("", "no `command` is set"),
        ("nope -x", "starts with `nope`"),
        ("sh 'a", "closing quotation"),
    ],
)
def test_a_bad_setting_cannot_run(desk, command, words):
    desk.env["REVIEWLINT_COMMAND"] = command
    result = desk.check("command")
    assert result.code == 2
    assert words in result.err
