"""The options that several commands share. A setting's flag is None unless it is given."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from reviewlint.config.settings import Settings
from reviewlint.core.levels import SEVERITIES
from reviewlint.report.formats import FORMATS

Command = TypeVar("Command", bound=Callable[..., Any])


def combined(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def settings_among(options: dict[str, Any]) -> dict[str, Any]:
    """Those that are given."""
    names = Settings.__struct_fields__
    return {name: options[name] for name in names if options.get(name) not in (None, ())}


def choice(*names: str) -> click.Choice[str]:
    return click.Choice(names, case_sensitive=False)


def _option(
    names: str, metavar: str | None, text: str, **details: Any
) -> Callable[[Command], Command]:
    return click.option(*names.split(), metavar=metavar, help=text, **details)


def _switch(name: str, text: str) -> Callable[[Command], Command]:
    return _option(name, None, text, is_flag=True, default=None)


def _default(setting: str) -> str:
    value = getattr(Settings(), setting)
    return f"[default: {value:,g}]" if isinstance(value, float) else f"[default: {value}]"


def _parse_shard(_context: object, _option: object, value: str | None) -> tuple[int, int] | None:
    if value is None:
        return None
    index, _, total = value.partition("/")
    if not (index.isdecimal() and total.isdecimal()):
        raise click.BadParameter("write it like 2/3, with 1 <= I <= N <= 1000.")
    return int(index), int(total)


def _parse_also(_context: object, _option: object, values: list[str]) -> list[tuple[str, Path]]:
    outputs = []
    for value in values:
        name, _, path = value.partition("=")
        if name.lower() not in FORMATS or not path:
            raise click.BadParameter(
                f"write it like sarif=out.sarif; formats: {', '.join(FORMATS)}."
            )
        outputs.append((name.lower(), Path(path).expanduser()))
    return outputs


engine_options = combined(
    _option("--engine", "NAME", "Who reviews; see `reviewlint engines`. " + _default("engine")),
    _option("--model", "NAME", "The engine's model."),
    _option("--base-url", "URL", "Where an API engine sends its requests."),
    _option("--api-key-env", "NAME", "The variable that holds an API engine's key."),
    _option("--api-key-command", "TEXT", "A program that prints an API engine's key."),
    _option("--headers", "'NAME: VALUE'", "Send this header too.", multiple=True),
    _option("--command", "TEXT", "The program of the `command` engine."),
)
request_options = combined(
    _option("--max-tokens", "N", "Input tokens per request. " + _default("max_tokens")),
    _option("--budget", "N", "Uncached input tokens per run. " + _default("budget")),
    _option("--max-cost", "DOLLARS", "What a run may cost."),
    _option("--reasoning-effort", "LEVEL", "How long the model thinks. [default: as --effort]"),
    _option("--concurrency", "N", "The most requests at a time. [default: 32 for an API, else 8]"),
    _option("--timeout", "SECONDS", "Limit for one request. " + _default("timeout")),
    _option("--deadline", "SECONDS", "Limit for all requests together."),
    _switch("--no-cache", "Look afresh, and remember nothing."),
    _option("--cache-dir", "DIR", "Where replies are kept. [default: in the git directory]"),
)
rule_options = combined(
    _option("--rule", "FILE", "A rule file above all other layers.", multiple=True),
    _option("--exclude", "GLOB", "Leave matching files out.", multiple=True),
    _option("--conventions", "GLOB", "The instruction files to read, or `off`.", multiple=True),
    _option("--convention-tokens", "N", "Their room in a request. [default: 2500]"),
)
background_options = combined(
    _option("-b --background", "TEXT", "What the change is meant to do."),
    _option("-B --background-file", "FILE", "The same, from a file."),
    _option("--language", "NAME", "The language of a model's findings. [default: English]"),
)
fail_on_option = _option(
    "--fail-on",
    None,
    "The least severity that fails the run. " + _default("fail_on"),
    type=choice(*SEVERITIES, "never"),
)
gate_options = combined(
    fail_on_option, _switch("--allow-incomplete", "After an outage, gate on what was reviewed.")
)
output_option = _option(
    "-o --output",
    "PATH",
    "Write the result here instead of to standard output.",
    type=click.Path(dir_okay=False, readable=False, allow_dash=True, path_type=Path),
)
output_options = combined(
    _option("-f --format", None, "The result's form. " + _default("format"), type=choice(*FORMATS)),
    output_option,
    _option(
        "--also", "FORMAT=PATH", "Write another format too.", multiple=True, callback=_parse_also
    ),
    _option("--audience", None, "`agent` makes text terse.", type=choice("human", "agent")),
)
review_options = combined(
    engine_options,
    _option(
        "--effort",
        "[low|medium|high]",
        "One request, look-ups, or a second look too. " + _default("effort"),
    ),
    _option("--profile", "NAME", "default, security, design, plan, or a Markdown file."),
    rule_options,
    background_options,
    output_options,
    gate_options,
    _switch("--no-filter", "Skip the verification of the model's findings."),
    _switch("--require-model", "Refuse to run with `builtin` alone."),
    request_options,
    _option(
        "--config-from", None, "Whose policy judges a commit or range.", type=choice("base", "head")
    ),
    _option(
        "--new-suppressions",
        None,
        "`gate` refuses those that a change adds.",
        type=choice("show", "gate"),
    ),
    _option("--baseline", "REPORT", "Gate only on findings that this baseline or report lacks."),
    _option("--previous", "REPORT", "Remember what this report reviewed and found."),
    _option("--resume", "REPORT", "Redo only this report's failed files."),
    _option("--plan", "REPORT", "Review against the plan that this report approved."),
    _option(
        "--sarif-in",
        "FILE",
        "Add another linter's results.",
        multiple=True,
        type=click.Path(path_type=Path),
    ),
    _option("--shard", "I/N", "Review one of N parts; `merge` joins them.", callback=_parse_shard),
)
detach_options = combined(
    click.option("--detach", is_flag=True, help="Review in the background; see `verify`."),
    click.option("-p", "--preview", is_flag=True, help="Show what would be reviewed, and stop."),
)
change_options = combined(
    click.argument("paths", nargs=-1, type=click.Path(readable=False)),
    click.option("--staged", is_flag=True, help="Review what is staged."),
    _option("-c --commit", "REV", "Review a commit against its first parent."),
    _option("--from from_rev", "REV", "Review from the merge base with this revision."),
    _option("--to to_rev", "REV", "The end of --from's range. [default: HEAD]"),
    click.option("--worktree", is_flag=True, help="End --from's range in the working tree."),
    review_options,
)
