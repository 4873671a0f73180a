"""The entry point. A command's module loads when the command runs."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from reviewlint import __version__
from reviewlint.cli.exit_codes import CANNOT_RUN, INTERRUPTED
from reviewlint.cli.help_pages import examples, write_sections
from reviewlint.cli.terminal import warn
from reviewlint.core.errors import UserError
from reviewlint.core.secrets import mask

_SECTIONS = {
    "Every day": ("check", "fix", "dismiss", "ask", "report", "preview"),
    "Setting up": ("init", "engines", "baseline", "rules", "scan", "reflect"),
    "In CI and hooks": ("hook", "publish", "merge", "compare", "verify", "submit"),
    "For editors and shells": ("schema", "completion"),
}
COMMANDS = (*(name for names in _SECTIONS.values() for name in names), "action", "agent")
_ON_REPORTS = ("report", "compare", "merge", "verify", "publish")
_EXAMPLES = examples(
    "init                           # choose an engine",
    "check                          # review what is uncommitted",
    "check --from main --worktree   # review a whole branch",
)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = f"reports.{cmd_name}" if cmd_name in _ON_REPORTS else cmd_name
        command: click.Command = import_module(f"reviewlint.cli.commands.{module}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows = {
            name: (name, command.get_short_help_str(200))
            for name in COMMANDS
            if (command := self.get_command(ctx, name)) and not command.hidden
        }
        write_sections(formatter, _SECTIONS, rows)


@click.group(
    cls=_LazyGroup, epilog=_EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, message="reviewlint %(version)s")
def cli() -> None:
    """AI code review that behaves like a linter.

    Exit codes: 0 reviewed and passed, 1 findings, 2 could not run, 3 incomplete, 130 interrupted.
    """


def run(arguments: Sequence[str] | None = None) -> int:
    """click alone would exit 1, which means findings, for errors, crashes and Ctrl-C alike."""
    try:
        return cli.main(arguments, prog_name="reviewlint", standalone_mode=False) or 0
    except (click.Abort, KeyboardInterrupt):
        return _fail("interrupted", INTERRUPTED)
    except click.ClickException as error:
        error.show()
        return CANNOT_RUN
    except UserError as error:
        return _fail(f"error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return _fail(f"error: {place}{error.strerror or error}. Put that right and run again.")
    except Exception as error:
        if os.environ.get("REVIEWLINT_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        return _fail(
            f"error: a bug in reviewlint: {error!r}. Please report it, with the traceback that "
            "REVIEWLINT_DEBUG=1 prints."
        )


def _fail(message: str, code: int = CANNOT_RUN) -> int:
    warn(f"reviewlint: {' '.join(mask(message).split())}")
    return code
