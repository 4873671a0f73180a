"""`reviewlint rules`."""

import os
from pathlib import Path
from typing import Any

import click

from reviewlint.changeset.filter import Filter
from reviewlint.changeset.skips import is_secret_file
from reviewlint.cli.exit_codes import FINDINGS, PASSED
from reviewlint.cli.options import choice, rule_options, settings_among
from reviewlint.cli.running import here
from reviewlint.cli.terminal import emit, say, warn
from reviewlint.core.limits import FILE_BYTES
from reviewlint.core.text import count, decode, one_line, shown_path
from reviewlint.onboarding.packs import Pack, add_pack, install_pack, installed_packs
from reviewlint.policy.rule_names import RuleNames
from reviewlint.policy.trust import checkout_policy
from reviewlint.report.json_format import as_json
from reviewlint.ruleset.examples import example_failures
from reviewlint.ruleset.layering import BUILT_IN, DIRECTORY, PACKS, LayeredRule, RuleSet
from reviewlint.ruleset.validation import can_run
from reviewlint.syntax.embedded import HOSTS, embedded_in
from reviewlint.syntax.languages import language_of

format_option = click.option("-f", "--format", "format_name", type=choice("text", "json"))


@click.group("rules")
def command() -> None:
    """Look at the rules, test them, and share them between repositories."""


@command.command("check")
@click.argument("path", type=click.Path(dir_okay=False, readable=False, path_type=Path))
@rule_options
@format_option
def check(path: Path, format_name: str | None, **options: Any) -> int:
    """Show which rules and layers apply to PATH, and why."""
    project = here()
    if not (inside := "".join(project.paths_of([str(path)]))):
        raise click.UsageError("PATH must name a file.")
    data = b""
    if path.is_file() and not path.is_symlink():
        with path.open("rb") as file:
            data = file.read(FILE_BYTES)
    with checkout_policy(project, settings_among(options), [inside]) as policy:
        excluding, including = policy.rules.excluded_by(inside), policy.rules.included_by(inside)
        skip = Filter(policy.rules, policy.attributes, policy.tree).skip_by_path(inside)
        conventions = () if skip else policy.conventions.briefing([inside]).files
    notes = (*RuleNames(policy.rules).notes_on_disabled([inside]), *policy.conventions.notes)
    warn(*(f"note: {note}" for note in notes))
    rules = [] if excluding else _rules_for(policy.rules, inside, decode(data))
    rules = [layered for layered in rules if not skip or layered.rule.secret]
    layers = [f"{x.kind}: {x.name}" for x in policy.rules.layers(inside)] + [BUILT_IN]
    if format_name == "json":
        described = [_as_data(layered) for layered in rules]
        emit(
            as_json(
                {
                    "path": inside,
                    "skipped": skip,
                    "layers": layers,
                    "rules": described,
                    "conventions": conventions,
                }
            )
        )
        return PASSED
    if excluding:
        status = f"excluded by {excluding.name}; no rule reads it"
    elif skip:
        status = f"skipped ({skip}); only the secret rules read it"
    else:
        status = f"reviewed{f', included by {including.name}' if including else ''}"
    say(f"{shown_path(inside)}: {status}", "layers, highest first:", *(f"  - {x}" for x in layers))
    for title, dropped in (("rules that apply:", False), ("rules that do not:", True)):
        if rows := [_row(layered) for layered in rules if bool(layered.dropped) == dropped]:
            say(title, *(f"  {row}" for row in rows))
    if conventions:
        say("conventions:", *(f"  {file.summary}" for file in conventions))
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
        examples += (
            len(rule.examples.match) + len(rule.examples.no_match) + len(rule.examples.fixed)
        )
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


@command.command("add")
@click.argument("url")
@click.option("--rev", metavar="REV", help="The branch, tag or commit to follow.")
@click.option("--path", metavar="DIR", help="The pack's directory in that repository.")
@click.option("--name", metavar="NAME", help="What to call it here.")
def add(url: str, rev: str | None, path: str | None, name: str | None) -> int:
    """Copy a rule pack from the git repository at URL into .reviewlint/packs."""
    project = here()
    if (on_disk := project.environment.path(url)).exists():
        url = url if os.path.isabs(url) else os.path.relpath(on_disk, project.root)
    say(add_pack(project, Pack(url, rev, path), name), "Commit it.")
    return PASSED


@command.command("update")
@click.argument("names", nargs=-1)
def update(names: tuple[str, ...]) -> int:
    """Refresh the rule packs with these NAMES, or all of them."""
    packs = installed_packs(project := here())
    if unknown := set(names) - packs.keys():
        raise click.UsageError(f"There is no pack {min(unknown)} in {PACKS}.")
    for name in names or packs:
        say(install_pack(project, name, packs[name]))
    say(*([] if packs else ["There is no pack. Add one with `reviewlint rules add URL`."]))
    return PASSED


def _rules_for(rules: RuleSet, path: str, text: str) -> list[LayeredRule]:
    """Without those that could not run on such a file."""
    own, inner = language_of(path, text), embedded_in(path, text)
    inner_language = (
        inner.language if inner else None if text else HOSTS.get(path.rpartition(".")[2])
    )
    found = {
        (one.layer.name, one.rule.id): one
        for language in dict.fromkeys((own, inner_language or own))
        for one in rules.explain(path, language)
        if can_run(one.rule, language, secret_file=is_secret_file(path))
    }
    return list(found.values())


def _catalogue(options: dict[str, Any]) -> list[LayeredRule]:
    project = here()
    nested = project.repository.files_like(f"*/{DIRECTORY}rules.*") if project.repository else []
    with checkout_policy(project, settings_among(options)) as policy:
        return policy.rules.catalogue(nested)


def _row(layered: LayeredRule) -> str:
    rule, layer, dropped = layered
    scope = " ".join(
        layer.scope + glob
        for glob in next((one.path for one, _ in layer.tunings if one.path), rule.path)
    ) or " ".join(rule.language)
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
