"""The filters in the runner's configuration.

File arguments cannot stand in for them: those lack deleted files, files of a branch that is not
checked out, and whatever went to another call. So a file that is no argument is looked up here.
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

from reviewlint.config.layers import read_toml
from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError
from reviewlint.core.limits import BRACE_EXPANSIONS
from reviewlint.core.text import decode
from reviewlint.hooks.runner import Runner, is_under_runner
from reviewlint.ruleset.yaml_reader import read_yaml

CONFIG_FILE = ".pre-commit-config.yaml"
# In the order in which prek looks for them. pre-commit reads only its own.
RUNNER_FILES = ("prek.toml", CONFIG_FILE, ".pre-commit-config.yml")
HOOK_ID = "reviewlint"
HOOK_IDS = {
    "pre-commit": HOOK_ID,
    "pre-push": f"{HOOK_ID}-push",
    "post-commit": f"{HOOK_ID}-detach",
}
_TYPE_FILTERS = ("types", "types_or", "exclude_types")

Table = dict[str, Any]


class RunnerConfig:
    """Read only when first needed. Paths are relative to the working directory."""

    def __init__(
        self, runner: Runner | None, stage: str, options: Sequence[str], environment: Environment
    ) -> None:
        """`options` are the words before the file arguments, which tell entries apart."""
        self._runner = runner
        self._stage = stage
        self._environment = environment
        self._options = list(options)

    @property
    def hook_id(self) -> str:
        return str(self._entries[0].get("id", HOOK_IDS[self._stage]))

    @property
    def passes_filenames(self) -> bool:
        return all(entry.get("pass_filenames", True) for entry in self._entries)

    @property
    def has_filters(self) -> bool:
        keys = ("files", "exclude", *_TYPE_FILTERS)
        return any(table.get(key) for table in (self._document, *self._entries) for key in keys)

    def admits(self, path: str) -> bool:
        if not _admits(self._document, path):
            return False
        entries = [entry for entry in self._entries if _admits(entry, path)]
        for key in _TYPE_FILTERS:
            if any(entry.get(key) not in (None, [], ["file"]) for entry in entries):
                raise UserError(
                    f"the hook sets `{key}`, which reviewlint cannot apply to a whole change. "
                    "Use `files` or `exclude` instead."
                )
        return bool(entries)

    @cached_property
    def _document(self) -> Table:
        file = self._file() if is_under_runner(self._environment) else None
        if file is None:
            return {}
        data, name = file.read_bytes(), file.name
        document = (
            read_toml(data, name)
            if file.suffix == ".toml"
            else read_yaml(decode(data), name, like_pyyaml=True)
        )
        return document if isinstance(document, dict) else {}

    def _file(self) -> Path | None:
        here = self._environment.directory
        if self._runner and (named := self._runner.config):
            # The runner has left the directory in which it was started.
            places = (here / named, here / self._environment.get("PWD") / named)
            if file := next((place for place in places if place.is_file()), None):
                return file
            raise UserError(f"cannot find the runner's config, {named}. Give its absolute path.")
        names = RUNNER_FILES if self._runner is None or self._runner.is_prek else [CONFIG_FILE]
        return next((here / name for name in names if (here / name).is_file()), None)

    @cached_property
    def _entries(self) -> list[Table]:
        """This hook's entries. Of several, those with the most `args` that this call was given."""
        repos = self._document.get("repos") or ()
        ours = [hook for repo in repos for hook in repo.get("hooks") or () if self._is_ours(hook)]
        longest = max((len(hook.get("args") or ()) for hook in ours), default=0)
        return [hook for hook in ours if len(hook.get("args") or ()) == longest] or [{}]

    def _is_ours(self, hook: Table) -> bool:
        arguments = [str(word) for word in hook.get("args") or () if word != "--"]
        if arguments and self._options[-len(arguments) :] != arguments:
            return False
        if "entry" not in hook:
            return bool(hook.get("id") == HOOK_IDS[self._stage])
        stage = re.search(r"--stage[ =](\S+)", " ".join([hook["entry"], *arguments]))
        runs_us = re.search(r"\breviewlint\S* +hook\b", hook["entry"])
        return bool(runs_us) and (stage[1] if stage else "pre-commit") == self._stage


def _admits(table: Table, path: str) -> bool:
    files, exclude = table.get("files"), table.get("exclude")
    return (not files or _matches(files, path)) and (exclude is None or not _matches(exclude, path))


def _matches(pattern: str | Table, path: str) -> bool:
    if isinstance(pattern, dict):
        return _matches_prek_globs(pattern["glob"], path)
    try:
        return bool(re.search(pattern, path))
    except re.error as error:
        raise UserError(
            f"the hook's filter {pattern!r} is not a Python regular expression ({error}). "
            "Rewrite it as one."
        ) from None


def _matches_prek_globs(globs: str | list[str], path: str) -> bool:
    """There `*` crosses directories, and `**/` may stand for none."""
    import bracex

    return any(
        fnmatchcase(path, variant)
        for glob in ([globs] if isinstance(globs, str) else globs)
        for variant in bracex.expand(glob.replace("**/", "{,*/}"), limit=BRACE_EXPANSIONS)
    )
