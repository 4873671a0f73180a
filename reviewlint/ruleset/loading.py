"""Read a rule file: reviewlint's YAML, or the rules.json of Open Code Review."""

import re
from collections.abc import Callable, Sequence
from posixpath import dirname
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from reviewlint.core.documents import to_record
from reviewlint.core.errors import UserError, blaming
from reviewlint.core.globs import check_globs, matches
from reviewlint.core.text import decode, digest
from reviewlint.core.tree import Tree, path_inside, read_required
from reviewlint.ruleset.records import Rule, RuleFile
from reviewlint.ruleset.validation import check_rule
from reviewlint.ruleset.yaml_reader import read_yaml


class RuleLayer(NamedTuple):
    kind: str
    name: str
    file: RuleFile
    # The directory that the layer's globs are relative to: "" or a path ending in "/".
    scope: str = ""
    # Open Code Review's way: only the first rule that matches applies.
    first_match: bool = False
    # As the layer of one rule: the higher layers' entries that adjust it, highest first.
    tunings: tuple[tuple[Rule, Callable[[Sequence[str], str], bool]], ...] = ()

    def matches(self, globs: Sequence[str], path: str) -> bool:
        """Globs start at the layer's directory. Open Code Review's ignore letter case."""
        return matches(globs, path[len(self.scope) :], ignore_case=self.first_match)


class _OcrRule(msgspec.Struct, frozen=True):
    path: str
    rule: str = ""
    # It has no effect, since there are no built-in prose rules to merge with.
    merge_system_rule: bool = False


class _OcrFile(msgspec.Struct, frozen=True):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    rules: tuple[_OcrRule, ...] = ()


def load_layer(kind: str, tree: Tree, path: str, scope: str = "") -> RuleLayer | None:
    with blaming(path):
        data = tree.read(path)
        return None if data is None else _layer(kind, tree, path, scope, data)


def _layer(kind: str, tree: Tree, path: str, scope: str, data: bytes) -> RuleLayer:
    name, text = tree.name(path), decode(data)
    is_json = path.lower().endswith(".json")
    document = _read_json(text, name) if is_json else read_yaml(text, name)
    if not isinstance(document, dict | None):
        raise UserError(f"{name}: expected keys at the top level. Put the list under `rules:`.")

    def read_text(reference: str) -> str:
        # Beside the rule file if it is there, otherwise from the directory that the layer covers.
        beside, above = (path_inside(at, reference, name) for at in (dirname(path), scope))
        with blaming(beside, above):
            if text := decode(tree.read(beside) or read_required(tree, above, name)).strip():
                return text
            raise UserError(f"{name}: {reference} is empty. Say in it what the rule requires.")

    first_match = is_json and is_ocr_format(document)
    if first_match:
        file = _from_ocr(to_record(document or {}, _OcrFile, name))
    else:
        file = to_record(document or {}, RuleFile, name)
    check_globs(file.exclude, name)
    check_globs(file.include, name)
    rules: dict[str, Rule] = {}
    for rule in file.rules:
        if not rule.id and not (rule.rule.strip() or rule.rule_file):
            raise UserError(f"{name}: a rule has no text. Say under `rule` what it requires.")
        rule = replace(
            rule,
            id=rule.id or f"rule-{digest(rule.path, rule.rule, rule.rule_file)[:8]}",
            rule=read_text(rule.rule_file) if rule.rule_file else rule.rule.strip(),
            language=tuple(language.lower() for language in rule.language),
        )
        check_rule(rule, name)
        if rules.setdefault(rule.id, rule) != rule and not first_match:
            raise UserError(f"{name}: two rules have the id `{rule.id}`. Rename one.")
    return RuleLayer(kind, name, replace(file, rules=tuple(rules.values())), scope, first_match)


def _read_json(text: str, name: str) -> object:
    try:
        return msgspec.json.decode(text.strip() or "{}")
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"{name}: {error}. Look for a stray comma or a comment.") from None


def is_ocr_format(document: dict[object, object] | None) -> bool:
    """Its rules have no ids."""
    rules = (document or {}).get("rules")
    return not (isinstance(rules, list) and any(isinstance(r, dict) and "id" in r for r in rules))


def _from_ocr(file: _OcrFile) -> RuleFile:
    rules = []
    for entry in file.rules:
        is_file = re.fullmatch(r"\S+\.(md|markdown|txt)", entry.rule.strip(), re.IGNORECASE)
        if entry.rule.strip():
            rules.append(
                Rule(
                    path=(entry.path,),
                    rule="" if is_file else entry.rule,
                    rule_file=entry.rule.strip() if is_file else None,
                )
            )
    return RuleFile(include=file.include, exclude=file.exclude, rules=tuple(rules))
