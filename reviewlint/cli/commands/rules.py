"""`reviewlint rules`."""

from pathlib import Path
from typing import Any

import click

from reviewlint.changeset.filter import Filter
from reviewlint.cli.exit_codes import FINDINGS, PASSED
from reviewlint.cli.options import choice, rule_options, settings_among
from reviewlint.cli.running import here
from reviewlint.cli.terminal import emit, say, warn
from reviewlint.core.text import count, decode, one_line, shown_path
from reviewlint.policy.rule_names import RuleNames
from reviewlint.policy.trust import checkout_policy
from reviewlint.report.json_format import as_json
from reviewlint.ruleset.examples import example_failures
from reviewlint.ruleset.layering import BUILT_IN, DIRECTORY, LayeredRule
from reviewlint.syntax.languages import language_of

format_option = click.option("-f", "--format", "format_name", type=choice("text", "json"))


@click.group("rules")
def command() -> None:
    """Look at the rules, and test them."""


@command.command("check")
@click.argument("path", type=click.Path(dir_okay=False, readable=False, path_type=Path))
@rule_options
@format_option
def check(path: Path, format_name: str | None, **options: Any) -> int:
    """Show which rules and layers apply to PATH, and why."""
    project = here()
    if not (inside := "".join(project.paths_of([str(path)]))):
        raise click.UsageError("PATH must name a file.")
    start = b""
    if path.is_file() and not path.is_symlink():
        with path.open("rb") as file:
            start = file.readline(200)
    with checkout_policy(project, settings_among(options), [inside]) as policy:
        excluding, including = policy.rules.excluded_by(inside), policy.rules.included_by(inside)
        skip = Filter(policy.rules, policy.attributes, policy.tree).skip_by_path(inside)
    warn(*(f"note: {note}" for note in RuleNames(policy.rules).notes_on_disabled([inside])))
    rules = [] if excluding else policy.rules.explain(inside, language_of(inside, decode(start)))
    layers = [f"{x.kind}: {x.name}" for x in policy.rules.layers(inside)] + [BUILT_IN]
    if format_name == "json":
        described = [_as_data(layered) for layered in rules]
        emit(as_json({"path": inside, "skipped": skip, "layers": layers, "rules": described}))
        return PASSED
    if excluding:
        status = f"excluded by {excluding.name}; no rule reads it"
    elif skip:
        status = f"skipped ({skip}); only the secret rules read it"
    else:
        status = f"reviewed{f', included by {including.name}' if including else ''}"
    say(f"{shown_path(inside)}: {status}", "layers, highest first:", *(f"  - {x}" for x in layers))
    shown = [layered for layered in rules if not skip or layered.rule.secret]
    for title, dropped in (("rules that apply:", False), ("rules that do not:", True)):
        if rows := [_row(layered) for layered in shown if bool(layered.dropped) == dropped]:
            say(title, *(f"  {row}" for row in rows))
    return PASSED


@command.command("list")
@rule_options
@format_option
def list_rules(format_name: str | None, **options: Any) -> int:
    """List the rules of every layer."""
    rules = _catalogue(options)
    if format_name == "json":
        emit(as_json([_as_data(layered) for layered in rules]))
    else:
        say(*map(_row, rules))
    return PASSED


@command.command("test")
@click.argument("ids", nargs=-1)
@rule_options
def test(ids: tuple[str, ...], **options: Any) -> int:
    """Run the examples of the rules with these IDS, or of all rules."""
    rules = [
        p for p in _catalogue(options) if p.rule.kind != "prose" and (not ids or p.rule.id in ids)
    ]
    if unknown := set(ids) - {layered.rule.id for layered in rules}:
        raise click.UsageError(f"There is no pattern rule {min(unknown)}. See `rules list`.")
    failed = untested = examples = 0
    for rule, layer, _ in rules:
        examples += len(rule.examples.match) + len(rule.examples.no_match)
        failures = example_failures(rule) if rule.examples.match or rule.examples.no_match else []
        say(*(f"FAILED {rule.id} ({layer.name}): {failure}" for failure in failures))
        if not rule.examples.match:
            say(f"untested {rule.id} ({layer.name}): give it `examples: {{match: [...]}}`")
        failed += bool(failures)
        untested += not rule.examples.match
    say(
        f"{count(len(rules), 'rule')}, {count(examples, 'example')}: "
        f"{failed} failed, {untested} untested."
    )
    return FINDINGS if failed else PASSED


def _catalogue(options: dict[str, Any]) -> list[LayeredRule]:
    project = here()
    nested = project.repository.files_like(f"*/{DIRECTORY}rules.*") if project.repository else []
    with checkout_policy(project, settings_among(options)) as policy:
        return policy.rules.catalogue(nested)


def _row(layered: LayeredRule) -> str:
    rule, layer, dropped = layered
    scope = " ".join(layer.scope + glob for glob in rule.path) or " ".join(rule.language)
    why = "; ".join(
        filter(
            None,
            (layer.name, one_line(scope, 60) or f"all of {layer.scope or 'the files'}", dropped),
        )
    )
    about = one_line(rule.title or rule.rule, 100)
    return f"{rule.id:<36} {rule.kind:<7} {rule.severity or '-':<8} {about} ({why})"


def _as_data(layered: LayeredRule) -> dict[str, object]:
    rule, layer, dropped = layered
    fields = (
        "id",
        "kind",
        "title",
        "rule",
        "help",
        "severity",
        "category",
        "cwe",
        "path",
        "language",
    )
    described = {name: getattr(rule, name) for name in fields}
    return described | {"layer": layer.kind, "file": layer.name, "dropped": dropped}
