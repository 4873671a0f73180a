"""Add the hook to .pre-commit-config.yaml. Text is only inserted, so the rest stays as typed."""

import json
import re
from contextlib import suppress
from typing import Any

from reviewlint.config.layers import read_toml
from reviewlint.core.errors import UserError
from reviewlint.hooks.runner_config import CONFIG_FILE, HOOK_ID, HOOK_IDS
from reviewlint.ruleset.yaml_reader import read_yaml

_BOM = "\ufeff"
_LOCAL_HOOK = {
    "id": HOOK_ID,
    "name": HOOK_ID,
    "entry": "reviewlint hook",
    "language": "system",
    "args": ["--"],
    "stages": ["pre-commit"],
    **dict.fromkeys(("always_run", "require_serial", "verbose"), True),
}
_LOCAL_ENTRY = {"repo": "local", "hooks": [_LOCAL_HOOK]}


def with_hook(text: str, repo: str, rev: str) -> str:
    """`text` with the commit hook added, unless it has it already.

    Without `repo`, the hook runs the reviewlint that is on PATH.
    """
    body = text.removeprefix(_BOM)
    config: Any = read_yaml(body, CONFIG_FILE, like_pyyaml=True) or {}
    entry = _entry(repo, rev)
    # Any other shape than the usual one ends in the error below.
    with suppress(AttributeError, KeyError, StopIteration, TypeError, UserError):
        repos = config.get("repos") or []
        if any(HOOK_ID in _hook_ids(known) for known in repos):
            return text
        ours = next((n for n, known in enumerate(repos) if _is_ours(known)), None)
        # An entry that holds another of our hooks gets this one too, so one `rev` pins both.
        if ours is None:
            edited = _with_item(body, ("repos",), entry)
            repos = [*repos, entry]
        else:
            edited = _with_item(body, ("repos", ours, "hooks"), {"id": HOOK_ID})
            repos[ours]["hooks"].append({"id": HOOK_ID})
        if read_yaml(edited, CONFIG_FILE, like_pyyaml=True) == {**config, "repos": repos}:
            return text.removesuffix(body) + edited
    raise UserError(
        f"cannot add to {CONFIG_FILE} without rewriting it. Make `repos` a list, and put this "
        f"in it: {json.dumps(entry)}"
    )


def with_hook_in_toml(text: str, repo: str, rev: str) -> str:
    """The same for prek.toml."""
    import tomlkit

    repos = read_toml(text.encode(), "prek.toml").get("repos", [])
    if any(HOOK_ID in _hook_ids(known) for known in repos):
        return text
    entry = _entry(repo, rev)
    table = tomlkit.dumps(entry).replace("[[hooks]]", "[[repos.hooks]]").splitlines()
    edited = _insert(text, len(text), ["", "[[repos]]", *table], "\r\n" if "\r\n" in text else "\n")
    with suppress(UserError):
        if read_toml(edited.encode(), "prek.toml")["repos"] == [*repos, entry]:
            return edited
    raise UserError(f"cannot add to prek.toml without rewriting it. Add this to `repos`: {entry}")


def _entry(repo: str, rev: str) -> dict[str, Any]:
    return {"repo": repo, "rev": rev, "hooks": [{"id": HOOK_ID}]} if repo else dict(_LOCAL_ENTRY)


def _hook_ids(entry: Any) -> list[str]:
    return [hook["id"] for hook in entry.get("hooks") or ()]


def _is_ours(entry: Any) -> bool:
    has_sibling = set(HOOK_IDS.values()).intersection(_hook_ids(entry))
    return bool(has_sibling) and entry["repo"] != "local"


def _with_item(text: str, path: tuple[str | int, ...], item: dict[str, Any]) -> str:
    """Append `item` to the list at `path`, in that list's own style."""
    from ruamel.yaml import YAML

    newline = "\r\n" if "\r\n" in text else "\n"
    node = YAML(typ="safe", pure=True).compose(text)
    if node is None or not any(key.value == "repos" for key, _ in node.value or ()):
        return _insert(text, len(text), ["repos:", *_block(item, 2, 2)], newline)
    for step in path:
        if isinstance(step, int):
            node = node.value[step]
        else:
            key, node = next(pair for pair in node.value if pair[0].value == step)
    start, end = node.start_mark.index, node.end_mark.index
    if not node.value or node.tag.endswith(":null"):
        line_end = re.compile(r"\n|\Z").search(text, key.end_mark.index)
        assert line_end
        added = _insert(text, line_end.end(), _block(item, key.start_mark.column + 2, 2), newline)
        return added[:start].rstrip(" ") + added[end:] if start < end else added
    if node.flow_style:
        last = node.value[-1].end_mark.index
        return f"{text[:last]}, {json.dumps(item)}{text[last:]}"
    line_start = text.rfind("\n", 0, start) + 1
    dash = re.compile(r"(?m)^( *)(- *)").search(text, line_start)
    assert dash
    indent, width = len(dash[1]), max(2, len(dash[2]))
    hooks = re.search(r"(?m)^( *)hooks:.*\n(?:\s*#.*\n)*( *)-", text)
    lines = _block(item, indent, width, max(0, len(hooks[2]) - len(hooks[1])) if hooks else 2)
    is_spaced = re.compile(rf"\n\r?\n(?: *#.*\n)*{dash[1]}-").search(text, start, end)
    return _insert(text, _end_of_items(text, end, indent), [""] * bool(is_spaced) + lines, newline)


def _end_of_items(text: str, end: int, indent: int) -> int:
    """The parser's end of a list takes in the blank lines and comments that lead what follows."""
    lines = text[:end].split("\n")
    while re.fullmatch(rf"\s*| {{0,{indent}}}#.*", lines[-1]):
        lines.pop()
    return min(len(text), len("\n".join(lines)) + 1)


def _block(item: dict[str, Any], indent: int, width: int, nested: int = 2) -> list[str]:
    """A list item whose dash is at `indent`, with its keys `width` further in."""
    lines: list[str] = []
    for key, value in item.items():
        lead = " " * indent + ("" if lines else "-").ljust(width)
        if key == "hooks":
            lines += [f"{lead}{key}:", *_block(value[0], indent + width + nested, width)]
        else:
            lines.append(f"{lead}{key}: {_scalar(value)}")
    return lines


def _scalar(value: object) -> str:
    """Quoted if some YAML reader might take it for a number, a boolean or syntax."""
    if not isinstance(value, str):
        return json.dumps(value)
    is_word = re.fullmatch(r"(?i)y|n|yes|no|on|off|true|false|null", value)
    is_plain = re.fullmatch(r"[A-Za-z/][\w./:@+~-]*\w", value) and not is_word
    return value if is_plain else json.dumps(value)


def _insert(text: str, position: int, lines: list[str], newline: str) -> str:
    before = text[:position]
    unfinished = newline if before and not before.endswith("\n") else ""
    return before + unfinished + "".join(line + newline for line in lines) + text[position:]
