"""Turn the rules that a model proposes into a file that `--rule` accepts."""

import io
import re
from collections.abc import Collection, Sequence
from itertools import count

from msgspec.structs import replace

from reviewlint.core.errors import UserError
from reviewlint.core.text import one_line
from reviewlint.reflect.observations import Draft, Observation
from reviewlint.ruleset.records import Rule
from reviewlint.ruleset.validation import check_rule

# No layer loads a file of this name by itself, wherever it is written.
DRAFTS_FILE = "draft-rules.yaml"
_HEADER = """\
# A model drafted these rules for `reviewlint reflect`. None applies until you adopt it.
# Try them with --rule, then move the ones that you want into .reviewlint/rules.yaml.
"""
_FIELDS = ("id", "path", "pattern", "rule", "help", "category", "severity")


def drafted_rules(
    observations: Sequence[Observation], known_ids: Collection[str], notes: list[str]
) -> list[Rule]:
    rules: dict[Draft, Rule] = {}
    for observation in observations:
        for draft in observation.rules:
            taken = {*known_ids, *(rule.id for rule in rules.values())}
            rule = Rule(
                id=_free_id(draft.id, taken),
                path=(one_line(draft.path),) if draft.path else (),
                pattern=draft.pattern,
                rule=one_line(draft.rule),
                help=one_line(observation.advice or observation.title),
                category=draft.category,
                severity=draft.severity,
            )
            if draft not in rules and (valid := _loadable(rule, notes)):
                rules[draft] = valid
    return list(rules.values())


def rule_file(rules: Sequence[Rule]) -> str:
    from ruamel.yaml import YAML

    yaml, text = YAML(pure=True), io.StringIO()
    yaml.indent(sequence=4, offset=2)
    yaml.width = 1_000_000
    entries = [{key: getattr(rule, key) for key in _FIELDS if getattr(rule, key)} for rule in rules]
    yaml.dump({"rules": entries}, text)
    return _HEADER + text.getvalue()


def _free_id(proposed: str, taken: Collection[str]) -> str:
    """A rule with the id of another would replace it."""
    name = "-".join(re.findall("[a-z0-9]+", proposed.lower()))[:60] or "drafted-rule"
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in names if candidate not in taken)


def _loadable(rule: Rule, notes: list[str]) -> Rule | None:
    """A pattern that does not compile still leaves a rule that an engine can apply."""
    try:
        check_rule(rule, DRAFTS_FILE)
    except UserError:
        if rule.pattern is None:
            notes.append(f"The draft `{rule.id}` is left out, since its path is no valid glob.")
            return None
        if prose := _loadable(replace(rule, pattern=None), notes):
            notes.append(f"The draft `{rule.id}` is kept as prose, since its pattern is invalid.")
        return prose
    return rule
