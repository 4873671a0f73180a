"""The workflow that `init --action` writes."""

import json
import re
from collections.abc import Callable

from reviewlint.core.secrets import mask
from reviewlint.engines.registry import BUILTIN, ENGINES

_OPENING = """\
name: reviewlint

on:
  # Forks get no secrets here. `pull_request_target` has them, but in a public repository it
  # runs only once an administrator allows it, and no step may then check out the change.
  pull_request:
  merge_group:

permissions: {}

concurrency:
  group: reviewlint-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: true

jobs:
  review:
    name: reviewlint
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read # `write` lets reviewlint also collapse the threads of fixed findings
      pull-requests: write # for review comments
      # `upload-sarif` needs `security-events: write`, and `actions: read` if this is private.
    steps:
"""
_CHECKOUT = [
    "- uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2",
    "  with:",
    "    persist-credentials: false",
]


def starter_workflow(engine: str, model: str | None, uses: str, base_url: str | None = None) -> str:
    engine = engine.lower()
    steps = [*_installation(engine), *_CHECKOUT, f"- uses: {uses}", "  with:"]
    steps += [
        f"    {line}" for line in (*_engine_inputs(engine, model, base_url), "comments: true")
    ]
    return _OPENING + "".join(f"      {line}\n" for line in steps)


def committable_url(url: str) -> str:
    """Without credentials."""
    return re.sub(r"//[^/]*@", "//", mask(url))


def engine_lines(
    engine: str,
    model: str | None,
    base_url: str | None,
    keys: tuple[str, str, str],
    quoted: Callable[[str], str] = json.dumps,
) -> list[str]:
    """The three settings in YAML, under the `keys` that a CI system has for them."""
    lines = [f"{keys[0]}: {engine}"]
    if model:
        lines.append(f"{keys[1]}: {quoted(model)}")
    elif ENGINES[engine].is_api:
        lines.append(f'{keys[1]}: "" # name one; `reviewlint engines --models` lists them')
    if base_url and ENGINES[engine].is_api:
        # Without it, the code would go to the vendor's own host.
        lines.append(f"{keys[2]}: {quoted(committable_url(base_url))}")
    return lines


def _installation(engine: str) -> list[str]:
    if engine == BUILTIN or ENGINES[engine].is_api:
        return []
    if package := ENGINES[engine].npm_package:
        return [
            "# Before the checkout, so that no .npmrc of the change is read. Pin a version.",
            f"- run: npm install --global {package} # zizmor: ignore[adhoc-packages]",
        ]
    return [f"# Install the program of the {engine} engine here, before the checkout."]


def _engine_inputs(engine: str, model: str | None, base_url: str | None) -> list[str]:
    if engine == BUILTIN:
        return ["engine: builtin # pattern and secret rules only; name an engine to add a model"]
    lines = engine_lines(engine, model, base_url, ("engine", "model", "base-url"))
    if variable := ENGINES[engine].key_variable:
        return [*lines, f"api-key: ${{{{ secrets.{variable} }}}}"]
    return [*lines, "# Give this step the engine's key under `env`."]
