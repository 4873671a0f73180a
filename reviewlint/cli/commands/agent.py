"""`reviewlint agent`: what the hooks of `init --agent` run."""

import json
import shlex
import sys
from typing import Any

import click
import msgspec

from reviewlint.agents.protocols import AGENTS, HookInput, Word, reply_for
from reviewlint.agents.stints import Stint
from reviewlint.cli.exit_codes import PASSED, exit_code_of
from reviewlint.cli.options import (
    choice,
    engine_options,
    fail_on_option,
    request_options,
    settings_among,
)
from reviewlint.cli.terminal import emit, say, warn
from reviewlint.core.environment import ENGINE_TAG, Environment
from reviewlint.core.errors import UserError
from reviewlint.core.secrets import mask
from reviewlint.core.text import one_line
from reviewlint.git.repository import find_project

_PROJECT_VARIABLES = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CURSOR_PROJECT_DIR")


@click.command("agent", hidden=True)
@click.argument("step", type=choice("start", "stop", "plan", "review"))
@click.argument("agent", type=choice(*AGENTS))
@click.option("--conversation", default="", help="For `review`: the agent's id for it.")
@click.option("--effort", metavar="[low|medium|high]")
@engine_options
@request_options
@fail_on_option
def command(step: str, agent: str, conversation: str, **options: Any) -> int:
    """Answer a coding agent's hook in its own protocol, in which exit codes mean other things."""
    environment, settings = Environment.of_process(), settings_among(options)
    if step == "review":
        return _review(Stint(find_project(environment), conversation), settings)
    try:
        word = Word() if environment.get(ENGINE_TAG) else _word(step, agent, environment, settings)
    except Exception as error:  # whatever it is, it is no pass, and no work for the agent
        cause = str(error) if isinstance(error, UserError | OSError) else repr(error)
        word = Word("", one_line(mask(f"reviewlint could not review the agent's work: {cause}")))
    emit(json.dumps(reply_for(agent, step, word)) + "\n")
    warn(*word.to_person.splitlines())
    # Cursor has no field for the person, but it shows a hook that fails.
    return int(agent == "cursor" and bool(word.to_person) and not word.to_agent)


def _word(step: str, agent: str, environment: Environment, settings: dict[str, Any]) -> Word:
    try:
        given = msgspec.json.decode(sys.stdin.buffer.read(), type=HookInput)
    except msgspec.DecodeError as error:
        raise UserError(f"standard input is not the JSON of an agent's hook ({error}).") from None
    conversation = given.session_id or given.conversation_id
    # The agent may have moved out of the repository in which it started.
    places = (given.cwd, *given.workspace_roots, *map(environment.get, _PROJECT_VARIABLES), ".")
    projects = (find_project(environment, environment.path(place)) for place in places if place)
    stints = []
    for stint in (Stint(project, conversation) for project in projects if project.repository):
        stints.append(stint)
        if step == "start" or stint.file.exists():
            break
    else:
        if not stints:
            raise UserError("this is not a git repository.")
        stint = stints[0]
    if step == "start":
        stint.begin()
    if step == "start" or given.is_unfinished:
        return Word()
    from reviewlint.agents.verdicts import at_plan, at_stop

    if step == "plan":
        return at_plan(stint, str(given.tool_input.get("plan") or ""), settings)
    flags = [
        f"--{name.replace('_', '-')}={settings[name]}"
        for name in ("effort", "fail_on")
        if name in settings
    ]
    again = ["reviewlint", "agent", "review", agent, "--engine=handoff", *flags]
    return at_stop(stint, settings, shlex.join([*again, f"--conversation={conversation}"]))


def _review(stint: Stint, settings: dict[str, Any]) -> int:
    from reviewlint.agents.verdicts import review_of
    from reviewlint.cli.output import write_report

    if (selection := stint.selection()) is None:
        say("Nothing to review: nothing has changed.")
        return PASSED
    write_report(report := review_of(stint, selection, settings), "text", "agent", {})
    return exit_code_of(report)
