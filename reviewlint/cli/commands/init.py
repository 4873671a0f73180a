"""`reviewlint init`."""

import sys
from functools import partial
from typing import Any

import click

from reviewlint.agents.protocols import AGENTS
from reviewlint.cli.exit_codes import PASSED
from reviewlint.cli.options import engine_options, settings_among
from reviewlint.cli.running import here
from reviewlint.cli.terminal import say
from reviewlint.config.layers import user_settings
from reviewlint.config.settings import Settings
from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError
from reviewlint.engines.base import EngineStatus
from reviewlint.engines.registry import BUILTIN, ENGINES, check_engine_name, probe_engines
from reviewlint.llm.session import engine_options as options_of
from reviewlint.onboarding import starter_files
from reviewlint.onboarding.agent_hooks import add_agent_hooks
from reviewlint.onboarding.gitlab_ci import add_gitlab_jobs
from reviewlint.onboarding.hook_managers import add_hook
from reviewlint.onboarding.user_config import save_engine
from reviewlint.review.trial import try_engine


@click.command("init")
@engine_options
@click.option("--hook", is_flag=True, help="Review each commit, under any hook manager or none.")
@click.option(
    "--agent",
    "agents",
    type=click.Choice(list(AGENTS), case_sensitive=False),
    multiple=True,
    help="Review that agent's work when it stops.",
)
@click.option("--plans", is_flag=True, help="With --agent claude, review its plans too.")
@click.option("--action", is_flag=True, help="Write a GitHub workflow.")
@click.option("--gitlab", is_flag=True, help="Write a GitLab CI job.")
@click.option("--skill", is_flag=True, help="Teach coding agents to answer the handoff engine.")
@click.option("--repo", metavar="URL", help="Where the hook and the Action get reviewlint from.")
@click.option("--rev", metavar="REV", help="The tag or commit of --repo to pin.")
@click.option("-y", "--yes", is_flag=True, help="Ask nothing.")
def command(
    hook: bool,
    action: bool,
    gitlab: bool,
    skill: bool,
    agents: tuple[str, ...],
    plans: bool,
    yes: bool,
    **options: Any,
) -> int:
    """Choose an engine, and give this repository a starter policy.

    The engine goes into your own config. Nothing that exists is overwritten.
    """
    if plans and "claude" not in agents:
        raise click.UsageError("--plans needs --agent claude.")
    project, skill = here(), skill or bool(agents)
    if project.repository is None and (hook or action or gitlab or skill):
        raise UserError(f"{project.root} is not a git repository. Run this inside one.")
    choice = {name: value for name, value in settings_among(options).items() if value}
    settings = _settings(choice)
    may_ask = not yes and sys.stdin is not None and sys.stdin.isatty()
    if not choice and not (hook or action or gitlab or skill) and settings.engine == BUILTIN:
        choice = _offer_engines(settings, may_ask)
    if choice:
        settings = _choose(choice, may_ask)
    if project.repository is None:
        say("This is not a git repository, so no policy is written.")
        return PASSED
    root = project.root
    origin = partial(starter_files.origin, options["repo"], options["rev"], project.environment)
    say(*starter_files.add_policy(project))
    if hook:
        say(*add_hook(project.repository, origin))
    for agent in agents:
        say(*add_agent_hooks(root, agent, plans=plans))
    if action:
        say(*starter_files.add_workflow(root, settings, *origin()))
    if gitlab:
        say(*add_gitlab_jobs(root, settings, *origin()))
    if skill:
        say(*starter_files.add_skill(root))
    return PASSED


def _settings(choice: dict[str, str]) -> Settings:
    settings = user_settings(choice, Environment.of_process())
    check_engine_name(settings.engine.lower())
    return settings


def _statuses(settings: Settings) -> dict[str, EngineStatus]:
    return {s.name: s for s in probe_engines(options_of(settings, here()), models=False)}


def _offer_engines(settings: Settings, may_ask: bool) -> dict[str, str]:
    """Finding a key or a CLI is not a choice: only the user makes one."""
    statuses = _statuses(settings)
    say("Engines that work here, and where each sends your code:")
    say(*(f"  {s.name:<10} {s.destination}" for s in statuses.values() if s.usable))
    if not may_ask:
        say(
            "No engine is chosen, so no code leaves this machine. Choose with `init --engine NAME`."
        )
        return {}
    names = click.Choice(list(statuses), case_sensitive=False)
    return {"engine": click.prompt("Engine", BUILTIN, type=names, show_choices=False)}


def _choose(choice: dict[str, str], may_ask: bool) -> Settings:
    engine = _settings(choice).engine.lower()
    choice = {**choice, "engine": engine}
    needed = ENGINES[engine].needs if engine in ENGINES else None
    if needed and may_ask and not getattr(_settings(choice), needed):
        choice[needed] = click.prompt(needed.capitalize())
    settings = _settings(choice)
    if engine == "handoff" and "model" in choice:
        raise UserError(
            "the handoff engine takes no model, since the caller answers. Drop --model."
        )
    status = _statuses(settings)[engine]
    say(f"Engine {engine} sends code to: {status.destination}.")
    say(f"Saved the engine in {save_engine(choice)}.")
    if not status.usable:
        say(f"Before the first review ({status.state}): {status.detail}")
    elif needed and not getattr(settings, needed):
        say(f"Before the first review, choose with `reviewlint init --{needed} ...`.")
    elif engine not in (BUILTIN, "handoff"):
        if may_ask and click.confirm("Try it now, on a few made-up lines?", default=True):
            say(*try_engine(settings, here()).lines)
        else:
            say("To see that it works, run `reviewlint engines --check`.")
    return settings
