"""Read YAML, and explain the mistakes that people make in it."""

import re

from reviewlint.core.errors import UserError
from reviewlint.core.limits import NESTING_DEPTH, YAML_NODES
from reviewlint.core.text import one_line


def read_yaml(text: str, file: str, *, like_pyyaml: bool = False) -> object:
    """PyYAML, which pre-commit uses, reads YAML 1.1 and lets the last of two keys win."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import MarkedYAMLError, YAMLError

    try:
        _check_size(text, file)
        yaml = YAML(typ="safe", pure=True)
        if like_pyyaml:
            yaml.version, yaml.allow_duplicate_keys = (1, 1), True
            yaml.constructor.check_mapping_key = lambda *_: True
        return yaml.load(text)
    except MarkedYAMLError as error:
        number = (error.problem_mark or error.context_mark).line + 1
        line = [*text.split("\n"), ""][number - 1]
        problem = one_line(str(error.problem).partition(" with value")[0], 200)
        raise UserError(f"{file}:{number}: {problem}. {_cure(problem, line)}") from None
    except (YAMLError, ValueError) as error:
        raise UserError(f"{file}: {one_line(str(error), 200)}. Correct the YAML.") from None


def _cure(problem: str, line: str) -> str:
    if "duplicate key" in problem:
        return "Keep one of the two."
    if "\t" in line:
        return "YAML allows no tabs here: indent with spaces."
    if glob := re.search(r"(?:^\s*-|:|\[|,)\s*([*!{][^\s,\]]*)", line):
        return f'Put the value in quotes: "{one_line(glob[1], 80)}".'
    return "Check the indentation, and quote any value that holds `: `, `#` or a leading symbol."


def _check_size(text: str, file: str) -> None:
    """Count nodes as aliases would expand them, without building any."""
    from ruamel.yaml import YAML, events

    total = 0
    anchors: dict[str | None, int] = {}
    open_nodes: list[tuple[str | None, int]] = []
    for event in YAML(typ="safe", pure=True).parse(text):
        if isinstance(event, events.CollectionStartEvent):
            open_nodes.append((event.anchor, total))
            anchors[event.anchor] = YAML_NODES  # an alias inside its own anchor never ends
        elif isinstance(event, events.CollectionEndEvent):
            anchor, before = open_nodes.pop()
            anchors[anchor] = total - before
        total += anchors.get(event.anchor, 1) if isinstance(event, events.AliasEvent) else 1
        if total > YAML_NODES or len(open_nodes) > NESTING_DEPTH:
            raise UserError(
                f"{file}:{event.start_mark.line + 1}: over the limit of {YAML_NODES:,} values "
                f"(aliases expanded) or {NESTING_DEPTH} levels of nesting. Simplify the file."
            )
