"""One call of a hook: work out from its variables and arguments what it is meant to review."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from reviewlint.conventions.places import is_convention_file
from reviewlint.core.errors import UserError
from reviewlint.core.report import Selection
from reviewlint.git.repository import Project
from reviewlint.git.selection import Change
from reviewlint.git.workspace import open_workspace
from reviewlint.hooks.pushes import PushedRef, refs_on_standard_input, unpushed
from reviewlint.hooks.runner import find_runner, is_under_runner
from reviewlint.hooks.runner_config import RunnerConfig

# Someone waits for a commit.
_AT_COMMIT = {"effort": "low", "deadline": 60.0}
# Nobody expects --all-files to cost money.
_STATIC_ONLY = {"engine": "builtin", "require_model": False}


class Task(Struct, frozen=True):
    selection: Selection
    # Settings below all others, and above all others.
    defaults: Mapping[str, object] = {}
    overrides: Mapping[str, object] = {}
    note: str | None = None
    detaches: bool = False


class Call:
    def __init__(
        self, project: Project, stage: str, words: Sequence[str], files: Sequence[str]
    ) -> None:
        """`words` is the hook's whole command line, which ends with `files`."""
        self._project = project
        self._state_dir = project.require_repository().state_dir
        environment = project.environment
        self._variable = environment.get
        self._stage = stage
        self._options = [word for word in words[: len(words) - len(files)] if word != "--"]
        self._is_plain_push = stage == "pre-push" and not is_under_runner(environment)
        # git passes the remote's name and its address.
        self._remote = files[0] if self._is_plain_push and files else ""
        self._files = () if self._is_plain_push else project.paths_of(files)
        # prek runs the hooks of a nested project in that project's directory.
        self._subproject = project.paths_of(["."]) if is_under_runner(environment) else ()
        self._prefix = "".join(f"{directory}/" for directory in self._subproject)
        self._passed = frozenset(self._files)
        self._runner = find_runner(environment)
        self._config = RunnerConfig(self._runner, stage, self._options, environment)

    def tasks(self) -> list[Task]:
        """None at all if a push brings no commit, or the runner's filters have left no file."""
        if self._is_plain_push:
            if refs := refs_on_standard_input():
                return self._push(self._remote, refs)
            # All may be up to date, or an earlier line of the hook has read the input.
            tasks = self._push(self._remote, [PushedRef("HEAD", "HEAD", None)])
            note = "git's list of refs did not reach this hook, so HEAD's new commits are reviewed."
            return [replace(task, note=note) for task in tasks]
        start, end = (self._variable(f"PRE_COMMIT_{side}_REF") for side in ("FROM", "TO"))
        if remote := self._variable("PRE_COMMIT_REMOTE_NAME"):
            pushed = end or self._variable("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
            return self._push(remote, [PushedRef(pushed, pushed, start)])
        return list(filter(None, [self._task(start, end)]))

    def _task(self, start: str, end: str) -> Task | None:
        if self._stage == "post-commit":
            selection = Selection(mode="commit", to_rev="HEAD", paths=self._subproject)
            return Task(selection, detaches=True)
        if start and end:
            return Task(Selection(mode="range", from_rev=start, to_rev=end, paths=self._subproject))
        if self._wants_whole_files():
            return self._whole_files()
        if self._stage == "pre-push":
            raise UserError(
                "no push is under way. Name the commits with the runner's --from-ref and "
                "--to-ref, or use `reviewlint check --from REV`."
            )
        return Task(Selection(mode="staged", paths=self._subproject), defaults=_AT_COMMIT)

    def is_first(self, task: Task) -> bool:
        """Whole files are shared out among the calls of one run. A change goes to the first."""
        if task.selection.mode == "scan" or not self._files or not self._runner:
            return True
        return self._runner.claim(self._state_dir, (self._options, task.selection))

    def leaves_out(self, path: str) -> bool:
        if not path or path in self._passed:
            return False
        if not path.startswith(self._prefix):
            # Another project's filters may exclude it, but the root's conventions are for all.
            return not is_convention_file(path) or ("/" in path and not path.startswith("."))
        return not self._config.admits(path.removeprefix(self._prefix))

    def way_around(self, task: Task | None) -> str | None:
        """How to commit or push without a review, if that is what the hook holds up."""
        if self._is_plain_push or self._variable("PRE_COMMIT_REMOTE_NAME"):
            action = "push"
        elif task and task.selection.mode == "staged":
            action = "commit"
        else:
            return None
        # prek fails if SKIP leaves it no hook to run.
        if self._runner is None or self._runner.is_prek:
            return f"To {action} anyway: git {action} --no-verify"
        return f"To {action} anyway: SKIP={self._config.hook_id} git {action}"

    def _push(self, remote: str, refs: Sequence[PushedRef]) -> list[Task]:
        tasks = []
        for name, selection in unpushed(self._project, remote, refs):
            task = Task(
                replace(selection, paths=self._subproject),
                note=f"Pushing {name}." if refs[1:] else None,
            )
            if selection.from_rev is None:
                note = f"The remote shares no commit with {name}, so all of it is reviewed."
                task = replace(task, overrides={"config_from": "head"}, note=note)
            tasks.append(task)
        return tasks

    def _wants_whole_files(self) -> bool:
        if self._runner and self._runner.names_files:
            return True
        if self._variable("GIT_INDEX_FILE") or not self._files:
            return False
        with open_workspace(self._project) as workspace:
            staged = Change(workspace, Selection(mode="staged"))
        # In a merge, a runner also passes the conflicts that were settled by keeping our side.
        is_merging = bool(staged.against_incoming)
        return not is_merging and not self._passed <= {file.path for file in staged.all_files}

    def _whole_files(self) -> Task | None:
        if not self._files:
            if self._config.passes_filenames and self._config.has_filters:
                return None
            if self._config.passes_filenames:
                raise UserError(
                    "the runner passed no file, so nothing would be read. Give --files the names "
                    "of files; for a directory, run `reviewlint scan`."
                )
            raise UserError(
                "the hook sets `pass_filenames: false`, so it cannot tell which files to read. "
                "Remove that line."
            )
        return Task(
            Selection(mode="scan", paths=self._files),
            overrides=_STATIC_ONLY,
            note="Named files get the static rules only, and no model ran. "
            "For a model's review of whole files, run `reviewlint scan`.",
        )


def refuse_files_like_options(words: Sequence[str], directory: Path) -> None:
    """A change could otherwise choose the engine, by adding a file named `--command=…`."""
    for word in words[: words.index("--")] if "--" in words else words:
        if word.startswith("-") and os.path.lexists(directory / word):
            raise UserError(
                f"the file {word} could pass for an option. End the hook's `args` with `--`."
            )
