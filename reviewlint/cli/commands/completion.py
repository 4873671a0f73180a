"""`reviewlint completion`."""

import click
from click.shell_completion import get_completion_class

from reviewlint.cli.exit_codes import PASSED
from reviewlint.cli.options import choice
from reviewlint.cli.terminal import emit


@click.command("completion")
@click.argument("shell", type=choice("bash", "zsh", "fish"))
@click.pass_context
def command(context: click.Context, shell: str) -> int:
    """Print the completion script for a shell.

    For bash, add this to ~/.bashrc: eval "$(reviewlint completion bash)"
    """
    completer = get_completion_class(shell)
    assert completer
    root = context.find_root().command
    emit(completer(root, {}, "reviewlint", "_REVIEWLINT_COMPLETE").source() + "\n")
    return PASSED
