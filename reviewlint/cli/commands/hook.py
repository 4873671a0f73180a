"""`reviewlint hook`."""

from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from reviewlint.cli.exit_codes import INCOMPLETE, INTERRUPTED, PASSED
from reviewlint.cli.help_pages import GroupedCommand
from reviewlint.cli.options import choice, review_options
from reviewlint.cli.running import here, request_from, run_request
from reviewlint.cli.terminal import say, warn
from reviewlint.core.errors import UserError
from reviewlint.core.text import one_line
from reviewlint.git.repository import Project
from reviewlint.hooks.call import Call, Task, refuse_files_like_options
from reviewlint.hooks.runner_config import HOOK_IDS

_WORDS = "reviewlint.hook.words"


class _HookCommand(GroupedCommand):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        refuse_files_like_options(args, Path.cwd())
        ctx.meta[_WORDS] = list(args)
        return super().parse_args(ctx, args)


@click.command("hook", cls=_HookCommand)
@click.argument("files", nargs=-1)
@click.option("--stage", type=choice(*HOOK_IDS), default="pre-commit", help="[default: pre-commit]")
@review_options
@click.pass_context
def command(ctx: click.Context, /, files: tuple[str, ...], stage: str, **options: Any) -> int:
    """Review as a git hook. git runs this, by itself or through any hook manager.

    It reviews what is staged, pushed or just committed, whichever FILES are passed.
    """
    call = Call(project := here(), stage, ctx.meta[_WORDS], files)
    if not (tasks := call.tasks()):
        why = "the remote has every commit" if stage == "pre-push" else "the runner passed no file"
        say(f"Nothing to review: {why}, and no model ran.")
    codes = []
    for task in tasks:
        codes.append(_run(call, task, project, options))
        if codes[-1] == INTERRUPTED:
            break
    return max(codes, default=PASSED)


def _run(call: Call, task: Task, project: Project, options: dict[str, Any]) -> int:
    if not call.is_first(task):
        # The runner fails if any of its calls does.
        say("The files of this call are part of the same change, and share its verdict.")
        return PASSED
    if task.note:
        warn(f"note: {one_line(task.note)}")
    options = {**options, **task.overrides, "detach": task.detaches}
    try:
        request = request_from(project, task.selection, options)
        request = replace(request, defaults=task.defaults, left_out=(call.leaves_out,))
        code = run_request(request, options)
    except UserError as error:
        if way_around := call.way_around(task):
            raise UserError(f"{error} Nothing was reviewed. {way_around}") from None
        raise
    if code == INCOMPLETE and (way_around := call.way_around(task)):
        warn("Blocked because the review did not finish. That is not a finding.", way_around)
    return code
