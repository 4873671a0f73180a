"""reviewlint for Python programs. docs/reports.md describes it."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from reviewlint import api
from reviewlint.config.settings import ReasoningEffort
from reviewlint.core.environment import Environment
from reviewlint.core.errors import UserError
from reviewlint.core.levels import Effort, FailOn
from reviewlint.core.report import Report
from reviewlint.review.preview import Preview
from reviewlint.review.request import ReviewRequest, change_target, make_request, scan_target

StrPath = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """The settings under their usual names, and the options that name a run's inputs."""

    engine: str
    model: str
    base_url: str
    api_key_env: str
    api_key_command: str
    headers: Mapping[str, str]
    command: str
    cache_dir: StrPath
    config_from: Literal["base", "head"]
    effort: Effort
    reasoning_effort: ReasoningEffort
    profile: StrPath
    rule: Sequence[StrPath]
    exclude: Sequence[str]
    conventions: bool | Sequence[str]
    convention_tokens: int
    language: str
    background: str
    background_file: StrPath
    baseline: StrPath
    fail_on: FailOn
    allow_incomplete: bool
    require_model: bool
    new_suppressions: Literal["show", "gate"]
    no_filter: bool
    no_cache: bool
    max_tokens: int
    budget: int
    max_cost: float
    concurrency: int
    timeout: float
    deadline: float
    auto_design_review: Mapping[str, object]

    previous: StrPath
    resume: StrPath
    plan: StrPath
    sarif_in: Sequence[StrPath]
    shard: tuple[int, int]


def check(
    *paths: StrPath,
    directory: StrPath = ".",
    staged: bool = False,
    commit: str | None = None,
    from_rev: str | None = None,
    to_rev: str | None = None,
    worktree: bool = False,
    variables: Mapping[str, str] | None = None,
    **options: Unpack[Options],
) -> Report:
    """Review a change, as `reviewlint check` does. Raises UserError if it cannot run."""
    environment = _environment(directory, variables)
    target = change_target(environment, _plain(paths), staged, commit, from_rev, to_rev, worktree)
    return _report(make_request(*target, **_plain(options)))


def scan(
    *paths: StrPath,
    directory: StrPath = ".",
    variables: Mapping[str, str] | None = None,
    **options: Unpack[Options],
) -> Report:
    """Review whole files, as `reviewlint scan` does. Raises UserError if it cannot run."""
    target = scan_target(_environment(directory, variables), _plain(paths), options.get("profile"))
    return _report(make_request(*target, **_plain(options)))


def preview(
    *paths: StrPath,
    directory: StrPath = ".",
    staged: bool = False,
    commit: str | None = None,
    from_rev: str | None = None,
    to_rev: str | None = None,
    worktree: bool = False,
    variables: Mapping[str, str] | None = None,
    **options: Unpack[Options],
) -> Preview:
    """Say what `check` would review, and ask no model."""
    environment = _environment(directory, variables)
    target = change_target(environment, _plain(paths), staged, commit, from_rev, to_rev, worktree)
    return api.preview(make_request(*target, **_plain(options)))[1]


def _environment(directory: StrPath, variables: Mapping[str, str] | None) -> Environment:
    if not os.path.isdir(directory):
        raise UserError(f"{os.fspath(directory)} is not a directory. Check its spelling.")
    return Environment(Path(directory).resolve(), {**os.environ, **(variables or {})})


def _report(request: ReviewRequest) -> Report:
    report = api.review(request).report
    if report.halted:
        raise KeyboardInterrupt  # the report is kept, so the review can be resumed
    return report


def _plain(value: Any) -> Any:
    """With paths as text, as a command line would give them."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return tuple(map(_plain, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value
