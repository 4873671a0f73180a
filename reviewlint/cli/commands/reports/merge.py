"""`reviewlint merge`."""

from typing import Any

import click

from reviewlint.cli.exit_codes import exit_code_of
from reviewlint.cli.options import gate_options, output_options, settings_among
from reviewlint.cli.output import write_report
from reviewlint.cli.running import here
from reviewlint.config.layers import combine, environment_layer, flag_layer
from reviewlint.history.shards import merge_reports
from reviewlint.report.store import ReportStore


@click.command("merge")
@click.argument("reports", nargs=-1, required=True)
@gate_options
@output_options
def command(reports: tuple[str, ...], **options: Any) -> int:
    """Join the shards of a review and gate on them, or write one report in another format.

    The gate is the strictest of the reports, unless it is given here.
    """
    store = ReportStore(project := here())
    layers = flag_layer(settings_among(options)), environment_layer(project.environment)
    given, settings = layers[1].values | layers[0].values, combine(*layers)
    loaded = [store.load(reference) for reference in reports]
    report = merge_reports(loaded, given.get("fail_on"), given.get("allow_incomplete"))
    write_report(report, settings.format, settings.audience, options)
    return exit_code_of(report)
