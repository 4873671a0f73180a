"""The jobs that `init --gitlab` writes."""

import json
import re
import shlex
from pathlib import Path

from reviewlint.config.settings import Settings
from reviewlint.engines.registry import BUILTIN, ENGINES
from reviewlint.onboarding.starter_files import create_file
from reviewlint.onboarding.workflow import committable_url, engine_lines

_PIPELINE = ".gitlab-ci.yml"
_JOBS = ".gitlab/reviewlint.yml"
_INCLUDE = f"include:\n  - local: {_JOBS}\n"
_UNKNOWN_SOURCE = "SOURCE@REF"
_TEMPLATE = """\
reviewlint:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  # No artifact and no default script of the change gets into this job.
  needs: []
  inherit:
    default: [tags]
  interruptible: true
  timeout: 30m
  variables:
    GIT_STRATEGY: clone # nothing that another job left in .git is read
{variables}
  cache:
    key: reviewlint-$CI_MERGE_REQUEST_ID
    # A change can commit files to any other place that GitLab can cache.
    paths: [.git/reviewlint/cache]
    when: always
  before_script:
{installation}
  script:
    - report="$(mktemp -d)/report.json"
    - code=0
    - reviewlint check --require-model --also json="$report" --also gitlab={quality} || code=$?
    # A failure to comment shows in the log, and leaves the verdict as it is.
    - test ! -f "$report" || reviewlint publish "$report" || true
    - exit "$code"
  artifacts:
    when: always
    reports:
      codequality: {quality}

# A merge request shows Code Quality only if the commit that it starts from has a report too.
reviewlint-base:
  image: python:3.12
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  needs: []
  inherit:
    default: [tags]
  variables:
    GIT_STRATEGY: none
  script:
    - echo '[]' > {quality}
  artifacts:
    expire_in: never
    reports:
      codequality: {quality}
"""


def add_gitlab_jobs(root: Path, settings: Settings, repo: str, rev: str) -> list[str]:
    """They get a file of their own, so that an existing pipeline only has to include it."""
    source = _source(repo, rev)
    jobs = starter_jobs(settings.engine, settings.model, source, settings.base_url)
    said = [create_file(root, _JOBS, jobs.encode())]
    if said[0].startswith("Wrote"):
        said += _next_steps(settings.engine.lower(), source)
    said.append(create_file(root, _PIPELINE, _INCLUDE.encode()))
    pipeline = root / _PIPELINE
    if not pipeline.is_file() or _JOBS.encode() not in pipeline.read_bytes():
        said.append(f"In it, add `- local: {_JOBS}` under `include:`. The jobs use stage `test`.")
    return said


def starter_jobs(engine: str, model: str | None, source: str, base_url: str | None = None) -> str:
    engine = engine.lower()
    install = f"pip install --quiet {shlex.quote(f'git+{source}')}"
    return _TEMPLATE.format(
        variables=_indented(_engine_variables(engine, model, base_url)),
        installation=_indented([*_program_hint(engine), f"- {json.dumps(install)}"]),
        quality="code-quality.json",
    )


def _source(repo: str, rev: str) -> str:
    """A job has no SSH key, and none of this machine's paths."""
    url = re.sub(r"^git@([^:/]+):", r"https://\1/", repo)
    is_usable = rev and re.match("https?://", url)
    return f"{committable_url(url)}@{rev}" if is_usable else _UNKNOWN_SOURCE


def _engine_variables(engine: str, model: str | None, base_url: str | None) -> list[str]:
    if engine == BUILTIN:
        return ["REVIEWLINT_ENGINE: builtin # name an engine; without a model, the job fails"]
    keys = ("REVIEWLINT_ENGINE", "REVIEWLINT_MODEL", "REVIEWLINT_BASE_URL")
    return engine_lines(engine, model, base_url, keys, _unexpanded)


def _program_hint(engine: str) -> list[str]:
    if engine == BUILTIN or ENGINES[engine].is_api:
        return []
    return [f"# Install the program of the {engine} engine here, from outside the checkout."]


def _next_steps(engine: str, source: str) -> list[str]:
    steps, variables = [], "GITLAB_TOKEN"
    if source == _UNKNOWN_SOURCE:
        steps.append(f"In it, replace {source} with the git URL and commit of your copy.")
    if engine == BUILTIN:
        steps.append("In it, name an engine: the job fails without a model.")
    elif key := ENGINES[engine].key_variable:
        variables += f" and {key}"
    if _program_hint(engine):
        steps.append(f"In it, install the program of the {engine} engine.")
    return [*steps, f"Under Settings > CI/CD, add {variables}, masked and not protected."]


def _unexpanded(value: str) -> str:
    return json.dumps(value.replace("$", "$$"))


def _indented(lines: list[str]) -> str:
    return "\n".join(f"    {line}" for line in lines)
