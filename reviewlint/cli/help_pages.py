"""`--help` under headings, with the everyday things first."""

from collections.abc import Mapping, Sequence

import click

_OPTIONS = {
    "What to review": "from_rev worktree staged commit to_rev more_paths exclude shard",
    "Who reviews": "engine model effort reasoning_effort base_url api_key_env api_key_command "
    "headers command",
    "What blocks": "fail_on baseline require_model allow_incomplete new_suppressions config_from "
    "no_filter pr forge repo",
    "Output": "format output also audience language preview detach",
    "What the model is told": "background background_file plan profile rule conventions "
    "convention_tokens sarif_in",
    "Cost and time": "max_cost budget deadline timeout concurrency max_tokens",
    "Earlier runs": "no_cache cache_dir previous resume",
}


def write_sections(
    formatter: click.HelpFormatter,
    headings: Mapping[str, Sequence[str]],
    rows: Mapping[str, tuple[str, str]],
) -> None:
    left = dict(rows)
    sections = {
        title: [left.pop(name) for name in names if name in left]
        for title, names in headings.items()
    }
    for title, listed in (*sections.items(), ("Other options", list(left.values()))):
        if listed:
            with formatter.section(title):
                formatter.write_dl(listed)


class GroupedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = (one for one in self.get_params(ctx) if isinstance(one, click.Option))
        rows = {one.name: row for one in options if (row := one.get_help_record(ctx))}
        write_sections(formatter, {title: names.split() for title, names in _OPTIONS.items()}, rows)


def examples(*lines: str) -> str:
    """For an epilog. click leaves a paragraph that starts with a backspace as it is."""
    return "\b\nExamples:\n" + "\n".join(f"  reviewlint {line}" for line in lines)
