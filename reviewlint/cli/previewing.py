"""Write out a plan."""

from typing import Any

import click

from reviewlint import api
from reviewlint.cli.exit_codes import PASSED
from reviewlint.cli.output import write_output
from reviewlint.core.text import count, dollars, inert, one_line, shown_path
from reviewlint.report.json_format import as_json
from reviewlint.report.summary import design_lines
from reviewlint.review.preview import Preview
from reviewlint.review.request import ReviewRequest


def show_preview(request: ReviewRequest, options: dict[str, Any]) -> int:
    if options.get("format") not in (None, "text", "json"):
        raise click.UsageError("A preview is written as text or json.")
    plan, preview = api.preview(request)
    as_text = inert("\n".join([*_lines(preview), ""])) if plan.settings.format != "json" else None
    write_output(as_text or as_json(preview), options.get("output"))
    return PASSED


def _lines(preview: Preview) -> list[str]:
    files = {file.path: file for file in preview.files}
    lines = []
    for number, group in enumerate(preview.groups, 1):
        lines.append(f"group {number}: about {group.estimated_tokens:,} tokens")
        lines += [
            f"  - {shown_path(p)} (+{files[p].added} -{files[p].removed})"
            + ", only where new" * bool(files[p].reused)
            for p in group.files
        ]
        lines.append(f"  rules: {', '.join(group.rules) or 'none'}")
        lines += [f"  conventions from {file.summary}" for file in group.conventions]
    lines += [f"from memory: {shown_path(f.path)}" for f in preview.files if f.reused == "whole"]
    left_out = [file for file in preview.files if file.status != "selected"]
    lines += [f"{file.status} ({file.reason}): {shown_path(file.path)}" for file in left_out]
    lines += design_lines(preview.design_review)
    lines += [f"note: {one_line(note)}" for note in preview.notes]
    over = (
        f", over the budget of {preview.budget:,}"
        if preview.estimated_tokens > preview.budget
        else ""
    )
    cost = f" ({dollars(preview.estimated_cost)})" if preview.estimated_cost else ""
    lines.append(
        f"{count(len(files) - len(left_out), 'file')} selected, {len(left_out):,} left out; "
        f"{count(len(preview.groups), 'group')}; about {preview.estimated_tokens:,} input tokens "
        f"in a model's first round{cost}{over}; engine {preview.engine}. No model was asked."
    )
    return lines
